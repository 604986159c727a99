"""A relation: a sentence with slots, and a few tuples that make it true."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Self

from attrs import frozen

from kgharvest.errors import InputError
from kgharvest.labels import as_label, as_text

_SLOT = re.compile(r"\{\s*(\w+)\s*\}|<(ENT\d+)>")

Entities = tuple[str, ...]


@frozen(cache_hash=True)
class Prompt:
    """A sentence cut at its slots.

    Slot `slots[i]` stands between `pieces[i]` and `pieces[i + 1]`. Slots are numbered in the
    order in which they are filled, which need not be the order in which they are read.
    """

    pieces: tuple[str, ...]
    slots: tuple[int, ...]

    @classmethod
    def parse(cls, sentence: str, names: Sequence[str]) -> Self:
        """Cut a sentence that uses each of the named slots once."""
        found = _slot_names(sentence)
        if sorted(found) != sorted(names):
            raise InputError(f"{sentence!r} must use the slots {', '.join(names)}")
        return cls(tuple(_SLOT.split(_tidy(sentence))[::3]), tuple(map(names.index, found)))

    def fill(self, entities: Sequence[str]) -> str:
        """Return the sentence with an entity in each slot."""
        filled = zip(self.slots, self.pieces[1:], strict=True)
        return self.pieces[0] + "".join(entities[slot] + piece for slot, piece in filled)

    def reorder(self, order: Sequence[int]) -> "Prompt":
        """Return the same sentence with its slots filled in another order."""
        return Prompt(self.pieces, tuple(map(order.index, self.slots)))


@frozen(init=False)
class Relation:
    """What to harvest.

    Args:
        sentence: Has two or more slots, written `{name}` or `<ENT0>`, `<ENT1>`. Tuples list
            named slots as they are read, and numbered ones by number.
        seeds: True tuples, which show what the sentence means.
        name: What facts call the relation. By default it is made from the sentence.
        paraphrases: Other wordings with the same slots. If there are any, no paraphraser runs.
    """

    sentence: str
    seeds: tuple[Entities, ...]
    name: str
    paraphrases: tuple[str, ...]
    slots: tuple[str, ...]
    prompts: tuple[Prompt, ...]

    def __init__(
        self,
        sentence: str,
        seeds: Iterable[Sequence[str]] = (),
        *,
        name: str | None = None,
        paraphrases: Iterable[str] = (),
    ) -> None:
        slots = _slot_names(sentence)
        if len(slots) < 2:
            raise InputError(
                f"{sentence!r} needs at least two slots, as in "
                "'{city} is the capital of {country}.'"
            )
        sentence = _tidy(sentence)
        if all(re.fullmatch(r"ENT\d+", slot) for slot in slots):
            slots.sort(key=lambda slot: int(slot[3:]))
        if isinstance(paraphrases, str):
            raise InputError("paraphrases must be a list of sentences")
        paraphrases = tuple(paraphrases)
        prompts = dict.fromkeys(Prompt.parse(text, slots) for text in (sentence, *paraphrases))
        tuples = tuple(dict.fromkeys(as_entities(seed, slots) for seed in seeds))
        if not tuples:
            raise InputError(f"{sentence!r} has no seeds: give at least one true tuple")
        wording = re.sub(rf"(?i)(?:\b(?:an?|the) )?(?:{_SLOT.pattern})", " ", sentence)
        name = name or "_".join(re.findall(r"\w+", wording.lower()) or slots)
        self.__attrs_init__(sentence, tuples, name, paraphrases, tuple(slots), tuple(prompts))

    def __repr__(self) -> str:
        return f"Relation({self.sentence!r}, seeds={list(self.seeds)}, name={self.name!r})"


def as_entities(values: Sequence[object], slots: Sequence[str]) -> Entities:
    """Check that there is one name or number for each slot, and return them as tidy text."""
    if not isinstance(values, list | tuple) or len(values) != len(slots):
        raise InputError(f"{values!r} must have {len(slots)} entities: {', '.join(slots)}")
    return tuple(_tidy(as_label(value)) for value in values)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _slot_names(sentence: str) -> list[str]:
    names = [named or numbered for named, numbered in _SLOT.findall(_tidy(as_text(sentence)))]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{sentence!r} uses the slot {name} twice")
    return names
