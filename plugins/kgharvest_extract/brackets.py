"""Reading bracketed values out of text that is nearly JSON, nearly Python, or neither."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from attrs import Factory, define

_MAX_DEPTH = 32
# A quote opens a string only at the start of a field and closes it only at the end of one, so
# apostrophes and unescaped quotes inside a name do no harm.
_STRING = r"""(?P<quote>["'])(?:\\.|[^\n\\]){0,1000}?(?P=quote)(?=\s*+(?:[,|:\])}]|$))"""
_CUT_STRING = r'"(?:\\.|[^\n\\"]){0,1000}+\\?\Z'
_TOKEN = re.compile(rf"[\[({{,|:](?:\s*+(?:{_STRING}|{_CUT_STRING}))?|[\])}}\n]", re.MULTILINE)
_NOT_NAMES = ("null", "None", "true", "True", "false", "False")


class Unclosed(list[Any]):
    """The fields of a group whose closing bracket never came."""


@define
class Group:
    """A bracket, what it holds, and where its own separators are."""

    start: int
    end: int = 0
    is_closed: bool = False
    separators: list[int] = Factory(list)
    children: list["Group"] = Factory(list)


def groups(text: str) -> list[Group]:
    """Return the outermost groups of a text."""
    stack = [Group(0)]
    for token in _TOKEN.finditer(text):
        mark, top = token[0][0], stack[-1]
        if mark in "[({":
            if len(stack) <= _MAX_DEPTH:
                stack.append(Group(token.start(), len(text)))
                top.children.append(stack[-1])
        elif mark in ",|:":
            top.separators.append(token.start())
        elif len(stack) > 1 and mark != "\n":
            top.end, top.is_closed = token.start(), True
            stack.pop()
        elif mark == "\n":
            while len(stack) > 1 and _ends_with_line(stack[-1], text, token.start()):
                stack.pop().end = token.start()
    return stack[0].children


def _ends_with_line(group: Group, text: str, place: int) -> bool:
    """A tuple that has begun on a line is not continued on the next, unless after a comma."""
    last = text[max(group.start, place - 20) : place].rstrip()[-1:]
    next_opens = text[place : place + 20].lstrip()[:1] == "("
    is_flat = text[group.start + 1 : group.start + 20].lstrip()[:1] not in "[({"
    return text[group.start] == "(" and is_flat and (next_opens or last not in ",(\"'")


def value(group: Group, text: str) -> Any:
    """Return a group as a list or a dict of strings and further groups."""
    inner = {child.start: child for child in group.children}
    if text[group.start] == "{":
        pairs = (_pair(text, span, inner) for span in _spans(group, _marks(group, text, ",")))
        fields: Any = dict(filter(None, pairs))
        return fields if group.is_closed else Unclosed(fields.values())
    spans = _spans(group, _cuts(group, text))
    fields = [field for start, end in spans for field in _fields(text, start, end, inner)]
    return fields if group.is_closed else Unclosed(fields)


def _marks(group: Group, text: str, mark: str) -> list[int]:
    return [place for place in group.separators if text[place] == mark]


def _cuts(group: Group, text: str) -> list[int]:
    """Split at pipes, or else at commas other than those inside `Austin,_Texas` and `1,000`."""
    return _marks(group, text, "|") or [
        place
        for place in _marks(group, text, ",")
        if not re.fullmatch(r".,_|\d,\d", text[place - 1 : place + 2])
    ]


def _spans(group: Group, cuts: list[int]) -> Iterator[tuple[int, int]]:
    return ((start + 1, end) for start, end in pairwise([group.start, *cuts, group.end]))


def _pair(text: str, span: tuple[int, int], inner: dict[int, Group]) -> tuple[str, Any] | None:
    colon = text.find(":", *span)
    if colon < 0:
        return None
    return str(_scalar(text[span[0] : colon])), next(_fields(text, colon + 1, span[1], inner), None)


def _fields(text: str, start: int, end: int, inner: dict[int, Group]) -> Iterator[Any]:
    """Yield the groups that fill a span, where commas between them were forgotten, or its text."""
    found, place = [], start
    while child := inner.get(end - len(text[place:end].lstrip())):
        found.append(child)
        place = child.end + child.is_closed
    if found and not text[place:end].strip():
        yield from (value(child, text) for child in found)
    elif text[start:end].strip():
        yield _scalar(text[start:end])
    elif text[end : end + 1] in (",", "|"):
        yield ""


def _scalar(field: str) -> str | None:
    field = field.strip()
    if len(field) < 2 or field[0] + field[-1] not in ('""', "''", "“”"):
        return None if field in _NOT_NAMES else field
    if "\\" in field:
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return str(json.loads(field) if field[0] == '"' else ast.literal_eval(field))
    return field[1:-1]
