"""Schemas: the relations that an extraction may use."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from kgharvest.errors import InputError, located
from kgharvest.files.tables import TABLE_SUFFIXES, read_table
from kgharvest.files.text import parse_json, read_text
from kgharvest.graph import StrPath
from kgharvest.labels import as_label, normalize

Schema = StrPath | Iterable[str] | Mapping[str, str]
_NAME_COLUMNS = ("relation", "name", "predicate")


def relation_key(name: str) -> str:
    """Make `birthPlace`, `birth_place` and `Birth place` equal."""
    return re.sub(r"[\s_-]", "", normalize(name))


def read_schema(source: Schema) -> dict[str, str]:
    """Return each allowed relation with its description, which may be empty.

    A file is JSON (a list of names, or descriptions by name), a table with the columns `relation`
    and `description`, or text with one `name` or `name: description` a line.
    """
    is_file = isinstance(source, str | PathLike)
    entries: Any = _read(Path(source)) if isinstance(source, str | PathLike) else source
    with located(source if is_file else "the schema"):
        if isinstance(entries, str) or not isinstance(entries, Iterable):
            raise InputError("expected a list of relations, or descriptions by relation")
        described = entries.items() if isinstance(entries, Mapping) else ((e, "") for e in entries)
        schema = {
            as_label(name).strip(): as_label(text).strip() if text else ""
            for name, text in described
        }
        if not schema:
            raise InputError("it lists no relations")
    return schema


def _read(path: Path) -> Any:
    if path.suffix.lower() in TABLE_SUFFIXES:
        rows = read_table(
            path, lambda names: any(map(names.__contains__, _NAME_COLUMNS)), "relation"
        )
        return dict(_entry(row) for _, row in rows)
    text = read_text(path)
    if text.lstrip().startswith(("[", "{")):
        entries = parse_json(text, path)
        is_wrapped = isinstance(entries, dict) and isinstance(entries.get("relations"), list | dict)
        entries = entries["relations"] if is_wrapped else entries
        is_rows = isinstance(entries, list) and all(isinstance(row, dict) for row in entries)
        return dict(map(_entry, entries)) if is_rows else entries
    lines = (line.strip().removeprefix("- ") for line in text.splitlines())
    # Only a colon before a space ends the name, so that dbo:birthPlace stays whole.
    parts = (
        re.split(r":(?:\s+|$)|\t", line, maxsplit=1) for line in lines if line and line[0] != "#"
    )
    return {name: "".join(description) for name, *description in parts}


def _entry(row: Mapping[str, Any]) -> tuple[str, Any]:
    return str(next(filter(None, map(row.get, _NAME_COLUMNS)), "")), row.get("description")
