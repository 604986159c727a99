"""Changing names in training examples, so that a model learns to read them and not to recall."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve

from kgharvest import Document, Triple, relation_key, words

_SHARE_WITH_SWAPPED_WORDS = 0.5
_SHARE_WITH_RENAMED_RELATIONS = 0.5
_MOST_NAMES_OF_A_RARE_WORD = 4
_WORD = re.compile(r"\w+")


class Disguiser:
    """Rewrites some conversations, each in one way throughout.

    Swapping a word in both a text and its triples teaches the model to copy from the text.
    Renaming a relation in the triples alone teaches it to follow its shots.
    """

    def __init__(self, examples: Sequence[Document], chance: random.Random) -> None:
        self._chance = chance
        names = {name for example in examples for name in _entities(example)}
        uses = Counter(word for name in names for word in _spelled([name]))
        # A word that many names have, such as Airport, tells what a thing is, so it stays.
        self._name_words = sorted(
            word
            for word, count in uses.items()
            if count <= _MOST_NAMES_OF_A_RARE_WORD and word.istitle() and word[2:].isalpha()
        )
        in_texts = _spelled(example.text for example in examples)
        self._content_words = sorted(w for w in in_texts if w.islower() and w[3:].isalpha())
        self._swappable = {*self._name_words, *self._content_words}

    def __call__(self, conversation: Sequence[Document]) -> tuple[list[Document], set[str]]:
        """Return a conversation, perhaps disguised, and the relation names made up for it."""
        disguised, renames = list(conversation), {}
        if self._chance.random() < _SHARE_WITH_SWAPPED_WORDS:
            swaps = self._swaps(disguised)
            disguised = [_swapped(example, swaps) for example in disguised]
        if len(disguised) > 1 and self._chance.random() < _SHARE_WITH_RENAMED_RELATIONS:
            renames = self._renames(disguised)
            disguised = [_renamed(example, renames) for example in disguised]
        return disguised, {new for old, new in renames.items() if new != old}

    def _swaps(self, conversation: Sequence[Document]) -> dict[str, str]:
        """Find stand-ins for words that can be read wherever an answer needs them."""
        readable: set[str] = set()
        implied: set[str] = set()
        shown: set[str] = set()
        for example in conversation:
            in_text = _spelled([example.text])
            for parts in (_spelled([name]) for name in _entities(example)):
                (readable if parts <= in_text else implied).update(filter(str.istitle, parts))
                implied.update(filter(str.islower, parts))
            relations = {triple.relation for triple in example.triples}
            for word in map(str.lower, _spelled(relations - shown)):
                (readable if word in in_text else implied).add(word)
            shown |= relations
        swaps, taken = {}, readable | implied
        for word in sorted((readable - implied) & self._swappable):
            other = self._chance.choice(self._name_words if word.istitle() else self._content_words)
            if other not in taken:
                swaps[word] = other
                taken.add(other)
        return swaps

    def _renames(self, conversation: Sequence[Document]) -> dict[str, str]:
        """Name each relation as another corpus might, from its own words and its text's."""
        chance, renames = self._chance, {}
        separator = chance.choice([" ", " ", "_"])
        taken = {relation_key(t.relation) for example in conversation for t in example.triples}
        for example in conversation:
            phrasing = [word for word in _WORD.findall(example.text) if word.islower()]
            for _, relation, _ in example.triples:
                if relation in renames:
                    continue
                parts = [*words(relation), *chance.sample(phrasing, min(2, len(phrasing)))]
                name = separator.join(chance.sample(parts, min(chance.randint(1, 3), len(parts))))
                renames[relation] = name if name and relation_key(name) not in taken else relation
                taken.add(relation_key(name))
        return renames


def _entities(example: Document) -> list[str]:
    return [name for triple in example.triples for name in (triple.subject, triple.object)]


def _spelled(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}


def _swapped(example: Document, swaps: Mapping[str, str]) -> Document:
    def swap(text: str) -> str:
        return _WORD.sub(lambda word: swaps.get(word[0], word[0]), text)

    def swap_in_any_case(word: re.Match[str]) -> str:
        other = swaps.get(word[0].lower(), word[0])
        return other.capitalize() if word[0].istitle() else other

    triples = [
        Triple(swap(subject), _WORD.sub(swap_in_any_case, relation), swap(target))
        for subject, relation, target in example.triples
    ]
    return evolve(example, text=swap(example.text), triples=triples, evidence=())


def _renamed(example: Document, renames: Mapping[str, str]) -> Document:
    triples = [triple._replace(relation=renames[triple.relation]) for triple in example.triples]
    return evolve(example, triples=triples, evidence=())
