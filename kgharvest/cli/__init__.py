"""The `kgharvest` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from kgharvest.errors import InputError, KGHarvestError
from kgharvest.registry import Component, components
from kgharvest.version import __version__

_BUILT_IN = {
    "harvest": "get ranked facts for a relation out of a language model",
    "extract": "get triples, with their evidence, out of texts",
    "evaluate": "score predicted graphs against gold ones",
    "convert": "write a graph or a corpus in another format",
    "plugins": "list the installed components",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    logging.basicConfig(format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        status = int(vars(arguments).pop("run")(arguments) or 0)
        sys.stdout.flush()
    except BrokenPipeError:  # As in `kgharvest ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (KGHarvestError, OSError) as error:
        print(f"kgharvest: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("kgharvest: interrupted; the same command resumes", file=sys.stderr)
        return 130
    return status


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Return the arguments, with the command's function as `run`."""
    parser = _Parser(prog="kgharvest", description="Get knowledge graphs out of language models.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {command.name: command for command in components("command")} | {
        name: Component("command", name, f"kgharvest.cli.{name}", summary)
        for name, summary in _BUILT_IN.items()
    }
    for name, command in sorted(commands.items()):
        subparser = subparsers.add_parser(name, help=command.summary, description=command.summary)
        if name in argv[:1]:  # Only the command that runs is imported.
            module = command.resolve()
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser.parse_args(argv)
