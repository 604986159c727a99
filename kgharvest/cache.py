"""The disk cache, which lets a killed or repeated run skip what is already done."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from kgharvest.files.text import atomic


class CacheEntry:
    """One JSON value in its own file, so that runs can share a cache without locks."""

    def __init__(self, shelf: str, key: object) -> None:
        root = Path(os.environ.get("KGHARVEST_CACHE") or user_cache_path("kgharvest"))
        digest = _digest(json.dumps(key, sort_keys=True))
        self._path = root.expanduser() / shelf / digest[:2] / digest[2:]

    def read(self) -> Any:
        """Return the value, or None if it is absent or damaged."""
        try:
            checksum, _, body = self._path.read_text("ascii").partition("\n")
        except (OSError, UnicodeDecodeError):
            return None
        return json.loads(body) if checksum == _digest(body) else None

    def write(self, value: object) -> None:
        """Store the value, whole or not at all."""
        body = json.dumps(value)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic(self._path) as draft:
            draft.write_text(f"{_digest(body)}\n{body}", "ascii")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
