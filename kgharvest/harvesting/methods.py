"""The two ways to weigh prompts and rank tuples: the paper's, and the default."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from kgharvest.harvesting.likelihood import compatibility, entity_log_probs, softmax
from kgharvest.harvesting.words import echoes
from kgharvest.interfaces import Floats, Scorer
from kgharvest.relation import Entities, Prompt

Weights = Mapping[Prompt, float]


class Method(Protocol):
    """The choices in which harvesting methods differ."""

    max_word_uses: int
    candidates_per_fact: int
    search_prompts: int | None
    opens_anywhere: bool
    breadth: float | None

    def weigh(
        self, scorer: Scorer, prompts: Sequence[Prompt], seeds: Sequence[Entities]
    ) -> Weights:
        """Return the prompts worth using with their weights, best first."""

    def score(self, scorer: Scorer, prompts: Weights, tuples: Sequence[Entities]) -> Floats:
        """Return each tuple's score on a log scale."""


class BertNet:
    """The paper's method, with the limits that its authors' code adds."""

    max_word_uses = 5
    candidates_per_fact = 1
    search_prompts: int | None = None
    opens_anywhere = False
    breadth: float | None = None

    def weigh(
        self, scorer: Scorer, prompts: Sequence[Prompt], seeds: Sequence[Entities]
    ) -> Weights:
        """Take a softmax over mean compatibility with the seeds, and drop weights under 0.05."""
        weights = softmax(compatibility(scorer, prompts, seeds).mean(axis=1))
        return best(dict(zip(prompts, weights, strict=True)), max(1, (weights >= 0.05).sum()))

    def score(self, scorer: Scorer, prompts: Weights, tuples: Sequence[Entities]) -> Floats:
        """Return the weighted compatibility."""
        return np.array([*prompts.values()]) @ compatibility(scorer, list(prompts), tuples)


class Mutual:
    """Ranks a tuple by how well each entity follows from the others."""

    max_word_uses = 3
    candidates_per_fact = 2
    search_prompts: int | None = 1
    opens_anywhere = True
    breadth: float | None = 0.8

    def weigh(
        self, scorer: Scorer, prompts: Sequence[Prompt], seeds: Sequence[Entities]
    ) -> Weights:
        """Keep the three prompts under which the seeds' entities best predict each other."""
        fit = entity_log_probs(scorer, prompts, seeds, given_all_others=True).sum(axis=2)
        return best(dict(zip(prompts, softmax(fit.mean(axis=1) / 4), strict=True)), 3)

    def score(self, scorer: Scorer, prompts: Weights, tuples: Sequence[Entities]) -> Floats:
        """Return the weighted sum of each entity's log-probability given the others."""
        fit = entity_log_probs(scorer, list(prompts), tuples, given_all_others=True).sum(axis=2)
        return np.array([*prompts.values()]) @ fit - [4.0 * echoes(t) for t in tuples]


def best(weights: Weights, count: int | None) -> Weights:
    """Keep the heaviest prompts, with weights that add up to 1 again."""
    kept = sorted(weights, key=lambda prompt: -weights[prompt])[:count]
    total = sum(weights[prompt] for prompt in kept)
    return {prompt: float(weights[prompt] / total) for prompt in kept}


METHODS: dict[str, Method] = {"mutual": Mutual(), "bertnet": BertNet()}
