"""Training examples: the extractor's own prompts, with the loss on the answer alone."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from attrs import frozen

from kgharvest import Document, InputError
from kgharvest_extract.shots import Retriever
from kgharvest_extract.task import Task
from kgharvest_hf.prompting import PromptFormat

IGNORED = -100
_SHARE_WITH_KNOWN_SUBJECTS = 0.25
Example = dict[str, list[int]]


def with_shots(
    pool: Sequence[Document], size: int, most: int, seed: int
) -> Iterator[tuple[Document, list[Document]]]:
    """Yield the pool's first `size` documents, each with from none to `most` retrieved shots.

    Most get no shot about the same subject, or the model would learn only to copy an answer.
    """
    chance, retriever = random.Random(seed), Retriever(pool)
    about: dict[object, list[int]] = defaultdict(list)
    for index, document in enumerate(pool):
        for key in (document.text, frozenset(document.triples), *_subjects(document)):
            about[key].append(index)
    for document in pool[:size]:
        keys: list[object] = [document.text, frozenset(document.triples)]
        if chance.random() > _SHARE_WITH_KNOWN_SUBJECTS:
            keys += _subjects(document)
        excluded = [index for key in keys for index in about[key]]
        yield document, retriever.pick(document.text, chance.randint(0, most), excluded)


def _subjects(document: Document) -> set[str]:
    return {triple.subject for triple in document.triples}


@frozen
class Encoder:
    """Turns documents into token ids, and lists of those into batches."""

    task: Task
    format: PromptFormat
    context: int
    is_encoder_decoder: bool
    can_skip_logits: bool

    def encode(self, document: Document, shots: Sequence[Document] = ()) -> Example:
        """Return the prompt and the answer, with fewer shots if they would not fit."""
        prompt = self.format.prompt(self.task.request(document.text, shots).messages)
        answer = self.format.answer(self.task.answer(document))
        if len(prompt) + len(answer) > self.context:
            if shots:
                return self.encode(document, shots[1:])
            raise InputError(
                f"the example {document.id or document.text[:40]!r} takes "
                f"{len(prompt) + len(answer)} tokens, and the model reads {self.context}: split it"
            )
        return {
            "input_ids": prompt if self.is_encoder_decoder else prompt + answer,
            "labels": answer,
        }

    def collate(self, examples: Sequence[Example]) -> dict[str, Any]:
        """Pad a batch. Padding is told by position, so an end token that also pads is trained."""
        inputs, answers = (
            [example[key] for example in examples] for key in ("input_ids", "labels")
        )
        width, answer_width = max(map(len, inputs)), max(map(len, answers))
        mask = _pad_left([[1] * len(ids) for ids in inputs], width, 0)
        batch: dict[str, Any] = {"input_ids": _pad_left(inputs, width, 0), "attention_mask": mask}
        if self.is_encoder_decoder:
            labels = [ids + [IGNORED] * (answer_width - len(ids)) for ids in answers]
            return batch | {"labels": torch.tensor(labels)}
        if self.can_skip_logits:  # The answers are at the right edge, so the head runs only there.
            # Indices, since a count would take a strided slice, and the head is slow on that.
            batch["logits_to_keep"] = torch.arange(width - answer_width - 1, width)
            width = answer_width + 1
        positions = (mask.cumsum(dim=1) - 1).clamp(min=0)
        return batch | {"labels": _pad_left(answers, width, IGNORED), "position_ids": positions}


def _pad_left(rows: Sequence[list[int]], width: int, filler: int) -> torch.Tensor:
    return torch.tensor([[filler] * (width - len(row)) + row for row in rows])
