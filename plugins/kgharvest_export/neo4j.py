"""Files for `neo4j-admin database import`. They are not for spreadsheets, and escape no formula."""

import csv
from pathlib import Path

from kgharvest import Graph
from kgharvest_export.details import DETAILS, with_details

_DETAIL_COLUMNS = [
    f"{name}:double" if name in ("confidence", "score") else name for name in DETAILS
]


class Neo4jWriter:
    """Writes a pair as a relationship, and a longer fact as a node that points to its entities."""

    def write(self, graph: Graph, path: Path) -> None:
        """Create a folder with `nodes.csv` and `relationships.csv`."""
        ids = {name: f"e{index}" for index, name in enumerate(graph.entities)}
        nothing = [None] * len(DETAILS)
        path.mkdir()
        with (
            (path / "nodes.csv").open("w", encoding="utf-8", newline="") as node_file,
            (path / "relationships.csv").open("w", encoding="utf-8", newline="") as edge_file,
        ):
            nodes, edges = csv.writer(node_file), csv.writer(edge_file)
            nodes.writerow([":ID", ":LABEL", "name", *_DETAIL_COLUMNS])
            edges.writerow([":START_ID", ":END_ID", ":TYPE", "position:int", *_DETAIL_COLUMNS])
            nodes.writerows([ids[name], "Entity", name, *nothing] for name in ids)
            for index, (fact, details) in enumerate(with_details(graph)):
                ends, cells = [ids[name] for name in fact.entities], map(details.get, DETAILS)
                if len(ends) == 2:
                    edges.writerow([*ends, fact.relation, None, *cells])
                    continue
                nodes.writerow([f"f{index}", "Fact", fact.relation, *cells])
                edges.writerows(
                    [f"f{index}", end, "ENTITY", at, *nothing] for at, end in enumerate(ends)
                )
