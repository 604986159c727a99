"""Figures laid out for a terminal or a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

from attrs import frozen

if TYPE_CHECKING:
    from kgharvest.evaluation.report import Report


@frozen(repr=False)
class Table:
    """Rows of text under a header, with notes below."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        rows = [self.header, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = (
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
        )
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        body = "".join(row(cells, "td") for cells in self.rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<table><thead>{row(self.header, 'th')}</thead><tbody>{body}</tbody></table>{notes}"


def compare(reports: Mapping[str, "Report"]) -> Table:
    """Lay out named systems side by side, each score with its 95% interval."""
    figures = {key: figure for r in reports.values() for key, figure in r.figures.items()}
    rows = []
    for key, figure in figures.items():
        cells = [
            "{} [{}, {}]".format(*map(figure.show, (report[key], *report.intervals[key])))
            if key in report.figures
            else "-"
            for report in reports.values()
        ]
        rows.append([f"{key} {'↑' if figure.higher_is_better else '↓'}", *cells])
    notes = [
        f"{name}: {note}" if len(reports) > 1 else note
        for name, report in reports.items()
        for note in (f"{len(report.gold)} documents, {report.protocol} protocol", *report.notes)
    ]
    return Table(["metric", *reports], rows, notes)
