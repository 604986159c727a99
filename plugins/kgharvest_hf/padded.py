"""Padded batches through `generate`, for encoder-decoders and every other architecture."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from kgharvest_hf.answer import Answer
from kgharvest_hf.device import varied_shapes

_BATCH_SIZE = 16
_PADDING = 0  # Any token will do under the attention mask.


def write_padded(model: Any, answers: Iterable[tuple[int, Answer]]) -> Iterator[tuple[int, Answer]]:
    """Complete the answers, and yield them a batch at a time. Like lengths should adjoin."""
    waiting = iter(answers)
    while batch := list(islice(waiting, _BATCH_SIZE)):
        with varied_shapes():
            _write(model, [answer for _, answer in batch])
        yield from batch


def _write(model: Any, answers: Sequence[Answer]) -> None:
    def choose(_ids: Tensor, logits: Tensor) -> Tensor:
        chosen = [
            _PADDING if answer.finish_reason else answer.advance(row, best)
            for answer, row, best in zip(answers, logits, logits.argmax(1).tolist(), strict=True)
        ]
        only = torch.full_like(logits, -torch.inf)
        only[range(len(chosen)), chosen] = 0
        return only

    def finished(_ids: Tensor, _logits: Tensor, **_: Any) -> Tensor:
        return torch.tensor([bool(a.finish_reason) for a in answers], device=model.device)

    width = max(answer.prompt_length for answer in answers)
    ids = [[_PADDING] * (width - len(a.tokens)) + a.tokens for a in answers]
    mask = [[0] * (width - len(a.tokens)) + [1] * len(a.tokens) for a in answers]
    # A fresh configuration, since a model's own may ask for sampling or penalties.
    model.generation_config = GenerationConfig(
        pad_token_id=_PADDING, decoder_start_token_id=model.generation_config.decoder_start_token_id
    )
    model.generate(
        torch.tensor(ids, device=model.device),
        attention_mask=torch.tensor(mask, device=model.device),
        max_new_tokens=max(answer.max_length - answer.prompt_length for answer in answers),
        logits_processor=[choose],
        stopping_criteria=[finished],
    )
