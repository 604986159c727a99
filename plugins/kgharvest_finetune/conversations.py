"""Grouping examples into conversations, where each is a shot for those after it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from kgharvest import Document
from kgharvest_extract.shots import Retriever

_SHARE_WITH_KNOWN_SUBJECTS = 0.25
_SEARCHED_AT_ONCE = 20_000
"""Each search scans this many examples, so a cap keeps the whole job linear."""


def conversations(
    examples: Sequence[Document], shots: int, chance: random.Random
) -> Iterator[list[Document]]:
    """Yield every example once, each conversation being some retrieved shots and their text."""
    shuffled = chance.sample(examples, len(examples))
    for start in range(0, len(shuffled), _SEARCHED_AT_ONCE):
        yield from _grouped(shuffled[start : start + _SEARCHED_AT_ONCE], shots, chance)


def _grouped(
    examples: Sequence[Document], shots: int, chance: random.Random
) -> Iterator[list[Document]]:
    retriever, taken = Retriever(examples), np.zeros(len(examples), dtype=bool)
    holders: dict[object, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        for key in (*giveaways(example), *_subjects(example)):
            holders[key].append(index)
    about = {key: np.array(indices) for key, indices in holders.items()}
    for index, last in enumerate(examples):
        if taken[index]:
            continue
        excluded = taken.copy()
        # Most texts get no shot about the same subject, or the model would only copy answers.
        if chance.random() > _SHARE_WITH_KNOWN_SUBJECTS:
            for subject in _subjects(last):
                excluded[about[subject]] = True
        members = []
        for member in chain([index], islice(retriever.search(last.text, excluded), shots)):
            members.append(member)
            for key in giveaways(examples[member]):
                excluded[about[key]] = True
        taken[members] = True
        yield [examples[member] for member in reversed(members)]


def giveaways(example: Document) -> list[object]:
    """Return what another example would give this one's answer away by sharing."""
    return [example.text, frozenset(example.triples)] if example.triples else [example.text]


def _subjects(example: Document) -> set[str]:
    return {triple.subject for triple in example.triples}
