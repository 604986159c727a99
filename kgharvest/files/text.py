"""Text and JSON Lines on disk: read with errors that name the line, written atomically."""

import io
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from kgharvest.errors import InputError

FORMAT = 1
"""The version of the native formats. A file's first line records it."""

MAX_FILE_BYTES = 2**30

Content = TypeVar("Content")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Decimal(float):
    """A number that remembers how it was written, since as a name 1.50 is not 1.5."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise json.JSONDecodeError(f"an object has the key {key!r} twice", "", 0)
    return record


_decode = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_without_repeats).decode


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text, without any byte-order mark, its line ends as they are."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of 1 GiB: split it")
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text: save the file as UTF-8") from None


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    """Parse JSON that starts at this line of this file."""
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{line + error.lineno - 1}: bad JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}:{line}: JSON that nests too deep or has a huge number") from None


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR. `str.splitlines` would also split inside JSON strings."""
    return io.StringIO(text, newline=None).read().split("\n")


def json_objects(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the number and the object of each line that is not blank."""
    for number, line in enumerate(split_lines(text), 1):
        if not line.strip():
            continue
        record = parse_json(line, path, number)
        if not isinstance(record, dict):
            raise InputError(f"{path}:{number}: expected a JSON object on each line")
        if (version := record.pop("kgharvest", FORMAT)) != FORMAT:
            raise InputError(f"{path} has format {version}: upgrade kgharvest to read it")
        yield number, record


def json_lines(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Yield the lines of a native file."""
    for index, record in enumerate(records):
        yield _encode(record if index else {**record, "kgharvest": FORMAT}) + "\n"


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write a UTF-8 file. A lone surrogate, which JSON input can hold, is written as its escape."""
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(lines)


def saver(path: Path, write: Callable[[Content, Path], None]) -> Callable[[Content], None]:
    """Return a function that writes atomically. It fails now, not after a long run, if it must."""
    _require_folder(path)

    def save(content: Content) -> None:
        with atomic(path) as draft:
            write(content, draft)

    return save


def _require_folder(path: Path) -> None:
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: {path.parent} is not a writable folder")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a path to write a file or a flat folder at, and move it to `path` once it is whole."""
    _require_folder(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A pipe or a device must not be replaced.
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".kgharvest-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        if draft.is_dir() and path.is_dir():
            for file in draft.iterdir():
                file.replace(path / file.name)
            return
        if path.is_file() and draft.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
