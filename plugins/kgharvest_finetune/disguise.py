"""Changing names in training examples, so that a model learns to read them and not to recall."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from attrs import evolve

from kgharvest import Document, Triple, relation_key, words

_SHARE_WITH_SWAPPED_WORDS = 0.5
_SHARE_WITH_RENAMED_RELATIONS = 0.5
_MOST_NAMES_OF_A_RARE_WORD = 4
_WORD = re.compile(r"[^\W_]+")


class Disguiser:
    """Rewrites some conversations, each in one way throughout.

    Swapping a word in both a text and its triples teaches the model to copy from the text.
    Renaming a relation in the triples alone teaches it to follow its shots.
    """

    def __init__(self, examples: Sequence[Document], chance: random.Random) -> None:
        self._chance = chance
        names = {name for example in examples for name in _entities(example)}
        uses = Counter(word for name in names for word in _words_in(name))
        # A word that many names have, such as Airport, tells what a thing is, so it stays.
        rare = (word for word, count in uses.items() if count <= _MOST_NAMES_OF_A_RARE_WORD)
        self._name_words = sorted(w for w in rare if w.istitle() and w.isalpha() and len(w) > 2)
        prose = _words_in(*(example.text for example in examples))
        self._content_words = sorted(w for w in prose if w.islower() and w.isalpha() and len(w) > 3)
        self._swappable = {*self._name_words, *self._content_words}

    def __call__(
        self, conversation: Sequence[Document], *, may_rename: bool = True
    ) -> tuple[list[Document], set[str]]:
        """Return a conversation, perhaps disguised, and the relation names made up for it."""
        disguised, renames = list(conversation), {}
        if self._chance.random() < _SHARE_WITH_SWAPPED_WORDS:
            swaps = self._swaps(disguised)
            disguised = [_swapped(example, swaps) for example in disguised]
        has_shots = len(disguised) > 1
        if may_rename and has_shots and self._chance.random() < _SHARE_WITH_RENAMED_RELATIONS:
            renames = self._renames(disguised)
            disguised = [_renamed(example, renames) for example in disguised]
        return disguised, {new for old, new in renames.items() if new != old}

    def _swaps(self, conversation: Sequence[Document]) -> dict[str, str]:
        """Choose a stand-in for each word that the answers copy from their texts."""
        texts = (part for e in conversation for part in (e.text, *map(" ".join, e.triples)))
        present, swaps = _words_in(*texts), dict[str, str]()
        for word in sorted(_copied_words(conversation) & self._swappable):
            is_inflected = any(w.startswith(word[:-1]) for w in present - {word})
            other = self._chance.choice(self._name_words if word.istitle() else self._content_words)
            if not is_inflected and other not in present and other not in swaps.values():
                swaps[word] = other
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


def _words_in(*texts: str) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}


def _copied_words(conversation: Sequence[Document]) -> set[str]:
    """Return the words of names and relations that stand in every text whose answer has them."""
    needed: set[str] = set()
    unwritten: set[str] = set()
    for example in conversation:
        written = _words_in(example.text)
        for parts in map(_words_in, _entities(example)):
            needed.update(filter(str.istitle, parts))
            # A name that its text gives only in part has to be recalled, so it stays whole.
            unwritten.update(filter(str.islower, parts) if parts <= written else parts)
        in_relations = _words_in(*(triple.relation.lower() for triple in example.triples))
        needed |= in_relations
        unwritten |= in_relations - written
    return needed - unwritten


def _swapped(example: Document, swaps: Mapping[str, str]) -> Document:
    def swap(text: str) -> str:
        return _WORD.sub(lambda word: swaps.get(word[0], word[0]), text)

    def swap_in_any_case(word: re.Match[str]) -> str:
        if not (other := swaps.get(word[0].lower())):
            return word[0]
        return other.capitalize() if word[0].istitle() else other

    triples = [
        Triple(swap(subject), _WORD.sub(swap_in_any_case, relation), swap(target))
        for subject, relation, target in example.triples
    ]
    return evolve(example, text=swap(example.text), triples=triples, evidence=())


def _renamed(example: Document, renames: Mapping[str, str]) -> Document:
    triples = [triple._replace(relation=renames[triple.relation]) for triple in example.triples]
    return evolve(example, triples=triples, evidence=())
