"""Facts, and graphs made of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, overload

from attrs import evolve, field, frozen

from kgharvest.errors import InputError
from kgharvest.relation import Entities

if TYPE_CHECKING:
    import networkx as nx

StrPath = str | PathLike[str]
_FACTS_SHOWN = 10


@frozen
class Evidence:
    """The sentence that an extracted fact rests on.

    Attributes:
        document: The id of the document.
        start: Where the sentence starts in the document's text, in Unicode code points.
        end: Where it ends, so that `text[start:end] == sentence`.
        sentence: The sentence itself.
        grounded: Whether the subject and the object were both found in the text.
    """

    document: str
    start: int
    end: int
    sentence: str
    grounded: bool


@frozen
class Fact:
    """A relation that holds between two or more entities.

    Facts are equal when their relation and entities are, however they were scored.

    Attributes:
        relation: The relation's name.
        entities: The entities, in slot order.
        confidence: For a harvest, `exp(score - the best score)`: a relative measure, not the
            chance of being true.
        score: The harvest's log-scale score.
        evidence: The sentences that an extracted fact came from.
        extra: Further keys of the fact's line in a file.
    """

    relation: str
    entities: Entities = field(converter=tuple[str, ...])
    confidence: float = field(default=1.0, eq=False)
    score: float | None = field(default=None, eq=False)
    evidence: tuple[Evidence, ...] = field(default=(), eq=False, repr=False)
    extra: Mapping[str, Any] = field(factory=dict, eq=False, repr=False)

    def __str__(self) -> str:
        return f"{self.confidence:.3f}  {self.relation}({', '.join(self.entities)})"


def _best_first(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    kept: dict[Fact, Fact] = {}
    evidence: dict[Fact, list[Evidence]] = {}
    for fact in sorted(facts, key=lambda fact: -fact.confidence):
        best = kept.setdefault(fact, fact)
        if best is not fact and fact.evidence:
            evidence.setdefault(best, list(best.evidence)).extend(fact.evidence)
    for fact, found in evidence.items():
        kept[fact] = evolve(fact, evidence=tuple(dict.fromkeys(found)))
    return tuple(kept.values())


@frozen(repr=False)
class Graph(Sequence[Fact]):
    """An immutable set of facts, best first. A repeated fact keeps its best score and all evidence.

    Attributes:
        facts: The facts.
        sources: For each harvested relation, its models, weighted prompts and settings.
    """

    facts: tuple[Fact, ...] = field(default=(), converter=_best_first)
    sources: Mapping[str, Mapping[str, Any]] = field(factory=dict, eq=False)

    def __len__(self) -> int:
        return len(self.facts)

    def __iter__(self) -> Iterator[Fact]:
        return iter(self.facts)

    @overload
    def __getitem__(self, index: int) -> Fact: ...
    @overload
    def __getitem__(self, index: slice) -> "Graph": ...
    def __getitem__(self, index: int | slice) -> "Fact | Graph":
        if isinstance(index, slice):
            return evolve(self, facts=self.facts[index])
        return self.facts[index]

    def __repr__(self) -> str:
        lines = [f"Graph of {len(self)} facts", *map(str, self.facts[:_FACTS_SHOWN])]
        if len(self) > _FACTS_SHOWN:
            lines.append(f"... {len(self) - _FACTS_SHOWN} more")
        return "\n  ".join(lines)

    @property
    def relations(self) -> tuple[str, ...]:
        """The distinct relation names."""
        return tuple(dict.fromkeys(fact.relation for fact in self))

    @property
    def entities(self) -> Entities:
        """The distinct entities."""
        return tuple(dict.fromkeys(entity for fact in self for entity in fact.entities))

    def filter(self, keep: Callable[[Fact], bool]) -> "Graph":
        """Return the facts for which `keep` is true."""
        return evolve(self, facts=filter(keep, self))

    def remove(self, *facts: Fact) -> "Graph":
        """Return the graph without these facts, which must be in it."""
        unwanted = set(facts)
        for absent in unwanted.difference(self):
            raise InputError(f"the graph has no fact {absent!r}")
        return self.filter(lambda fact: fact not in unwanted)

    def merge(self, *others: "Graph") -> "Graph":
        """Return the facts of all the graphs. The first source recorded for a relation stays."""
        graphs = (self, *others)
        sources = {name: source for graph in graphs[::-1] for name, source in graph.sources.items()}
        return Graph((fact for graph in graphs for fact in graph), sources)

    def to_networkx(self) -> "nx.MultiDiGraph[Any]":
        """Return a multigraph with one edge for each pair, keyed by relation.

        A fact with more entities becomes a node, `(relation, *entities)`, with an edge to each
        entity, keyed by position.
        """
        import networkx as nx

        network: nx.MultiDiGraph[Any] = nx.MultiDiGraph()
        for fact in self:
            data: dict[str, Any] = {"relation": fact.relation, "confidence": fact.confidence}
            if fact.score is not None:
                data["score"] = fact.score
            if fact.evidence:
                data["evidence"] = fact.evidence
            if len(fact.entities) == 2:
                network.add_edge(*fact.entities, key=fact.relation, **data)
                continue
            hub = (fact.relation, *fact.entities)
            network.add_node(hub, **data)
            for position, entity in enumerate(fact.entities):
                network.add_edge(hub, entity, key=position, position=position)
        return network

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write the graph atomically, in the named format or else the one its extension names."""
        from kgharvest.files.graphs import graph_writer

        graph_writer(path, format)(self)

    @staticmethod
    def load(path: StrPath) -> "Graph":
        """Read a graph from JSON Lines, CSV or TSV."""
        from kgharvest.files.graphs import read_graph

        return read_graph(path)
