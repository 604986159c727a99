"""BertNet's two ways to cut a ranked list."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from attrs import evolve

from kgharvest.errors import InputError
from kgharvest.graph import Fact, Graph

Cut = Callable[[Sequence[Fact]], Sequence[Fact]]


def parse_threshold(spec: str) -> Cut:
    """Return the function that cuts one relation's facts at `P%` or `base-K`."""
    text = str(spec).strip().lower()
    if (match := re.fullmatch(r"(\d+(?:\.\d+)?)%", text)) and 0 < float(match[1]) <= 100:
        percent = float(match[1])
        return lambda facts: facts[: math.ceil(len(facts) * percent / 100)]
    if match := re.fullmatch(r"base-([1-9]\d*)", text):
        rank = int(match[1])
        return lambda facts: [
            fact for fact in facts if fact.confidence >= 0.1 * facts[:rank][-1].confidence
        ]
    raise InputError(
        f"unknown threshold {spec!r}: use a share such as 50%, or base-K as in base-10"
    )


def apply_threshold(graph: Graph, threshold: str) -> Graph:
    """Keep each relation's best facts.

    `"50%"` keeps that share. `"base-10"` keeps facts with at least a tenth of the confidence of
    the tenth best.
    """
    cut = parse_threshold(threshold)
    by_relation = defaultdict(list)
    for fact in graph:
        by_relation[fact.relation].append(fact)
    return evolve(graph, facts=(fact for facts in by_relation.values() for fact in cut(facts)))
