"""A text with its triples: the input and output of extraction, and the unit of evaluation."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from attrs import field, frozen

from kgharvest.errors import InputError
from kgharvest.graph import Evidence, Fact, Graph
from kgharvest.labels import as_label, as_text, normalize


class Triple(NamedTuple):
    """One edge of a graph."""

    subject: str
    relation: str
    object: str


def as_triple(value: object) -> Triple:
    """Check that a value is three names or numbers, and return them as a `Triple`."""
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise InputError(f"expected [subject, relation, object], not {value!r:.120}")
    return Triple(*map(as_label, value))


def _as_triples(values: Iterable[object]) -> tuple[Triple, ...]:
    return tuple(value if type(value) is Triple else as_triple(value) for value in values)


def _as_id(value: object) -> str | None:
    return None if value is None else as_label(value).strip()


@frozen
class Problem:
    """Something that went wrong in extraction.

    Attributes:
        kind: A short name to count by. `"failed"` means that a request got no answer.
        detail: The text or the error concerned.
    """

    kind: str
    detail: str = ""


@frozen
class Document:
    """A text and its triples.

    Attributes:
        text: The text. It is empty in a file that holds graphs alone.
        triples: Its graph.
        id: What pairs it with its gold. Without ids, documents pair up by position.
        evidence: After extraction, the sentences that support each triple, in the same order.
        malformed: Predicted triples that are not three names, as they were found.
        problems: What went wrong in extraction.
        replies: The model's raw replies.
        extra: Further fields, such as `category`.
    """

    text: str = field(default="", converter=as_text)
    triples: tuple[Triple, ...] = field(default=(), converter=_as_triples)
    id: str | None = field(default=None, converter=_as_id, kw_only=True)
    evidence: tuple[tuple[Evidence, ...], ...] = field(default=(), kw_only=True, repr=False)
    malformed: tuple[Any, ...] = field(default=(), kw_only=True, repr=False)
    problems: tuple[Problem, ...] = field(default=(), kw_only=True)
    replies: tuple[str, ...] = field(default=(), kw_only=True, repr=False)
    extra: Mapping[str, Any] = field(factory=dict, kw_only=True, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.evidence and len(self.evidence) != len(self.triples):
            raise InputError("evidence must have one list for each triple")

    @property
    def failed(self) -> bool:
        """Whether some of the text got no answer from the model."""
        return any(problem.kind == "failed" for problem in self.problems)


def to_graph(documents: Iterable[Document]) -> Graph:
    """Merge documents into one graph that keeps all their evidence.

    Names that differ only in case, spacing, underscores or enclosing quotes are joined under
    their first spelling.
    """
    entities: dict[str, str] = {}
    relations: dict[str, str] = {}
    facts = []
    for document in documents:
        evidence = document.evidence or [()] * len(document.triples)
        for (subject, relation, target), found in zip(document.triples, evidence, strict=True):
            pair = [entities.setdefault(_spelling(name), name) for name in (subject, target)]
            name = relations.setdefault(_spelling(relation), relation)
            facts.append(Fact(name, pair, evidence=found))
    return Graph(facts)


def _spelling(name: str) -> str:
    plain = normalize(re.sub(r"(?<=[^\W_])_(?=[^_])", " ", name).replace("’", "'"))
    return re.sub(r"""^["“'](.+)["”']$""", r"\1", plain)
