"""Texts to extract from: strings, documents, files and folders."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from attrs import evolve

from kgharvest.document import Document
from kgharvest.errors import InputError
from kgharvest.files.corpora import Records, corpus_records, documents_from, rename_id_column
from kgharvest.files.tables import TABLE_SUFFIXES, read_table
from kgharvest.files.text import read_text
from kgharvest.graph import StrPath
from kgharvest.labels import fold

Text = str | PathLike[str] | Document | Mapping[str, Any]
Texts = Text | Iterable[Text]

_PLAIN = (".txt", ".md", ".markdown")
_SUFFIXES = (*_PLAIN, ".jsonl", ".ndjson", ".json", ".xml", *TABLE_SUFFIXES)
_log = logging.getLogger(__name__)


def as_documents(texts: Texts) -> list[Document]:
    """Turn what `extract` was given into documents."""
    items = [texts] if isinstance(texts, str | PathLike | Document | Mapping) else list(texts)
    if paths := [item for item in items if isinstance(item, PathLike)]:
        if len(paths) < len(items):
            raise InputError("give either paths or texts, not both")
        return read_texts(*paths)
    records = (
        (f"text {number}", {"text": item} if isinstance(item, str) else item)
        for number, item in enumerate(items, 1)
    )
    return documents_from(records, predicted=True, needs="text")


def read_texts(*paths: StrPath, text_column: str = "text") -> list[Document]:
    """Read documents from .txt, .md, JSON Lines, JSON, CSV, TSV and WebNLG files, or folders.

    A plain file is one document, whose id is its path. Where there are several files, documents
    with no id get `FILE#NUMBER`, and ids that clash get `FILE#ID`.
    """
    files = dict.fromkeys(file for path in paths for file in _files(Path(path)))
    by_file = {
        file: documents_from(_records(file, text_column), predicted=True, needs="text")
        for file in files
    }
    uses = Counter(document.id for documents in by_file.values() for document in documents)
    return [
        evolve(document, id=f"{file.as_posix()}#{document.id or number}")
        if len(files) > 1 and (document.id is None or uses[document.id] > 1)
        else document
        for file, documents in by_file.items()
        for number, document in enumerate(documents, 1)
    ]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]
    known = [file for file in visible if file.suffix.lower() in _SUFFIXES]
    if not known:
        raise InputError(f"{path} holds no {', '.join(_SUFFIXES)} file")
    if skipped := sorted(set(visible) - set(known)):
        _log.warning("skipped %d files of other types, such as %s", len(skipped), skipped[0])
    return known


def _records(path: Path, column: str) -> Records:
    suffix = path.suffix.lower()
    if suffix in _PLAIN:
        yield str(path), {"id": path.as_posix(), "text": read_text(path)}
    elif suffix in TABLE_SUFFIXES:
        yield from _rows(path, fold(column))
    elif suffix in _SUFFIXES:
        for place, record in corpus_records(path):
            if column != "text" and isinstance(record, dict):
                if column not in record:
                    raise InputError(f"{place}: the document has no {column!r}")
                record["text"] = record.pop(column)
            yield place, record
    else:
        raise InputError(f"cannot read {path}: expected a folder or {', '.join(_SUFFIXES)}")


def _rows(path: Path, column: str) -> Iterator[tuple[str, dict[str, str]]]:
    expected = f"a column named {column!r} (--text-column names another)"
    for line, row in read_table(path, lambda names: column in names, expected):
        row["text"] = row.pop(column)
        row.pop("triples", None)
        rename_id_column(row)
        yield f"{path}:{line}", row
