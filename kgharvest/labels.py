"""When two names count as the same."""

import re
import unicodedata

from kgharvest.errors import InputError

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han


def normalize(label: str) -> str:
    """Return the form that metrics compare: NFC, lower case, trimmed, single spaces."""
    return " ".join(unicodedata.normalize("NFC", label).lower().split())


def fold(label: str) -> str:
    """Return `normalize(label)` without Latin accents, and with underscores as spaces."""
    if not label.isascii():
        label = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", label))
    return normalize(label.replace("_", " "))


def fold_plurals(label: str) -> str:
    """Return `fold(label)` with regular English plurals and their singulars made equal."""
    return re.sub(r"(?<=\w\w)(?:ies|ie|y)\b|(?<=\w{3})(?:es|e|(?<!s)s)\b", _ending, fold(label))


def _ending(match: re.Match[str]) -> str:
    return "y" if match[0][0] in "iy" else ""


def as_label(value: object) -> str:
    """Return a name as it is, or a number as its text."""
    if isinstance(value, str) and value.strip():
        return as_text(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise InputError(f"expected a name, not {value!r:.80}")


def as_text(value: object) -> str:
    """Check that a value is text that UTF-8 can hold, which half of an escaped emoji is not."""
    if not isinstance(value, str):
        raise InputError(f"expected text, not {value!r:.80}")
    if not value.isascii() and (half := re.search("[\ud800-\udfff]", value)):
        raise InputError(f"{half[0]!r} in {value!r:.80} is half of a character")
    return value


def words(text: str) -> list[str]:
    """Return a text's folded words. In scripts without spaces, each character is a word."""
    return re.findall(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+", fold(text))
