"""Finding where in a passage a triple comes from."""

import re
from collections.abc import Sequence

from kgharvest.document import Triple
from kgharvest.extraction.passages import Span
from kgharvest.graph import Evidence
from kgharvest.labels import words


class Passage:
    """Some sentences of one document."""

    def __init__(self, document: str, text: str, spans: Sequence[Span]) -> None:
        self.text = text[spans[0][0] : spans[-1][1]]
        self._document = document
        self._sentences = {(start, end): text[start:end] for start, end in spans}

    def in_source_case(self, triple: Triple) -> Triple:
        """Spell the entities as the text does, where they differ from it only in case."""
        return Triple(self._recase(triple.subject), triple.relation, self._recase(triple.object))

    def _recase(self, name: str) -> str:
        found = re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", self.text, re.IGNORECASE)
        return name if name in found or not found else str(found[0])

    def evidence(self, triple: Triple) -> Evidence:
        """Return the sentence that holds the most of a triple."""

        def support(span: Span) -> float:
            sentence = _searchable(self._sentences[span])
            subject, relation, target = (_presence(label, sentence) for label in triple)
            # The object counts most, since a subject is often a pronoun.
            return 2 * subject + relation + 3 * target

        start, end = max(self._sentences, key=support)
        whole = _searchable(self.text)
        grounded = all(
            _searchable(name) in whole if words(name) else name in self.text
            for name in (triple.subject, triple.object)
        )
        return Evidence(self._document, start, end, self._sentences[start, end], grounded)


def _searchable(text: str) -> str:
    return f" {' '.join(words(text))} "


def _presence(label: str, sentence: str) -> float:
    """Return 1 for the whole label, and up to half for the stems of its words."""
    if _searchable(label) in sentence:
        return 1
    stems = words(label)
    return sum(f" {word[:5]}" in sentence for word in stems) / (2 * len(stems) or 1)
