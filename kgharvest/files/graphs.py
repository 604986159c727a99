"""Graph files: native JSON Lines, tables, and any format that a plugin writes."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict

from kgharvest.errors import InputError, PluginError
from kgharvest.files import text
from kgharvest.files.tables import TABLE_SUFFIXES, read_table
from kgharvest.graph import Evidence, Fact, Graph, StrPath
from kgharvest.labels import as_label
from kgharvest.registry import components, load

_JSON_COLUMNS = ("evidence", "source", "extra")
_OTHER_NAMES = {
    "head": "subject",
    "predicate": "relation",
    "property": "relation",
    "tail": "object",
}


def read_triple_table(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the numbered rows of a table that has a subject, a relation and an object column."""

    def is_header(names: Sequence[str]) -> bool:
        renamed = [_OTHER_NAMES.get(name, name) for name in names]
        return all(renamed.count(name) == 1 for name in ("subject", "relation", "object"))

    for line, row in read_table(path, is_header, "subject, relation and object"):
        yield line, {_OTHER_NAMES.get(name, name): cell for name, cell in row.items()}


def graph_records(graph: Graph) -> Iterator[dict[str, Any]]:
    """Yield each fact as a native line holds it. A relation's first fact carries its source."""
    sources = dict(graph.sources)
    for fact in graph:
        record: dict[str, Any] = {
            "relation": fact.relation,
            "entities": fact.entities,
            "confidence": fact.confidence,
        }
        if fact.score is not None:
            record["score"] = fact.score
        if fact.evidence:
            record["evidence"] = [asdict(evidence) for evidence in fact.evidence]
        if fact.relation in sources:
            record["source"] = sources.pop(fact.relation)
        yield {**record, **fact.extra} if fact.extra else record


def format_name(path: StrPath, format: str | None = None) -> str:
    """Return the format that is named, or else the one that the path's extension names."""
    return (format or Path(path).suffix.removeprefix(".")).lower()


def graph_writer(path: StrPath, format: str | None = None) -> Callable[[Graph], None]:
    """Check the path and the format now, and return a function that saves a graph there."""
    target = Path(path)
    name = format_name(path, format)
    formats = ["jsonl", *(component.name for component in components("writer"))]
    if name not in formats:
        raise PluginError(f"cannot write {target} as {name!r}: choose from {', '.join(formats)}")
    return text.saver(target, _write_native if name == "jsonl" else load("writer", name).write)


def _write_native(graph: Graph, path: Path) -> None:
    text.write_lines(path, text.json_lines(graph_records(graph)))


def read_graph(source: StrPath) -> Graph:
    """Read a graph from JSON Lines, CSV or TSV."""
    path = Path(source)
    records: Iterator[tuple[int, dict[str, Any]]]
    if path.suffix.lower() in TABLE_SUFFIXES:
        rows = read_triple_table(path)
        records = ((line, _record_of_row(row, path, line)) for line, row in rows)
    else:
        records = text.json_objects(text.read_text(path), path)
    return graph_from_records(records, path)


def graph_from_records(records: Iterator[tuple[int, dict[str, Any]]], origin: object) -> Graph:
    """Build a graph from numbered native lines."""
    facts, sources = [], {}
    for line, record in records:
        if isinstance(record.get("source"), dict):
            sources[str(record.get("relation"))] = record.pop("source")
        try:
            facts.append(_fact(record))
        except InputError as error:
            raise InputError(f"{origin}:{line}: {error}") from None
    return Graph(facts, sources)


def _fact(record: dict[str, Any]) -> Fact:
    relation, entities = record.pop("relation", None), record.pop("entities", None)
    if relation is None or not isinstance(entities, list | tuple) or len(entities) < 2:
        raise InputError("a fact needs a relation and a list of two or more entities")
    score = record.pop("score", None)
    return Fact(
        as_label(relation),
        map(as_label, entities),
        _number(record.pop("confidence", 1.0), "confidence"),
        None if score is None else _number(score, "score"),
        read_evidence(record.pop("evidence")) if "evidence" in record else (),
        record,
    )


def read_evidence(items: Any) -> tuple[Evidence, ...]:
    """Build evidence from its JSON form."""
    try:
        return tuple(Evidence(**item) for item in items)
    except TypeError:
        raise InputError("evidence needs document, start, end, sentence and grounded") from None


def _number(value: Any, name: str) -> float:
    try:
        # Spreadsheets in much of the world save 0,83. Neither number here reaches a thousand.
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} must be a number, not {value!r:.80}")
    return number


def _record_of_row(row: dict[str, str], path: Path, line: int) -> dict[str, Any]:
    record: dict[str, Any] = {name: cell for name, cell in row.items() if cell}
    for name in ("subject", "relation", "object"):
        if name not in record:
            raise InputError(f"{path}:{line}: the {name} is empty")
    entities = [record.pop("subject"), record.pop("object")]
    while (further := f"entity {len(entities) + 1}") in record:
        entities.append(record.pop(further))
    if any(re.fullmatch(r"entity \d+", name) for name in record):
        raise InputError(f"{path}:{line}: {further} is empty, and a later entity is not")
    for name in _JSON_COLUMNS:
        if record.get(name, " ")[0] in "[{":
            record[name] = text.parse_json(record[name], path, line)
    if isinstance(record.get("extra"), dict):
        record |= record.pop("extra")
    return record | {"entities": entities}
