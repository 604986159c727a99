"""Report files: JSON, CSV, and any format that a plugin writes."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgharvest.errors import PluginError
from kgharvest.files import text
from kgharvest.files.graphs import format_name
from kgharvest.files.tables import write_table
from kgharvest.graph import StrPath
from kgharvest.registry import components

if TYPE_CHECKING:
    from kgharvest.evaluation.report import Report

Reports = Mapping[str, "Report"]


def report_json(reports: Reports, by: Sequence[str] = ()) -> str:
    """Return one system's report as a JSON object, or several by name under `systems`."""
    systems = {name: report.to_dict(by) for name, report in reports.items()}
    whole = {"systems": systems} if len(systems) > 1 else next(iter(systems.values()))
    return json.dumps(whole, ensure_ascii=False, default=repr) + "\n"


def report_writer(path: StrPath, by: Sequence[str] = ()) -> Callable[[Reports], None]:
    """Check the path and its format now, and return a function that saves reports there."""
    target = Path(path)
    name = format_name(path)
    built_in: dict[str, Any] = {"json": partial(_write_json, by=by), "csv": _write_csv}
    plugins = {component.name: component for component in components("reporter")}
    if name not in built_in and name not in plugins:
        choices = ", ".join([*built_in, *plugins])
        raise PluginError(f"cannot write {target} as {name!r}: choose from {choices}")
    return text.saver(target, built_in.get(name) or plugins[name].resolve())


def _write_json(reports: Reports, path: Path, by: Sequence[str]) -> None:
    text.write_lines(path, [report_json(reports, by)])


def _write_csv(reports: Reports, path: Path) -> None:
    entries = [{"system": name} | e for name, report in reports.items() for e in report.documents]
    header = list(dict.fromkeys(key for entry in entries for key in entry))
    write_table(path, [header, *([entry.get(key) for key in header] for entry in entries)])
