"""`kgharvest harvest`."""

import csv
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kgharvest.cli import options
from kgharvest.errors import InputError
from kgharvest.files.graphs import graph_records, graph_writer
from kgharvest.files.relations import read_relations
from kgharvest.files.text import json_lines, read_text
from kgharvest.harvesting.harvester import Harvester
from kgharvest.registry import load
from kgharvest.relation import Relation


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("prompt", nargs="?", help="a sentence with slots: '{city} is the capital of {country}.'")
    add("--seed", action="append", default=[], help="a true tuple, as a CSV row: Paris,France")
    add("--relations", metavar="FILE", help="a relation file or a built-in set: conceptnet, novel")
    add("--only", action="append", default=[], metavar="NAME", help="harvest this relation of it")
    add("--given", action="append", default=[], metavar="SLOT=ENTITY", help="ask about one entity")
    add("--given-file", action="append", default=[], metavar="SLOT=FILE", help="or one a line")
    add("--top", type=int, metavar="N", help="facts a relation (100), or a given entity (5)")
    add("--threshold", help="a further cut: 50%% or base-K")
    add("--scorer", default="roberta", metavar="SPEC", help="roberta, bert or mlm:MODEL")
    add("--paraphraser", default="local", metavar="SPEC", help="local, gpt:MODEL or none")
    add("--searcher", metavar="SPEC", help="heap")
    add("--method", help="mutual (the default), or bertnet for the paper's")
    add("--max-entity-tokens", type=int, metavar="N", help="default: 2")
    add("-o", "--output", metavar="FILE", help="in the format that its extension names")
    options.add_model_options(parser)


def run(arguments: Namespace) -> None:
    """Harvest, and save or print the graph."""
    relations, given = _relations(arguments), _given(arguments)
    options.protect_inputs(arguments.output, arguments.relations)
    save = graph_writer(arguments.output) if arguments.output else None
    server = options.chosen(arguments, "base_url", "api_key_env")
    placement = options.chosen(arguments, "device", "precision")
    paraphraser = None
    if arguments.paraphraser != "none":
        here = placement if arguments.paraphraser.partition(":")[0] == "local" else {}
        paraphraser = load("paraphraser", arguments.paraphraser, **server, **here)
    harvester = Harvester(
        scorer=load("scorer", arguments.scorer, **placement),
        paraphraser=paraphraser,
        **options.chosen(arguments, "searcher", "method", "max_entity_tokens"),
    )
    with options.executor(arguments) as executor:
        limits = options.chosen(arguments, "top", "threshold")
        graph = harvester.harvest(relations, given=given, executor=executor, **limits)
    if save:
        save(graph)
        print(f"saved {len(graph)} facts to {arguments.output}", file=sys.stderr)
    elif sys.stdout.isatty():
        print(*graph, sep="\n")
    else:
        sys.stdout.writelines(json_lines(graph_records(graph)))


def _relations(arguments: Namespace) -> list[Relation]:
    if arguments.prompt is not None and not (arguments.relations or arguments.only):
        seeds = [
            next(csv.reader([" ".join(seed.splitlines())], skipinitialspace=True))
            for seed in arguments.seed
        ]
        return [Relation(arguments.prompt, seeds)]
    if not arguments.relations or arguments.prompt is not None or arguments.seed:
        raise InputError("give either a PROMPT with --seed, or --relations with any --only")
    relations = read_relations(arguments.relations)
    for name in arguments.only:
        if name not in relations:
            raise InputError(
                f"{arguments.relations} has no {name!r}: it has {', '.join(relations)}"
            )
    return [relations[name] for name in arguments.only or relations]


def _given(arguments: Namespace) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    for slot, entity in map(_assignment, arguments.given):
        given.setdefault(slot, []).append(entity)
    for slot, path in map(_assignment, arguments.given_file):
        given.setdefault(slot, []).extend(filter(str.strip, read_text(Path(path)).splitlines()))
    return given


def _assignment(text: str) -> tuple[str, str]:
    slot, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"expected SLOT=VALUE, not {text!r}")
    return slot.strip(), value
