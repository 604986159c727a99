"""Continuous batching for Llama-like models.

Each step runs one unpadded row that holds the new tokens of every open answer: a whole prompt for
one, a token and its draft for the others. Only attention tells the answers apart, so that is the
only part of the model that we replace.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from kgharvest_hf.answer import Answer

MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3")
_MAX_ROWS = 32
_MEMORY_BYTES = 3 * 2**30
_STEP_TOKENS = 256


class _Row:
    """An answer, with the keys and values of the tokens that the model has read."""

    def __init__(self, index: int, answer: Answer, model: Any) -> None:
        self.index, self.answer = index, answer
        config, head_size = model.config, model.base_model.layers[0].self_attn.head_dim
        self._group = config.num_attention_heads // config.num_key_value_heads
        shape = (config.num_hidden_layers, 2, 1, config.num_key_value_heads)
        self.memory = torch.empty(
            (*shape, answer.max_length, head_size), dtype=model.dtype, device=model.device
        )
        self.read = 0
        self.draft: list[int] = []
        self._masks: dict[int | None, Tensor] = {}

    def borrow_prefix(self, others: Iterable["_Row"]) -> None:
        """Copy the longest start of the prompt that another row has already read."""
        for other in others:
            shared = len(commonprefix([self.answer.tokens[:-1], other.answer.tokens[: other.read]]))
            if shared > self.read:
                self.memory[..., :shared, :] = other.memory[..., :shared, :]
                self.read = shared

    def next_input(self) -> list[int]:
        self.draft = self.answer.draft()
        self._masks.clear()
        return self.answer.tokens[self.read :] + self.draft

    def attend(
        self, layer: int, query: Tensor, pair: Tensor, scale: float, window: int | None
    ) -> Tensor:
        end = self.read + query.shape[2]
        memory = self.memory[layer, ..., :end, :]
        memory[..., self.read :, :] = pair
        if window not in self._masks:
            places = torch.arange(end, device=query.device)
            distance = places[self.read :, None] - places
            hidden = (distance < 0) | (distance >= (window or end))
            mask = torch.zeros_like(hidden, dtype=query.dtype).masked_fill_(hidden, -torch.inf)
            self._masks[window] = mask.repeat(self._group, 1)
        # Heads that share keys are stacked as extra queries, which spares copying the keys.
        stacked = query.reshape(1, memory.shape[2], -1, query.shape[3])
        mixed = scaled_dot_product_attention(
            stacked, memory[0], memory[1], self._masks[window], scale=scale
        )
        return mixed.reshape(query.shape)

    def accept(self, logits: Tensor, best: Sequence[int]) -> None:
        """Take the model's tokens for as long as the draft foresaw them."""
        for place, guess in enumerate([*self.draft, None]):
            self.read = len(self.answer.tokens)
            token = self.answer.advance(logits[place], best[place])
            if token != guess or self.answer.finish_reason:
                return


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, **given: Any
) -> tuple[Tensor, None]:
    queries = query.split(given["sizes"], dim=2)
    pairs = torch.stack([key, value]).split(given["sizes"], dim=3)
    mixed = [
        row.attend(module.layer_idx, own, pair, given["scaling"], given.get("sliding_window"))
        for row, own, pair in zip(given["rows"], queries, pairs, strict=True)
    ]
    return torch.cat(mixed, dim=2).transpose(1, 2), None


AttentionInterface.register("kgharvest_packed", _attention)


def write_packed(model: Any, answers: Iterable[tuple[int, Answer]]) -> Iterator[tuple[int, Answer]]:
    """Complete the answers, and yield each when it ends. Prompts that start alike should adjoin."""
    model.set_attn_implementation("kgharvest_packed")
    waiting = iter(answers)
    rows: list[_Row] = []
    finished: deque[_Row] = deque(maxlen=1)
    while True:
        with torch.inference_mode():
            unread = 0
            while unread < _STEP_TOKENS and _has_room(rows) and (item := next(waiting, None)):
                row = _Row(*item, model)
                row.borrow_prefix([*reversed(rows), *finished])
                rows.append(row)
                # A prompt with nothing to borrow is read first, so that the next can borrow it.
                unread += row.answer.prompt_length - row.read if row.read else _STEP_TOKENS
            if not rows:
                return
            _step(model, rows)
        for row in [row for row in rows if row.answer.finish_reason]:
            rows.remove(row)
            finished.append(row)
            yield row.index, row.answer


def _has_room(rows: Sequence[_Row]) -> bool:
    return len(rows) < _MAX_ROWS and sum(row.memory.nbytes for row in rows) < _MEMORY_BYTES


def _step(model: Any, rows: Sequence[_Row]) -> None:
    ids: list[int] = []
    positions: list[int] = []
    sizes: list[int] = []
    predicting: list[int] = []
    for row in rows:
        new = row.next_input()
        ids += new
        positions += range(row.read, row.read + len(new))
        sizes.append(len(new))
        predicting += range(len(ids) - len(row.draft) - 1, len(ids))
    logits = model(
        input_ids=torch.tensor([ids], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=torch.tensor(predicting, device=model.device),
        use_cache=False,
        rows=rows,
        sizes=sizes,
    ).logits[0]
    best, start = logits.float().max(dim=1).indices.tolist(), 0
    for row in rows:
        end = start + len(row.draft) + 1
        row.accept(logits[start:end], best[start:end])
        start = end
