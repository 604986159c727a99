"""Choosing which examples to show."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from kgharvest import Document, InputError, words

_COVERED = 0.3
"""What is left of a term's weight once an example has it."""


class Retriever:
    """Picks examples that together cover a text's rare words, not k copies of the nearest."""

    def __init__(self, examples: Sequence[Document]) -> None:
        self._examples = examples
        holders = defaultdict(list)
        for index, example in enumerate(examples):
            for term in _terms(example.text):
                holders[term].append(index)
        self._holders = {term: np.array(indices) for term, indices in holders.items()}
        self._rarity = {t: math.log((len(examples) + 1) / len(i)) for t, i in holders.items()}
        sizes = np.ones(len(examples))
        for term, indices in self._holders.items():
            sizes[indices] += self._rarity[term]
        self._norms = np.sqrt(sizes)

    def pick(self, text: str, count: int) -> list[Document]:
        """Return up to `count` examples, with the most useful last, next to the text."""
        return [self._examples[index] for index in islice(self.search(text), count)][::-1]

    def search(self, text: str, excluded: NDArray[np.bool_] | None = None) -> Iterator[int]:
        """Yield the index of the example that adds most to those before it, until none is left.

        The caller may mark more examples as `excluded` between results.
        """
        weights = {term: self._rarity[term] for term in _terms(text) if term in self._rarity}
        overlap = np.zeros(len(self._examples))
        for term, weight in weights.items():
            overlap[self._holders[term]] += weight
        while True:
            if excluded is not None:
                overlap[excluded] = -np.inf
            best = int(np.argmax(overlap / self._norms))
            if overlap[best] == -np.inf:
                return
            yield best
            overlap[best] = -np.inf
            for term in _terms(self._examples[best].text):
                if term in weights:
                    overlap[self._holders[term]] -= weights[term] * (1 - _COVERED)
                    weights[term] *= _COVERED


def _terms(text: str) -> list[str]:
    """Return a text's words, and its phrasing without the names, which shows its relations."""
    phrasing = _stems(re.sub(r"(?:\b[A-Z][\w.]*\s*)+", "X ", text))
    patterns = [*phrasing, *map(" ".join, pairwise(phrasing))]
    return list(dict.fromkeys([*_stems(text), *(f"~{pattern}" for pattern in patterns)]))


def _stems(text: str) -> list[str]:
    """Numbers count by their shape, so that dates find dates."""
    return [word[:6] for word in words(re.sub(r"\d", "0", text))]


def one_of_each_size(examples: Sequence[Document], count: int) -> list[Document]:
    """Return the paper's fixed shots: a seeded choice of sizes 1 to `count`, or the nearest."""
    if count > len(examples):
        raise InputError(f"{count} shots need {count} examples, and there are {len(examples)}")
    pool = random.Random(0).sample(examples, len(examples))
    chosen = []
    for size in range(1, count + 1):
        distances = [abs(len(example.triples) - size) for example in pool]
        chosen.append(pool.pop(distances.index(min(distances))))
    return chosen
