"""`kgharvest convert`."""

from argparse import ArgumentParser, Namespace

from kgharvest.cli import options
from kgharvest.files.convert import convert


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("source", metavar="IN", help="a graph or a corpus")
    parser.add_argument(
        "target", metavar="OUT", help=".jsonl .csv .tsv .ttl .jsonld .graphml .html"
    )
    parser.add_argument("--format", metavar="NAME", help="in place of the extension, as for neo4j")


def run(arguments: Namespace) -> None:
    """Convert the file."""
    options.protect_inputs(arguments.target, arguments.source)
    convert(arguments.source, arguments.target, arguments.format)
