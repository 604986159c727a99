"""One relation, from its prompts to its ranked facts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest

from attrs import frozen
from tqdm.auto import tqdm

from kgharvest.errors import InputError
from kgharvest.graph import Fact
from kgharvest.harvesting.methods import Method, Weights
from kgharvest.harvesting.words import Admission, Lexicon, respell
from kgharvest.interfaces import Scorer, Searcher, SearchSpace
from kgharvest.labels import fold
from kgharvest.relation import Entities, Prompt, Relation

Given = Mapping[int, str]
"""Entities that are fixed, by slot."""


def fill_order(relation: Relation, given: Given) -> list[int]:
    """Return the slots with the given ones first."""
    return sorted(range(len(relation.slots)), key=lambda slot: slot not in given)


def usable_prompts(scorer: Scorer, prompts: Sequence[Prompt], order: Sequence[int]) -> list[Prompt]:
    """Return the prompts that the scorer can fill in this order, renumbered to it."""
    usable = list(filter(scorer.supports, (prompt.reorder(order) for prompt in prompts)))
    if not usable:
        raise InputError(
            f"{scorer.name} can use none of the prompts: "
            "add one that names its slots in the order in which they are filled"
        )
    return usable


@frozen
class Ranking:
    """Searches and re-ranks. Inside it, prompts and tuples have their slots in fill order."""

    relation: Relation
    order: Sequence[int]
    prompts: Weights
    scorer: Scorer
    lexicon: Lexicon
    searcher: Searcher
    method: Method
    max_entity_tokens: int

    def facts(self, given: Given, top: int) -> list[Fact]:
        """Return the best facts that have the given entities, best first, with scores."""
        fixed = tuple(given[slot] for slot in self.order[: len(given)])
        wanted = max(self.method.candidates(top), 1 if fixed else self.method.fewest_candidates)
        found = self._candidates(fixed, wanted)
        candidates: list[Entities] = []
        while batch := list(islice(found, wanted - len(candidates))):
            whole = self.lexicon.whole_words(e for row in batch for e in row[len(fixed) :])
            candidates += (row for row in batch if whole.issuperset(row[len(fixed) :]))
        if not candidates:
            return []
        scores = self.method.score(self.scorer, self.prompts, candidates).tolist()
        ranked = sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0])[:top]
        return list(self._as_facts(ranked, given))

    def _candidates(self, fixed: Entities, wanted: int) -> Iterator[Entities]:
        # Asked about one entity, the right answer matters more than a new or a varied one.
        seeds = [] if fixed else self.relation.seeds
        admission = Admission(seeds, len(fixed), None if fixed else self.method.max_word_uses)
        slots = list(range(len(self.order)))
        openers = slots if self.method.opens_anywhere and not fixed else slots[:1]
        orders = [slots[opener:] + slots[:opener] for opener in openers]
        searches = [
            self._search(order, fixed, admission, wanted // len(orders)) for order in orders
        ]
        found = filter(None, chain.from_iterable(zip_longest(*searches)))
        hide = True if fixed else None
        yield from tqdm(found, self.relation.name, wanted, leave=False, disable=hide)

    def _search(
        self, order: Sequence[int], fixed: Entities, admission: Admission, wanted: int
    ) -> Iterator[Entities]:
        """Run one search that fills the slots in this order."""

        def restore(entities: Entities) -> Entities:
            return _restore(entities, order) if len(entities) == len(order) else entities

        prompts = {prompt.reorder(order): weight for prompt, weight in self.prompts.items()}
        prompts = {prompt: prompts[prompt] for prompt in filter(self.scorer.supports, prompts)}
        if not prompts:
            return
        space = SearchSpace(
            prompts=self.method.search_prompts(prompts, order[0]),
            given=fixed,
            max_entity_tokens=self.max_entity_tokens,
            first_tokens=self.lexicon.word_starts,
            later_tokens=self.lexicon.word_tokens,
            allows=lambda entities: admission.allows(restore(entities)),
            wanted=wanted,
            breadth=None if fixed else self.method.breadth and self.method.breadth * wanted,
        )
        yield from filter(admission.take, map(restore, self.searcher.search(self.scorer, space)))

    def _as_facts(self, ranked: Sequence[tuple[float, Entities]], given: Given) -> Iterator[Fact]:
        relation = self.relation
        tuples = [_restore(row, self.order) for _, row in ranked]
        tuples = respell(tuples, relation.seeds, cased=self.lexicon.is_cased)
        seeds = {tuple(map(fold, seed)) for seed in relation.seeds}
        for (score, _), row in zip(ranked, tuples, strict=True):
            entities = [given.get(slot, entity) for slot, entity in enumerate(row)]
            extra = {"seed": True} if tuple(map(fold, entities)) in seeds else {}
            yield Fact(relation.name, entities, score=score, extra=extra)


def _restore(entities: Entities, order: Sequence[int]) -> Entities:
    """Put entities that were filled in this order back in their slots."""
    return tuple(entities[order.index(slot)] for slot in range(len(order)))
