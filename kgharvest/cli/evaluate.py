"""`kgharvest evaluate`."""

import sys
from argparse import ArgumentParser, Namespace

from kgharvest.cli import options
from kgharvest.evaluation.evaluate import DEFAULT_METRICS, PROTOCOLS, evaluate
from kgharvest.evaluation.table import compare
from kgharvest.files.reports import report_json, report_writer
from kgharvest.registry import load

_ENCODER_OPTIONS = ["model", "layer", "device", "precision"]
_METRIC_OPTIONS = {"g_bs": _ENCODER_OPTIONS, "gm_gbs": [*_ENCODER_OPTIONS, "threshold"]}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("--gold", required=True, metavar="FILE")
    add("--pred", required=True, action="extend", nargs="+", metavar="FILE", help="one a system")
    add("--metrics", default=",".join(DEFAULT_METRICS), help="default: %(default)s")
    add("--protocol", choices=PROTOCOLS, default="default", help="published: as in the papers")
    add("--by", action="append", default=[], metavar="FIELD", help="size, relation or any field")
    add("--json", action="store_true", help="print the whole report as JSON")
    add("-o", "--output", metavar="FILE", help="also save it as .json, .csv or .html")
    add("--model", help="the model of g_bs and gm_gbs (default: roberta-large)")
    add("--layer", type=int, help="its layer (default: bert-score's choice)")
    add("--threshold", type=float, help="the G-BS that gm_gbs counts as a match (default: 0.95)")
    options.add_device_options(parser)


def run(arguments: Namespace) -> None:
    """Score each system, and print the reports."""
    options.protect_inputs(arguments.output, arguments.gold, *arguments.pred)
    save = report_writer(arguments.output, arguments.by) if arguments.output else None
    metrics = []
    for spec in map(str.strip, arguments.metrics.split(",")):
        names = _METRIC_OPTIONS.get(spec.partition(":")[0], ())
        metrics.append(load("metric", spec, **options.chosen(arguments, *names)))
    reports = {
        path: evaluate(path, arguments.gold, metrics=metrics, protocol=arguments.protocol)
        for path in arguments.pred
    }
    if arguments.json:
        sys.stdout.write(report_json(reports, arguments.by))
    else:
        print(compare(reports))
        for by in arguments.by:
            for path, report in reports.items():
                print(f"\n{path}\n{report.table(by)}")
    if save:
        save(reports)
