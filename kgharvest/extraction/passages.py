"""Splitting a text into sentences, and those into passages that a model reads at once."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_BREAK = re.compile(
    r"""
    (?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s)         # Western stops
    | [。！？।؟]++[”’」』）]*+                      # stops that need no space
    | \n(?=[ \t\r]*+(?:\n|[-*+>|\#]|\d+[.)]\s))  # a blank line, a list item or a heading
    | ^\#.*+                                     # the end of a heading
    """,
    re.VERBOSE | re.MULTILINE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Fig|vs|e\.g|i\.e)|\n\d+|^\d+)\.\Z"
)
_NEXT_CHARACTER = re.compile(r"\s*+(.?)")


def sentences(text: str) -> Iterator[Span]:
    """Yield where each sentence starts and ends. Together they hold all but the white space."""
    start = 0
    for match in _BREAK.finditer(text):
        end = match.end()
        if match[0][0] in ".…":
            following = _NEXT_CHARACTER.match(text, end, end + 20)
            runs_on = following is not None and following[1].islower()
            if runs_on or _ABBREVIATION.search(text, max(0, end - 6), end):
                continue
        yield from _trimmed(text, start, end)
        start = end
    yield from _trimmed(text, start, len(text))


def passages(text: str, limit: int) -> Iterator[list[Span]]:
    """Yield runs of sentences of at most `limit` characters.

    Each starts with as much of the one before as fills a third of it, or at least its last
    sentence if that fits, so that pronouns have something to refer to.
    """
    run: list[Span] = []
    for span in (part for sentence in sentences(text) for part in _parts(text, sentence, limit)):
        if run and span[1] - run[0][0] > limit:
            yield run
            overlap = [earlier for earlier in run if run[-1][1] - earlier[0] <= limit // 3]
            run = [earlier for earlier in overlap or run[-1:] if span[1] - earlier[0] <= limit]
        run.append(span)
    if run:
        yield run


def _parts(text: str, sentence: Span, limit: int) -> Iterator[Span]:
    """Cut a sentence that is too long for one passage, at spaces where it has any."""
    start, end = sentence
    if end - start > limit:
        size = max(1, limit // 3)
        while end - start > size:
            space = max(text.rfind(gap, start + 1, start + size) for gap in " \n")
            cut = space if space > 0 else start + size
            yield from _trimmed(text, start, cut)
            start = cut
    yield from _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    part = text[start:end]
    if content := part.strip():
        start += len(part) - len(part.lstrip())
        yield start, start + len(content)
