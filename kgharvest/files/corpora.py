"""Corpus files: documents with triples, in the shapes that people keep them in."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from attrs import asdict

from kgharvest.document import Document, Problem, as_triple, to_graph
from kgharvest.errors import InputError, located
from kgharvest.files import text as files
from kgharvest.files.graphs import format_name, graph_writer, read_evidence, read_triple_table
from kgharvest.files.tables import TABLE_SUFFIXES
from kgharvest.files.webnlg import webnlg_records
from kgharvest.graph import StrPath

Corpus = StrPath | Iterable[Document | Mapping[str, Any] | Sequence[Sequence[object]]]
"""A file, or documents: each a `Document`, a line of a corpus file, or a list of triples."""

Records = Iterator[tuple[str, Any]]
ID_COLUMNS = ("id", "document", "document id", "doc", "doc id")
_KEYS = ("id", "text", "triples")
_OUR_LISTS = ("evidence", "malformed", "problems", "replies")


def read_corpus(source: Corpus, *, predicted: bool = False) -> list[Document]:
    """Read documents with their triples.

    Args:
        source: JSON Lines, a JSON array, one list of triples a line, CSV or TSV with one triple
            a row, or WebNLG's XML. Documents that are already in memory are checked alike.
        predicted: Keep malformed triples in `Document.malformed`. Otherwise they are errors.
    """
    if isinstance(source, str | PathLike):
        records = corpus_records(Path(source))
    else:
        records = ((f"document {number}", item) for number, item in enumerate(source, 1))
    return documents_from(records, predicted=predicted, needs="triples")


def documents_from(records: Records, *, predicted: bool, needs: str) -> list[Document]:
    """Build documents from located records, each of which must have the key `needs`."""
    documents = []
    places: dict[str | None, str] = {}
    for place, record in records:
        with located(place):
            document = _document(record, needs)
            if document.malformed and not predicted:
                as_triple(document.malformed[0])
            if document.id in places:
                raise InputError(f"the id {document.id!r} is already used at {places[document.id]}")
        if document.id is not None:
            places[document.id] = place
        documents.append(document)
    return documents


def _document(record: Any, needs: str) -> Document:
    if isinstance(record, Document):
        return record
    if isinstance(record, list | tuple):
        record = {"triples": record}
    if not isinstance(record, Mapping):
        raise InputError(f"expected a document or a list of triples, not {record!r:.80}")
    fields = {k.lower() if str(k).lower() in _KEYS else k: value for k, value in record.items()}
    if fields.get(needs) is None:
        raise InputError(
            f"the document has no {needs!r}: its keys are {', '.join(map(str, fields))}"
        )
    listed = fields.pop("triples", [])
    if not isinstance(listed, list | tuple):
        raise InputError("triples must be a list of [subject, relation, object]")
    lists = {key: fields.pop(key) for key in _OUR_LISTS if _is_ours(key, fields.get(key))}
    triples, malformed = [], list(lists.get("malformed", ()))
    for value in listed:
        try:
            triples.append(as_triple(value))
        except InputError:
            malformed.append(value)
    fields.pop("kgharvest", None)
    return Document(
        fields.pop("text", None) or "",
        triples,
        id=fields.pop("id", None),
        evidence=tuple(map(read_evidence, lists.get("evidence", ()))),
        malformed=tuple(malformed),
        problems=tuple(Problem(**problem) for problem in lists.get("problems", ())),
        replies=tuple(lists.get("replies", ())),
        extra=fields,
    )


def _is_ours(key: str, value: Any) -> bool:
    """Tell a list that `extract` wrote from a user's own field of the same name."""
    if not isinstance(value, list):
        return False
    if key == "evidence":
        return all(isinstance(v, list) and all(isinstance(e, dict) for e in v) for v in value)
    if key == "problems":
        return all(isinstance(v, dict) and v.keys() == {"kind", "detail"} for v in value)
    return key == "malformed" or all(isinstance(reply, str) for reply in value)


def corpus_records(path: Path) -> Records:
    """Yield the place and the raw form of each document in a file."""
    if path.suffix.lower() == ".xml":
        return webnlg_records(path)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return _table_records(path)
    text = files.read_text(path)
    if re.match(r"\s*\{", text):
        return ((f"{path}:{line}", record) for line, record in files.json_objects(text, path))
    # An array opens with a document, a line break, or a list of triples that holds a triple.
    if re.match(r"\s*\[(?:\s*\{|[ \t\r]*\n)", text) or (
        path.suffix.lower() == ".json" and re.match(r"\s*\[\s*\[\s*[\[\]]", text)
    ):
        items = enumerate(files.parse_json(text, path), 1)
        return ((f"{path}: document {number}", item) for number, item in items)
    lines = enumerate(files.split_lines(text.rstrip()) if text.strip() else (), 1)
    return ((f"{path}:{number}", _triple_list(line, path, number)) for number, line in lines)


def _triple_list(line: str, path: Path, number: int) -> Any:
    if not (line := line.strip()):
        return []
    try:
        return files.parse_json(line, path, number)
    except InputError:
        pass
    try:
        tree = ast.parse(line, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, float):
                node.value = files.Decimal(ast.get_source_segment(line, node) or "")
        return ast.literal_eval(tree)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(f"{path}:{number}: not a list of triples in JSON or Python") from None


def _table_records(path: Path) -> Records:
    """Group rows by their id, or else by their text. With neither, the table is one graph."""
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    for line, row in read_triple_table(path):
        triple = [row.pop(name) for name in ("subject", "relation", "object")]
        if (column := rename_id_column(row)) and not row["id"]:
            raise InputError(f"{path}:{line}: the row has no {column}")
        key = row.get("id", row.get("text", ""))
        _, record = found.setdefault(key, (f"{path}:{line}", row | {"triples": []}))
        if "".join(triple).strip():
            record["triples"].append(triple)
            if not all(map(str.strip, triple)):
                found[key] = f"{path}:{line}", record
    return iter(found.values())


def rename_id_column(row: dict[str, str]) -> str | None:
    """Move a row's document id to the key `id`, and return the column that held it, if any."""
    if column := next((name for name in ID_COLUMNS if name in row), None):
        row["id"] = row.pop(column).strip()
    return column


def document_record(document: Document) -> dict[str, Any]:
    """Return a document as a line of a corpus file holds it."""
    optional = {
        "evidence": [[asdict(item) for item in found] for found in document.evidence],
        "malformed": document.malformed,
        "problems": [asdict(problem) for problem in document.problems],
        "replies": document.replies,
    }
    record = {} if document.id is None else {"id": document.id}
    filled = {key: value for key, value in optional.items() if value}
    return {
        **record,
        "text": document.text,
        "triples": document.triples,
        **document.extra,
        **filled,
    }


def save_corpus(documents: Iterable[Document], path: StrPath, format: str | None = None) -> None:
    """Write documents atomically: as a `.jsonl` corpus, or as one graph in another format."""
    corpus_writer(path, format)(documents)


def corpus_writer(path: StrPath, format: str | None = None) -> Callable[[Iterable[Document]], None]:
    """Check the path and the format now, and return a function that saves documents there."""
    if format_name(path, format) == "jsonl":
        return files.saver(Path(path), _write_native)
    save_graph = graph_writer(path, format)
    return lambda documents: save_graph(to_graph(documents))


def _write_native(documents: Iterable[Document], path: Path) -> None:
    files.write_lines(path, files.json_lines(map(document_record, documents)))
