"""`kgharvest plugins`."""

from argparse import ArgumentParser, Namespace

from kgharvest.registry import components


def add_arguments(parser: ArgumentParser) -> None:
    """This command has no arguments."""


def run(arguments: Namespace) -> None:
    """Print one line for each component."""
    for component in sorted(components(), key=lambda item: (item.kind, item.name)):
        print(f"{component.kind:<12} {component.name:<14} {component.summary}")
