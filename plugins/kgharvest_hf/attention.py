"""Attention for answers that share one unpadded row, each over its own keys and values."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


class Memory(NamedTuple):
    """One answer's keys and values: by layer, key or value, 1, head, place and feature."""

    pairs: Tensor
    slot: int = 0


class Span(NamedTuple):
    """The places of one answer that a step reads."""

    memory: Memory
    start: int
    end: int


Attend = Callable[[int, Tensor, Tensor, float, int | None], Tensor]
"""Takes a layer, the new tokens' queries, their keys and values, a scale and a sliding window."""


class OneByOne:
    """Attends for each answer in turn, which wastes no arithmetic. This suits a CPU."""

    step_tokens = 256
    """How many tokens of new prompts a step takes on."""
    _MOST_ANSWERS = 32
    _MOST_BYTES = 3 * 2**30

    def __init__(self, model: Any) -> None:
        config = model.config
        self._dtype, self._device = model.dtype, model.device
        self._layers, self._heads = config.num_hidden_layers, config.num_key_value_heads
        self._group = config.num_attention_heads // self._heads
        self._head_size = model.base_model.layers[0].self_attn.head_dim

    def has_room(self, open_answers: Collection[Memory]) -> bool:
        """Say whether another answer can start."""
        used = sum(memory.pairs.nbytes for memory in open_answers)
        return len(open_answers) < self._MOST_ANSWERS and used < self._MOST_BYTES

    def allocate(self, length: int, in_use: Collection[Memory]) -> Memory:
        """Return memory for an answer of up to this many tokens, its prompt included."""
        return Memory(torch.empty(self._shape(1, length), dtype=self._dtype, device=self._device))

    def plan(self, spans: Sequence[Span]) -> list[tuple[int, Attend]]:
        """Divide a step's tokens into runs, and return each run's size and its attention."""
        return [(span.end - span.start, self._alone(span)) for span in spans]

    def _shape(self, slots: int, length: int) -> tuple[int, ...]:
        return self._layers, 2, slots, self._heads, length, self._head_size

    def _alone(self, span: Span) -> Attend:
        places = torch.arange(span.start, span.end, device=self._device)
        mask = cache(partial(self._mask, places[None], span.end))

        def attend(
            layer: int, query: Tensor, pair: Tensor, scale: float, window: int | None
        ) -> Tensor:
            pairs = span.memory.pairs[layer, ..., : span.end, :]
            pairs[..., span.start :, :] = pair
            return _mix(query, pairs, mask(window), scale)

        return attend

    def _mask(self, places: Tensor, end: int, window: int | None) -> Tensor:
        distance = places[:, None, :, None] - torch.arange(end, device=self._device)
        hidden = (distance < 0) | (distance >= (window or end))
        mask = torch.zeros_like(hidden, dtype=self._dtype).masked_fill_(hidden, -torch.inf)
        return mask.repeat(1, 1, self._group, 1)


class AllAtOnce(OneByOne):
    """Attends for all answers that are past their prompts in one padded call.

    A GPU takes longer to start a small call than to run it, so there the padding pays.
    """

    step_tokens = 4096
    _MOST_ANSWERS = 128
    _LONGEST_PADDED = 8

    def __init__(self, model: Any, lengths: Sequence[int], budget: int) -> None:
        super().__init__(model)
        longest = max(lengths, default=1)
        fit = budget // (math.prod(self._shape(1, longest)) * model.dtype.itemsize)
        self._most = max(1, min(fit - 1, len(lengths), self._MOST_ANSWERS))
        # One more slot keeps the last finished prompt. Zeros, since a mask cannot hide a NaN.
        shape = self._shape(self._most + 1, longest)
        self._pairs = torch.zeros(shape, dtype=model.dtype, device=model.device)

    def has_room(self, open_answers: Collection[Memory]) -> bool:
        """Say whether another answer can start."""
        return len(open_answers) < self._most

    def allocate(self, length: int, in_use: Collection[Memory]) -> Memory:
        """Return the first free slot."""
        slot = min({*range(self._most + 1)} - {memory.slot for memory in in_use})
        return Memory(self._pairs[:, :, slot : slot + 1], slot)

    def plan(self, spans: Sequence[Span]) -> list[tuple[int, Attend]]:
        """Join the short spans that come first, and leave the rest alone."""
        short = list(takewhile(lambda span: span.end - span.start <= self._LONGEST_PADDED, spans))
        size = sum(span.end - span.start for span in short)
        joined = [(size, self._together(short))] if short else []
        return joined + super().plan(spans[len(short) :])

    def _together(self, spans: Sequence[Span]) -> Attend:
        cells = [(m.slot, at - start, at) for m, start, end in spans for at in range(start, end)]
        count, width, end = (max(column) + 1 for column in zip(*cells, strict=True))
        slots, columns, places = torch.tensor(cells, device=self._device).T
        grid = places.new_zeros(count, width).index_put_((slots, columns), places)
        mask = cache(partial(self._mask, grid, end))

        def attend(
            layer: int, query: Tensor, pair: Tensor, scale: float, window: int | None
        ) -> Tensor:
            pairs = self._pairs[layer, :, :count, :, :end]
            pairs[:, slots, :, places] = pair[:, 0].movedim(2, 0)
            padded = query.new_zeros(count, query.shape[1], width, query.shape[3])
            padded[slots, :, columns] = query[0].transpose(0, 1)
            return _mix(padded, pairs, mask(window), scale)[slots, :, columns].transpose(0, 1)[None]

        return attend


def attention_for(model: Any, lengths: Sequence[int]) -> OneByOne:
    """Choose how to attend on the model's device, for answers of up to these lengths."""
    if model.device.type != "cuda":
        return OneByOne(model)
    torch.cuda.empty_cache()
    free, _ = torch.cuda.mem_get_info(model.device)
    return AllAtOnce(model, lengths, free // 2)


def _mix(query: Tensor, pairs: Tensor, mask: Tensor, scale: float) -> Tensor:
    # Heads that share keys are stacked as extra queries, which spares copying the keys.
    stacked = query.reshape(len(query), pairs.shape[2], -1, query.shape[3])
    mixed = scaled_dot_product_attention(stacked, pairs[0], pairs[1], mask, scale=scale)
    return mixed.reshape(query.shape)
