"""A fact's fields for formats whose cells are flat."""

import json
from collections.abc import Iterator
from typing import Any

from kgharvest import Fact, Graph
from kgharvest.files import graph_records

DETAILS = ("confidence", "score", "evidence", "source", "extra")


def with_details(graph: Graph) -> Iterator[tuple[Fact, dict[str, Any]]]:
    """Yield each fact with those of `DETAILS` that it has: numbers, and JSON text for the rest."""
    for fact, record in zip(graph, graph_records(graph), strict=True):
        details: dict[str, Any] = {"confidence": float(fact.confidence)}
        if fact.score is not None:
            details["score"] = float(fact.score)
        for name in ("evidence", "source"):
            if name in record and name not in fact.extra:
                details[name] = json.dumps(record[name], ensure_ascii=False)
        if fact.extra:
            details["extra"] = json.dumps(fact.extra, ensure_ascii=False)
        yield fact, details
