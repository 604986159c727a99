"""The harvesting pipeline."""

import inspect
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from attrs import asdict
from tqdm.auto import tqdm

from kgharvest.cache import CacheEntry
from kgharvest.errors import InputError, require_positive
from kgharvest.files.graphs import graph_from_records, graph_records
from kgharvest.graph import Graph
from kgharvest.harvesting.methods import METHODS
from kgharvest.harvesting.prompts import create_prompts
from kgharvest.harvesting.ranking import Given, Ranking, fill_order, usable_prompts
from kgharvest.harvesting.thresholds import apply_threshold, parse_threshold
from kgharvest.harvesting.words import Lexicon
from kgharvest.interfaces import Paraphraser, Scorer, Searcher
from kgharvest.parallel import run_jobs
from kgharvest.registry import load
from kgharvest.relation import Entities, Prompt, Relation, as_entities
from kgharvest.version import __version__

Relations = Relation | Iterable[Relation] | Mapping[str, Relation]
GivenEntities = Mapping[str, str | Iterable[str]]

MAX_SHAPES = 1024
"""The most combinations of entity lengths that one search may try."""
_QUESTIONS_PER_JOB = 200


class Harvester:
    """A scorer, a paraphraser and a searcher, composed. Each is an object or a spec.

    Args:
        scorer: The model whose knowledge is harvested.
        paraphraser: Writes prompts for relations that have no paraphrases. None writes none.
        searcher: Finds candidate tuples.
        method: `"mutual"`, or `"bertnet"` for the paper's.
        max_entity_tokens: The most tokens in a harvested entity.
    """

    def __init__(
        self,
        *,
        scorer: Scorer | str = "roberta",
        paraphraser: Paraphraser | str | None = "local",
        searcher: Searcher | str = "heap",
        method: str = "mutual",
        max_entity_tokens: int = 2,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
        require_positive(max_entity_tokens=max_entity_tokens)
        self.method = method
        self.max_entity_tokens = max_entity_tokens
        self.searcher: Searcher = load("searcher", searcher)
        self.paraphraser: Paraphraser | None = (
            None if paraphraser is None else load("paraphraser", paraphraser)
        )
        self.scorer: Scorer = load("scorer", scorer)

    def harvest(
        self,
        relations: Relations,
        *,
        top: int | None = None,
        threshold: str | None = None,
        given: GivenEntities | None = None,
        executor: Executor | None = None,
    ) -> Graph:
        """Harvest one relation or several. Finished work is cached, so a killed run resumes.

        Args:
            relations: What to harvest.
            top: Facts for each relation (100), or for each value in `given` (5).
            threshold: A further cut, such as `"50%"` or `"base-10"`.
            given: Slots to fix, by name, each to one entity or to each of many.
            executor: Spreads the work over threads, processes or machines.
        """
        top = (5 if given else 100) if top is None else top
        require_positive(top=top)
        if threshold is not None:
            parse_threshold(threshold)
        questions = {
            relation: self._questions(relation, given or {}) for relation in _all(relations)
        }
        jobs = [
            (relation, prompts, asked[start : start + _QUESTIONS_PER_JOB], top)
            for relation, asked in questions.items()
            for prompts in [self._prompts(relation)]
            for start in range(0, len(asked), _QUESTIONS_PER_JOB)
        ]
        entries = [self._cache_entry(*job) for job in jobs]
        done = [entry and entry.read() for entry in entries]
        to_do = {i: partial(self._run, *job) for i, job in enumerate(jobs) if done[i] is None}
        finished, hide = run_jobs(to_do, executor), True if len(to_do) < 2 else None
        for index, result in tqdm(finished, "harvesting", len(to_do), leave=False, disable=hide):
            done[index] = list(graph_records(result))
            if entry := entries[index]:
                entry.write(done[index])
        records = [record for part in done for record in part or ()]
        graph = graph_from_records(enumerate(_with_confidence(records)), "the cache")
        if threshold is None:
            return graph
        sources = {name: {**src, "threshold": threshold} for name, src in graph.sources.items()}
        return apply_threshold(Graph(graph, sources), threshold)

    def score(self, relation: Relation, tuples: Iterable[Sequence[str]]) -> list[float]:
        """Return each tuple's score, on the log scale of `Fact.score`. Higher is more believed."""
        rows = [as_entities(row, relation.slots) for row in tuples]
        if not rows:
            return []
        method = METHODS[self.method]
        prompts = usable_prompts(self.scorer, self._prompts(relation), fill_order(relation, {}))
        weights = method.weigh(self.scorer, prompts, relation.seeds)
        return [float(score) for score in method.score(self.scorer, weights, rows)]

    def _questions(self, relation: Relation, given: GivenEntities) -> list[Given]:
        for slot in given.keys() - set(relation.slots):
            raise InputError(f"{relation.name} has no slot {slot!r}: it has {relation.slots}")
        open_slots = len(relation.slots) - len(given)
        if not open_slots:
            raise InputError("every slot is given: use score() to check a whole tuple")
        if self.max_entity_tokens**open_slots > MAX_SHAPES:
            raise InputError(
                f"{open_slots} slots of up to {self.max_entity_tokens} tokens make over "
                f"{MAX_SHAPES} combinations of lengths: lower max_entity_tokens"
            )
        slots = [relation.slots.index(slot) for slot in given]
        values = ([v] if isinstance(v, str | int) else v for v in given.values())
        rows = dict.fromkeys(as_entities(row, list(given)) for row in product(*values))
        return [dict(zip(slots, row, strict=True)) for row in rows]

    def _prompts(self, relation: Relation) -> Sequence[Prompt]:
        if relation.paraphrases or self.paraphraser is None:
            return relation.prompts
        # Meet a wrong model or an overlong prompt before paying for paraphrases.
        if usable := list(filter(self.scorer.supports, relation.prompts)):
            METHODS["bertnet"].weigh(self.scorer, usable, relation.seeds[:1])
        return create_prompts(relation, self.paraphraser)

    def _run(
        self, relation: Relation, prompts: Sequence[Prompt], questions: Sequence[Given], top: int
    ) -> Graph:
        method, order = METHODS[self.method], fill_order(relation, questions[0])
        seeds: list[Entities] = [tuple(seed[slot] for slot in order) for seed in relation.seeds]
        weights = method.weigh(self.scorer, usable_prompts(self.scorer, prompts, order), seeds)
        has_numbers = any(entity.isdigit() for seed in seeds for entity in seed)
        lexicon = Lexicon(self.scorer, numbers=has_numbers)
        ranking = Ranking(
            relation, order, weights, self.scorer, lexicon, self.searcher, method,
            self.max_entity_tokens,
        )  # fmt: skip
        slots = [f"{{{relation.slots[slot]}}}" for slot in order]
        source = self._settings(relation, top) | {
            "prompts": [{"prompt": p.fill(slots), "weight": w} for p, w in weights.items()]
        }
        facts = (fact for given in questions for fact in ranking.facts(given, top))
        return Graph(facts, {relation.name: source})

    def _settings(self, relation: Relation, top: int) -> dict[str, Any]:
        paraphraser = None if relation.paraphrases else self.paraphraser
        return {
            "sentence": relation.sentence,
            "seeds": [list(seed) for seed in relation.seeds],
            "scorer": self.scorer.name,
            "paraphraser": None if paraphraser is None else _name(paraphraser),
            "searcher": _name(self.searcher),
            "method": self.method,
            "max_entity_tokens": self.max_entity_tokens,
            "top": top,
            "version": __version__,
        }

    def _cache_entry(
        self, relation: Relation, prompts: Sequence[Prompt], questions: Sequence[Given], top: int
    ) -> CacheEntry | None:
        """Return where a job's result is kept, unless its parts cannot be told from others."""
        if not hasattr(self.searcher, "name"):
            return None
        try:
            parts = (self.scorer, self.searcher, METHODS[self.method])
            edited = [Path(inspect.getfile(type(part))).stat().st_mtime_ns for part in parts]
        except (OSError, TypeError):  # The class was typed into a notebook or a shell.
            return None
        key = [relation.name, self._settings(relation, top), [*map(asdict, prompts)], questions]
        return CacheEntry("harvests", [*key, edited])


def _with_confidence(records: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Measure each fact against its relation's best, which another job may have found."""
    best: dict[str, float] = {}
    for record in sorted(records, key=lambda record: -record["score"]):
        gap = record["score"] - best.setdefault(record["relation"], record["score"])
        yield record | {"confidence": math.exp(gap)}


def _name(component: object) -> str:
    return str(getattr(component, "name", type(component).__name__))


def _all(relations: Relations) -> list[Relation]:
    if isinstance(relations, Mapping):
        relations = relations.values()
    listed = list(relations) if isinstance(relations, Iterable) else [relations]
    by_name: dict[str, Relation] = {}
    for relation in listed:
        if not isinstance(relation, Relation):
            raise InputError("expected a Relation(sentence, seeds), or several")
        if by_name.setdefault(relation.name, relation) != relation:
            raise InputError(f"two relations are named {relation.name!r}: give one another name")
    return list(by_name.values())


def harvest(
    relations: Relations,
    *,
    top: int | None = None,
    threshold: str | None = None,
    given: GivenEntities | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> Graph:
    """Harvest ranked facts: short for `Harvester(**settings).harvest(...)`."""
    return Harvester(**settings).harvest(
        relations, top=top, threshold=threshold, given=given, executor=executor
    )


def score(relation: Relation, tuples: Iterable[Sequence[str]], **settings: Any) -> list[float]:
    """Check facts: short for `Harvester(**settings).score(relation, tuples)`."""
    return Harvester(**settings).score(relation, tuples)
