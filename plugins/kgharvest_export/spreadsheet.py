"""CSV and TSV, which `Graph.load` reads back."""

from functools import partial
from itertools import chain
from pathlib import Path

from attrs import frozen

from kgharvest import Graph
from kgharvest.files import write_table
from kgharvest_export.details import DETAILS, with_details


@frozen
class TableWriter:
    """Writes one fact a row."""

    separator: str

    def write(self, graph: Graph, path: Path) -> None:
        """Write the table. Entities past the second go in `entity 3` and on."""
        width = max((len(fact.entities) for fact in graph), default=2)
        further = [f"entity {number}" for number in range(3, width + 1)]
        rows = (
            [fact.entities[0], fact.relation, *fact.entities[1:]]
            + [None] * (width - len(fact.entities))
            + [details.get(name) for name in DETAILS]
            for fact, details in with_details(graph)
        )
        header = ["subject", "relation", "object", *further, *DETAILS]
        write_table(path, chain([header], rows), self.separator)


csv = partial(TableWriter, ",")
tsv = partial(TableWriter, "\t")
