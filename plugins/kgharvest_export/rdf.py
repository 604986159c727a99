"""RDF. Each fact is a plain triple, and a statement about it that holds its details."""

from decimal import Decimal
from functools import partial
from pathlib import Path
from urllib.parse import quote

import rdflib
from attrs import frozen
from rdflib import RDF, RDFS, Literal, Namespace, URIRef
from rdflib.namespace import NamespaceManager

from kgharvest import Graph
from kgharvest_export.details import with_details

TERMS = Namespace("urn:kgharvest:term:")


class _FixedPrefixes(NamespaceManager):
    """Left to invent prefixes, rdflib cuts IRIs in the middle of a percent escape."""

    def compute_qname(self, uri: str, generate: bool = True) -> tuple[str, URIRef, str]:
        return super().compute_qname(uri, generate=False)


@frozen
class RDFWriter:
    """Writes one of rdflib's formats."""

    syntax: str

    def write(self, graph: Graph, path: Path) -> None:
        """Write the file. A fact with over two entities lists them as `rdf:_1`, `rdf:_2` and on."""
        store = rdflib.Graph(store="SimpleMemory")
        store.namespace_manager = _FixedPrefixes(store, bind_namespaces="core")
        store.bind("kg", TERMS)
        for space, names in (("entity", graph.entities), ("relation", graph.relations)):
            for name in names:
                store.add((_iri(space, name), RDFS.label, Literal(name)))
        for fact, details in with_details(graph):
            statement = _iri("fact", fact.relation, *fact.entities)
            relation = _iri("relation", fact.relation)
            ends = [_iri("entity", name) for name in fact.entities]
            store.add((statement, RDF.predicate, relation))
            if len(ends) == 2:
                store.add((ends[0], relation, ends[1]))
                kind, roles = RDF.Statement, [RDF.subject, RDF.object]
            else:
                kind, roles = TERMS.Fact, [URIRef(f"{RDF}_{n + 1}") for n in range(len(ends))]
            for role, end in zip([RDF.type, *roles], [kind, *ends], strict=True):
                store.add((statement, role, end))
            for name, value in details.items():
                # rdflib rounds a double to seven digits in Turtle, and leaves a decimal whole.
                exact = Decimal(repr(value)) if isinstance(value, float) else value
                store.add((statement, TERMS[name], Literal(exact)))
        with path.open("wb") as file:
            store.serialize(file, self.syntax, encoding="utf-8")


def _iri(kind: str, *names: str) -> URIRef:
    """Percent-encoding can be undone, so no two names share an IRI."""
    return URIRef(":".join(["urn:kgharvest", kind, *(quote(name, safe="") for name in names)]))


turtle = partial(RDFWriter, "turtle")
json_ld = partial(RDFWriter, "json-ld")
