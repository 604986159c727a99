"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from kgharvest.errors import InputError
from kgharvest.registry import load


def add_device_options(parser: ArgumentParser) -> None:
    """Add the options for a model on this machine."""
    group = parser.add_argument_group("local models")
    group.add_argument("--device", help="cpu, cuda, cuda:N or mps (default: the best here)")
    group.add_argument("--precision", help="fp32, bf16 or fp16 (default: the fastest sound one)")


def add_model_options(parser: ArgumentParser) -> None:
    """Add the options that say where models run: here, on a server or on a cluster."""
    add_device_options(parser)
    group = parser.add_argument_group("other machines")
    group.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    group.add_argument("--api-key-env", metavar="NAME", help="the variable that holds its key")
    group.add_argument("--ray", metavar="ADDRESS", help="a Ray cluster; 'local' starts one")


def chosen(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that the user set, so that the library's defaults hold."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def executor(arguments: Namespace) -> AbstractContextManager[Executor | None]:
    """Return the executor that `--ray` asks for."""
    return load("executor", f"ray:{arguments.ray}") if arguments.ray else nullcontext()


def protect_inputs(output: str | None, *inputs: str | None) -> None:
    """Refuse to save a result over a file that it was made from."""
    if output and Path(output).resolve() in {Path(path).resolve() for path in inputs if path}:
        raise InputError(f"{output} is also an input: choose another output")
