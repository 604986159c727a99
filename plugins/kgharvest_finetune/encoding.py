"""Conversations as tokens: the extractor's own prompts, with the loss on the answers alone."""

import json
from collections.abc import Collection, Sequence
from os.path import commonprefix
from typing import Any

import torch
from attrs import frozen

from kgharvest import Document, InputError
from kgharvest_extract.task import Task
from kgharvest_hf.prompting import PromptFormat

IGNORED = -100
_ENOUGH_TOKENS = 640
"""Past this, a conversation that has had a shot starts afresh: attention costs its square."""
Row = dict[str, list[int]]


@frozen
class Encoder:
    """Turns conversations into rows of token ids, and lists of those into batches."""

    task: Task
    format: PromptFormat
    context: int
    is_encoder_decoder: bool
    can_skip_logits: bool

    def encode(self, conversation: Sequence[Document], made_up: Collection[str] = ()) -> list[Row]:
        """Return rows that train each answer, with the examples before it as its shots.

        Where one prompt continues another, they share a row, so that no shot is read twice.
        A `made_up` relation name cannot be foreseen, so it is trained only once it has been shown.
        """
        rows: list[Row] = []
        shots: list[Document] = []
        for example in conversation:
            prompt, answer = self._tokens(example, shots)
            most = self.context if len(shots) < 2 else min(self.context, _ENOUGH_TOKENS)
            if shots and len(prompt) + len(answer) > most:
                shots = []
                prompt, answer = self._tokens(example, shots)
            if len(prompt) + len(answer) > self.context:
                raise InputError(
                    f"the example {example.id or example.text[:40]!r} takes "
                    f"{len(prompt) + len(answer)} tokens, and the model reads {self.context}: "
                    "split it"
                )
            if self.is_encoder_decoder:
                rows.append({"input_ids": prompt, "labels": answer})
            else:
                shown = {triple.relation for shot in shots for triple in shot.triples}
                labels = self._without(answer, example, {*made_up} - shown)
                earlier = _take_labels(rows, prompt)
                labels = earlier + [IGNORED] * (len(prompt) - len(earlier)) + labels
                rows.append({"input_ids": prompt + answer, "labels": labels})
            shots.append(example)
        return rows

    def can_spell(self, example: Document) -> bool:
        """Say whether the model has tokens for all of an answer."""
        answer = self.format.answer(self.task.answer(example))
        return self.format.tokenizer.unk_token_id not in answer[:-1]

    def _tokens(self, example: Document, shots: Sequence[Document]) -> tuple[list[int], list[int]]:
        prompt = self.format.prompt(self.task.request(example.text, shots).messages)
        return prompt, self.format.answer(self.task.answer(example))

    def _without(self, answer: list[int], example: Document, relations: set[str]) -> list[int]:
        """Return an answer's labels, with the first use of each of these relations ignored."""
        text, labels = self.task.answer(example), answer.copy()

        def tokens_before(place: int) -> int:
            return len(commonprefix([answer, self.format.answer(text[:place])]))

        for relation in relations & {triple.relation for triple in example.triples}:
            field = f", {json.dumps(relation, ensure_ascii=False)},"
            place = text.index(field)
            start, end = tokens_before(place + len(', "')), tokens_before(place + len(field))
            labels[start:end] = [IGNORED] * (end - start)
        return labels

    def collate(self, rows: Sequence[Row]) -> dict[str, Any]:
        """Pad a batch. Padding is told by position, so an end token that also pads is trained."""
        inputs = [row["input_ids"] for row in rows]
        batch = {
            "input_ids": _pad(inputs, 0),
            "attention_mask": _pad([[1] * len(ids) for ids in inputs], 0),
            "labels": _pad([row["labels"] for row in rows], IGNORED),
        }
        if self.can_skip_logits and not self.is_encoder_decoder:
            # The head runs only before a label. The loss shifts by one, hence the extra place.
            places = (batch["labels"] != IGNORED).any(dim=0).nonzero().flatten()
            batch["logits_to_keep"] = torch.cat([places - 1, places[-1:]])
            batch["labels"] = torch.nn.functional.pad(
                batch["labels"][:, places], (1, 0), value=IGNORED
            )
        return batch


def _take_labels(rows: list[Row], prompt: list[int]) -> list[int]:
    """If the prompt continues the last row, but perhaps for its end token, take that row over."""
    if not rows:
        return []
    shared = len(commonprefix([rows[-1]["input_ids"], prompt]))
    if shared < len(rows[-1]["input_ids"]) - 1:
        return []
    return rows.pop()["labels"][:shared]


def _pad(rows: Sequence[list[int]], filler: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])
