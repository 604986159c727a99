"""Grouping examples into conversations, where each is a shot for those after it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kgharvest import Document
from kgharvest_extract.shots import Retriever

_SHARE_WITH_KNOWN_SUBJECTS = 0.25


def conversations(
    examples: Sequence[Document], shots: int, chance: random.Random
) -> Iterator[list[Document]]:
    """Yield every example once, each conversation being some retrieved shots and their text.

    Most texts get no shot about the same subject, or the model would learn only to copy an answer.
    """
    retriever, taken = Retriever(examples), np.zeros(len(examples), dtype=bool)
    about: dict[object, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        for key in (*_identity(example), *_subjects(example)):
            about[key].append(index)
    for index in chance.sample(range(len(examples)), len(examples)):
        if taken[index]:
            continue
        last, excluded = examples[index], taken.copy()
        may_share_subjects = chance.random() < _SHARE_WITH_KNOWN_SUBJECTS
        for key in (*_identity(last), *(() if may_share_subjects else _subjects(last))):
            excluded[about[key]] = True
        members, shown = [index], set(_identity(last))
        for found in retriever.search(last.text, excluded) if shots else ():
            if shown.isdisjoint(_identity(examples[found])):
                shown.update(_identity(examples[found]))
                members.append(found)
            if len(members) > shots:
                break
        taken[members] = True
        yield [examples[member] for member in reversed(members)]


def _identity(example: Document) -> tuple[object, object]:
    """An example that shares either of these with another gives its answer away."""
    return example.text, frozenset(example.triples)


def _subjects(example: Document) -> set[str]:
    return {triple.subject for triple in example.triples}
