"""Changing names in training examples, so that a model learns to read them and not to recall."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from attrs import evolve

from kgharvest import Document, Triple, relation_key, words

_SHARE_WITH_NEW_RELATIONS = 0.5
_SHARE_WITH_NEW_ENTITIES = 0.5
_MOST_NAMES_OF_A_RARE_WORD = 4
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b")


class Disguiser:
    """Rewrites some conversations, each in one way throughout."""

    def __init__(self, examples: Sequence[Document], chance: random.Random) -> None:
        self._chance = chance
        names = {name for example in examples for name in _entities(example)}
        uses = Counter(word for name in names for word in set(_CAPITALISED.findall(name)))
        # A common word, such as Airport, tells what a thing is, so it stays.
        self._rare = {word for word, count in uses.items() if count <= _MOST_NAMES_OF_A_RARE_WORD}
        self._stand_ins = sorted(self._rare)

    def __call__(self, conversation: Sequence[Document]) -> tuple[list[Document], set[str]]:
        """Return a conversation, perhaps disguised, and the relation names made up for it."""
        swaps: dict[str, str] = {}
        renames: dict[str, str] = {}
        if self._chance.random() < _SHARE_WITH_NEW_ENTITIES:
            swaps = self._swaps(conversation)
        if len(conversation) > 1 and self._chance.random() < _SHARE_WITH_NEW_RELATIONS:
            renames = self._renames(conversation)
        disguised = [_rewritten(example, swaps, renames) for example in conversation]
        return disguised, {new for old, new in renames.items() if new != old}

    def _swaps(self, conversation: Sequence[Document]) -> dict[str, str]:
        """Find stand-ins for rare words in entities that every text spells out."""
        spelled: set[str] = set()
        implied: set[str] = set()
        for example in conversation:
            in_text = set(re.findall(r"\w+", example.text))
            for name in _entities(example):
                is_spelled = in_text.issuperset(re.findall(r"\w+", name))
                (spelled if is_spelled else implied).update(_CAPITALISED.findall(name))
        old = sorted((spelled - implied) & self._rare)
        new = self._chance.sample(self._stand_ins, len(old))
        present = spelled | implied
        return {word: other for word, other in zip(old, new, strict=True) if other not in present}

    def _renames(self, conversation: Sequence[Document]) -> dict[str, str]:
        """Name each relation as another corpus might, from its own words and its text's."""
        chance, renames = self._chance, {}
        separator = chance.choice("  _")
        used = {relation_key(t.relation) for example in conversation for t in example.triples}
        for example in conversation:
            phrasing = [word for word in re.findall(r"\w+", example.text) if word.islower()]
            for _, relation, _ in example.triples:
                if relation in renames:
                    continue
                parts = [*words(relation), *chance.sample(phrasing, min(2, len(phrasing)))]
                parts = chance.sample(parts, min(chance.randint(1, 3), len(parts)))
                name = separator.join(parts)
                renames[relation] = name if name and relation_key(name) not in used else relation
                used.add(relation_key(name))
        return renames


def _entities(example: Document) -> list[str]:
    return [name for triple in example.triples for name in (triple.subject, triple.object)]


def _rewritten(example: Document, swaps: Mapping[str, str], renames: Mapping[str, str]) -> Document:
    def swap(text: str) -> str:
        return _CAPITALISED.sub(lambda word: swaps.get(word[0], word[0]), text)

    triples = [Triple(swap(s), renames.get(r, r), swap(o)) for s, r, o in example.triples]
    return evolve(example, text=swap(example.text), triples=triples, evidence=())
