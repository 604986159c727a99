"""CSV and TSV, read as people save them and written so that spreadsheets show text as text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from kgharvest.errors import InputError
from kgharvest.files.text import MAX_FILE_BYTES, read_text
from kgharvest.labels import fold

TABLE_SUFFIXES = (".csv", ".tsv")
_ROWS_ABOVE_HEADER = 20
_NEEDS_ESCAPE = re.compile(r"'*+(?:[=+\-@\s]|.*\s\Z)", re.DOTALL)


def read_table(
    path: Path, is_header: Callable[[Sequence[str]], bool], expected: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line and its cells by folded column name.

    The header is the first row that `is_header` accepts under any usual separator. Titles above
    it and empty rows are skipped.
    """
    text = read_text(path)
    csv.field_size_limit(MAX_FILE_BYTES)
    for separator in "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|":
        rows = _rows(text, separator, path)
        try:
            top = ([fold(cell) for cell in cells] for _, cells in islice(rows, _ROWS_ABOVE_HEADER))
            header = next(filter(is_header, top), None)
        except InputError:
            continue
        if header:
            break
    else:
        raise InputError(f"{path}: found no header row with {expected}")
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise InputError(f"{path}: the header has two columns with the same name")
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{path}:{line}: more cells than columns: quote any {separator!r}")
        if cells[0].strip().lower() == header[0] and [fold(cell) for cell in cells] == header:
            continue  # Files that were joined repeat their header.
        cells += [""] * (len(header) - len(cells))
        yield line, {name: _unescape(c) for name, c in zip(header, cells, strict=False) if name}


def write_table(path: Path, rows: Iterable[Sequence[object]], separator: str = ",") -> None:
    """Write rows for a spreadsheet.

    Text that would run as a formula, or that has white space at an end, gets a `'` in front.
    """
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        # All text is quoted, or a spreadsheet that splits at `;` would find formulas inside cells.
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_escape, row) for row in rows)


def _rows(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    # Strict, so that a quote left open is an error and does not swallow the rows after it.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip(" \t\r\n`"):  # Neither empty nor the end of a code fence.
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: a quotation mark is out of place ({error})") from None


def _escape(cell: object) -> object:
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=repr)
    return f"'{cell}" if isinstance(cell, str) and _NEEDS_ESCAPE.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _NEEDS_ESCAPE.match(cell) else cell.strip()
