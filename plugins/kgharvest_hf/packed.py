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
from transformers import AttentionInterface

from kgharvest_hf.answer import Answer
from kgharvest_hf.attention import Memory, OneByOne, Span
from kgharvest_hf.device import varied_shapes

MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3")


class _Row:
    """An answer, with the keys and values of the tokens that the model has read."""

    def __init__(self, index: int, answer: Answer, memory: Memory) -> None:
        self.index, self.answer, self.memory = index, answer, memory
        self.read = 0
        self.draft: list[int] = []

    def borrow_prefix(self, others: Sequence["_Row"]) -> None:
        """Copy the longest start of the prompt that another row has already read."""
        prompt = self.answer.tokens[:-1]
        shared = [len(commonprefix([prompt, row.answer.tokens[: row.read]])) for row in others]
        self.read = max(shared, default=0)
        if self.read:
            lender = others[shared.index(self.read)]
            self.memory.pairs[..., : self.read, :] = lender.memory.pairs[..., : self.read, :]

    def next_input(self) -> list[int]:
        self.draft = self.answer.draft()
        return self.answer.tokens[self.read :] + self.draft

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
    sizes, attends = zip(*given["plan"], strict=True)
    queries, pairs = query.split(sizes, dim=2), torch.stack([key, value]).split(sizes, dim=3)
    mixed = [
        attend(module.layer_idx, own, pair, given["scaling"], given.get("sliding_window"))
        for attend, own, pair in zip(attends, queries, pairs, strict=True)
    ]
    return torch.cat(mixed, dim=2).transpose(1, 2), None


AttentionInterface.register("kgharvest_packed", _attention)


def write_packed(
    model: Any, answers: Iterable[tuple[int, Answer]], attention: OneByOne
) -> Iterator[tuple[int, Answer]]:
    """Complete the answers, and yield each when it ends. Prompts that start alike should adjoin."""
    model.set_attn_implementation("kgharvest_packed")
    waiting = iter(answers)
    rows: list[_Row] = []
    finished: deque[_Row] = deque(maxlen=1)
    while True:
        with torch.inference_mode(), varied_shapes():
            room = attention.step_tokens
            while room > 0 and attention.has_room([row.memory for row in rows]):
                if not (item := next(waiting, None)):
                    break
                index, answer = item
                lenders = [*reversed(rows), *finished]
                memory = attention.allocate(answer.max_length, [row.memory for row in lenders])
                rows.append(row := _Row(index, answer, memory))
                row.borrow_prefix(lenders)
                # A prompt with nothing to borrow is read first, so that the next can borrow it.
                room = room - (answer.prompt_length - row.read) if row.read else 0
            if not rows:
                return
            _step(model, rows, attention)
        for row in [row for row in rows if row.answer.finish_reason]:
            rows.remove(row)
            finished.append(row)
            yield row.index, row.answer


def _step(model: Any, rows: Sequence[_Row], attention: OneByOne) -> None:
    ids: list[int] = []
    positions: list[int] = []
    spans: list[Span] = []
    predicting: list[int] = []
    for row in rows:
        new = row.next_input()
        ids += new
        positions += range(row.read, row.read + len(new))
        spans.append(Span(row.memory, row.read, row.read + len(new)))
        predicting += range(len(ids) - len(row.draft) - 1, len(ids))
    logits = model(
        input_ids=torch.tensor([ids], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=torch.tensor(predicting, device=model.device),
        use_cache=False,
        plan=attention.plan(spans),
    ).logits[0]
    best, start = logits.float().max(dim=1).indices.tolist(), 0
    for row in rows:
        end = start + len(row.draft) + 1
        row.accept(logits[start:end], best[start:end])
        start = end
