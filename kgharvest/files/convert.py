"""From one file format to another."""

from pathlib import Path

from kgharvest.files.corpora import ID_COLUMNS, corpus_records, corpus_writer, read_corpus
from kgharvest.files.graphs import format_name, graph_writer, read_graph, read_triple_table
from kgharvest.graph import StrPath


def convert(source: StrPath, target: StrPath, format: str | None = None) -> None:
    """Write a graph or a corpus in the named format, or else the one that `target` ends in.

    A corpus stays a corpus as `.jsonl`, and is merged into one graph for every other format.
    """
    if _is_graph(Path(source)):
        graph_writer(target, format)(read_graph(source))
    else:
        corpus_writer(target, format)(read_corpus(source))


def _is_graph(path: Path) -> bool:
    if format_name(path) in ("csv", "tsv"):
        _, first = next(read_triple_table(path), (0, {}))
        return first.keys().isdisjoint([*ID_COLUMNS, "text"]) or "confidence" in first
    _, record = next(corpus_records(path), ("", {}))
    return isinstance(record, dict) and "triples" not in map(str.lower, record)
