"""From a model's reply to triples. Whatever is left out is named as a problem."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kgharvest import Extraction, Problem, Reply, Triple
from kgharvest_extract import brackets

_ROLES = (
    ("subject", "head", "source", "s", "entity1", "from"),
    ("relation", "predicate", "relationship", "property", "p", "r", "type", "label"),
    ("object", "tail", "target", "o", "entity2", "to", "value"),
)
_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]")
_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]")
_END_OF_TURN = re.compile(r"</s>|<\|(?:im_end|endoftext|eot_id|end)\|>")
_NEXT_EXAMPLE = re.compile(
    r"^[\s#*]*+(?:input|text|sentence|passage|user|example|q)[ #\d*]*+:|another example|\[INST\]",
    re.IGNORECASE | re.MULTILINE,
)
_LIST_MARK = r"[ \t]*+(?:(?:[-*•]|(?:triple )?\d+[.):])[ \t]++)?+"
_BARE_ROW = re.compile(
    rf"^{_LIST_MARK}\|?+([^\[({{\n|][^\[\n|]*+\|.*)", re.MULTILINE | re.IGNORECASE
)
_BEFORE_TUPLE = re.compile(rf"(?:(?:^|\n){_LIST_MARK}|[:)\]][ ,;]*+)\Z", re.IGNORECASE)


def parse_reply(reply: Reply) -> Extraction:
    """Return the distinct, whole triples of a reply."""
    if reply.error is not None:
        return Extraction((), [Problem("failed", reply.error)], reply)
    is_cut = reply.finish_reason == "length"
    found = list(_read(reply.text, is_cut))
    triples = [item for item in found if isinstance(item, Triple)]
    problems = [item for item in found if isinstance(item, Problem)]
    if is_cut and not any(problem.kind == "cut_off" for problem in problems):
        problems.append(Problem("cut_off", "the reply reached its length limit"))
    if repeats := len(triples) - len(set(triples)):
        problems.append(Problem("repeated", f"{repeats} triples"))
    return Extraction(list(dict.fromkeys(triples)), problems, reply)


def _read(text: str, is_cut: bool) -> Iterator[Triple | Problem]:
    try:
        strict = json.loads(text, parse_float=str, parse_int=str)
        if isinstance(strict, list | dict):
            yield from list(_collect(strict))
            return
    except (ValueError, RecursionError):
        pass
    text = _REASONING_START.split(_REASONING_END.split(text)[-1])[0]
    text, *after = _END_OF_TURN.split(text, maxsplit=1)
    text = _BARE_ROW.sub(lambda row: _as_tuple(row, is_cut and not after), text)
    answered_at = None
    for group in brackets.groups(text):
        if answered_at is not None and _NEXT_EXAMPLE.search(text[answered_at : group.start]):
            after = [text[answered_at:]]
            break
        if _is_data(group, text):
            items = list(_collect(brackets.value(group, text)))
            yield from items
            if items or not re.search(r"\w", text[group.start : group.end]):
                answered_at = group.end
    if answered_at is None:
        yield Problem("unreadable", text.strip()[:200])
    elif after and after[0].strip():
        yield Problem("ran_on", after[0].strip()[:200])


def _as_tuple(row: re.Match[str], is_cut: bool) -> str:
    """Put brackets around `a | b | c`, unless it is prose that leads up to such a tuple."""
    cells = row[1].rstrip().removesuffix("|")
    first = cells.partition("|")[0]
    if first.count("(") > first.count(")"):
        return row[0]
    if not cells.strip(" -:|"):
        return ""
    return f"({cells}" if is_cut and row.end() == len(row.string) else f"({cells})"


def _is_data(group: brackets.Group, text: str) -> bool:
    """Tell an answer from an aside such as "(people, places, dates)"."""
    content = text[group.start + 1 : group.end].strip()
    if not content:
        return text[group.start] == "["
    if content[0] in "[({\"'" or "|" in content:
        return True
    return bool(_BEFORE_TUPLE.search(text, max(0, group.start - 20), group.start))


def _collect(value: Any) -> Iterator[Triple | Problem]:
    if isinstance(value, dict):
        named = {re.sub(r"[\s_]", "", key.lower()): field for key, field in value.items()}
        fields = [next((named[key] for key in role if key in named), None) for role in _ROLES]
        nested = [field for field in value.values() if isinstance(field, list | dict)]
        if sum(field is not None for field in fields) >= 2 or not nested:
            yield from _triple(fields, value)
        else:
            for field in _answers(value, nested):
                yield from _collect(field)
    elif not isinstance(value, list):
        yield from _triple([value], value)
    elif 2 * sum(isinstance(field, list | dict) for field in value) < len(value):
        yield from _triple(value, value)
    else:
        found = [item for field in value if field != "..." for item in _collect(field)]
        yield from found
        if isinstance(value, brackets.Unclosed) and all(isinstance(i, Triple) for i in found):
            yield Problem("cut_off", "the list is not closed")


def _answers(value: dict[str, Any], nested: list[Any]) -> list[Any]:
    """Choose among an object's lists, where one such as "entities" may happen to have three."""
    wanted = re.compile("triple|relation|edge|fact|graph|answer", re.IGNORECASE)
    return [
        field for key, field in value.items() if wanted.search(key) and field in nested
    ] or nested


def _triple(fields: list[Any], source: Any) -> Iterator[Triple | Problem]:
    names = [field.strip() for field in fields if isinstance(field, str) and field.strip()]
    if isinstance(source, brackets.Unclosed) or len(fields) != 3 or len(names) != 3:
        kind = "cut_off" if isinstance(source, brackets.Unclosed) else "malformed"
        yield Problem(kind, json.dumps(source, ensure_ascii=False)[:200])
    elif not all(name.lower() in role[:2] for name, role in zip(names, _ROLES, strict=True)):
        yield Triple(*names)  # Otherwise it is a header, or the format quoted back.
