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
    """The choices in which harvesting methods differ.

    Attributes:
        fewest_candidates: How many tuples to re-rank at least, where no entity is given.
        max_word_uses: How often one word may occur among a relation's candidates.
        opens_anywhere: Whether each slot, and not only the first, gets a search that starts at it.
        breadth: `SearchSpace.breadth`, for each candidate wanted.
    """

    fewest_candidates: int
    max_word_uses: int
    opens_anywhere: bool
    breadth: float | None

    def weigh(
        self, scorer: Scorer, prompts: Sequence[Prompt], seeds: Sequence[Entities]
    ) -> Weights:
        """Return the prompts worth using with their weights, best first."""

    def search_prompts(self, prompts: Weights, search: int) -> Weights:
        """Return those that the search with this number uses."""

    def candidates(self, top: int) -> int:
        """Return how many tuples to re-rank, of which `top` are kept."""

    def score(self, scorer: Scorer, prompts: Weights, tuples: Sequence[Entities]) -> Floats:
        """Return each tuple's score on a log scale."""


class BertNet:
    """The paper's method, with the limits that its authors' code adds."""

    fewest_candidates = 1
    max_word_uses = 5
    opens_anywhere = False
    breadth: float | None = None

    def weigh(
        self, scorer: Scorer, prompts: Sequence[Prompt], seeds: Sequence[Entities]
    ) -> Weights:
        """Take a softmax over mean compatibility with the seeds, and drop weights under 0.05."""
        weights = softmax(compatibility(scorer, prompts, seeds).mean(axis=1))
        return _best(dict(zip(prompts, weights, strict=True)), max(1, (weights >= 0.05).sum()))

    def search_prompts(self, prompts: Weights, search: int) -> Weights:
        """Search with all of them."""
        return _best(prompts, len(prompts))

    def candidates(self, top: int) -> int:
        """Keep all that are found."""
        return top

    def score(self, scorer: Scorer, prompts: Weights, tuples: Sequence[Entities]) -> Floats:
        """Return the weighted compatibility."""
        return _mean(compatibility(scorer, list(prompts), tuples), prompts)


class Mutual:
    """Ranks a tuple by how well each of its entities follows from the others.

    The paper's score rewards a first entity for being common, and a last one for going with
    anything. Neither helps here.
    """

    fewest_candidates = 100
    max_word_uses = 4
    opens_anywhere = True
    breadth: float | None = 0.7

    _PROMPTS = 3
    _TEMPERATURE = 4.0  # A few seeds are weak evidence, so the weights stay close.
    _ECHO, _ECHO_OF_NAMES = 4.0, 1.5

    def weigh(
        self, scorer: Scorer, prompts: Sequence[Prompt], seeds: Sequence[Entities]
    ) -> Weights:
        """Keep the few prompts under which the seeds' entities best predict each other."""
        fit = self._fit(scorer, prompts, seeds).mean(axis=1)
        weights = softmax(fit / self._TEMPERATURE)
        best = _best(dict(zip(prompts, weights, strict=True)), self._PROMPTS)
        return {_primed(scorer, prompt, seeds): weight for prompt, weight in best.items()}

    def search_prompts(self, prompts: Weights, search: int) -> Weights:
        """Give each search one prompt of its own: as varied as using all, and far cheaper."""
        return {list(prompts)[search % len(prompts)]: 1.0}

    def candidates(self, top: int) -> int:
        """Find twice as many up to 100, and a shrinking surplus beyond, where finds cost more."""
        return top + min(top, round(10 * top**0.5))

    def score(self, scorer: Scorer, prompts: Weights, tuples: Sequence[Entities]) -> Floats:
        """Sum each entity's log-probability given the others, and mark down echoes."""
        penalties = np.array([self._echo_penalty(entities) for entities in tuples])
        scores: Floats = _mean(self._fit(scorer, list(prompts), tuples), prompts) - penalties
        return scores

    def _fit(self, scorer: Scorer, prompts: Sequence[Prompt], tuples: Sequence[Entities]) -> Floats:
        fit: Floats = entity_log_probs(scorer, prompts, tuples, given_all_others=True).sum(axis=2)
        return fit

    def _echo_penalty(self, entities: Entities) -> float:
        """A model loves to copy, but names often share a root for real: Mexico City, Mexico."""
        if not echoes(entities):
            return 0
        return self._ECHO_OF_NAMES if all(map(str.istitle, entities)) else self._ECHO


def _primed(scorer: Scorer, prompt: Prompt, seeds: Sequence[Entities]) -> Prompt:
    """Put seed sentences first for a model that cannot look ahead, whose first slot is blind."""
    if scorer.supports(prompt.reorder(range(len(prompt.slots))[::-1])):
        return prompt
    shown = "".join(f"{prompt.fill(seed).rstrip('.')}; " for seed in seeds[:3])
    return Prompt((shown + prompt.pieces[0], *prompt.pieces[1:]), prompt.slots)


def _mean(by_prompt: Floats, prompts: Weights) -> Floats:
    mean: Floats = np.average(by_prompt, axis=0, weights=list(prompts.values()))
    return mean


def _best(weights: Weights, count: int) -> Weights:
    """Keep the heaviest prompts, with weights that add up to 1 again."""
    kept = sorted(weights, key=lambda prompt: -weights[prompt])[:count]
    total = sum(weights[prompt] for prompt in kept)
    return {prompt: float(weights[prompt] / total) for prompt in kept}


METHODS: dict[str, Method] = {"mutual": Mutual(), "bertnet": BertNet()}
