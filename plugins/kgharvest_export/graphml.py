"""GraphML."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from kgharvest import Graph
from kgharvest_export.details import with_details

# What XML cannot hold or would change, and any text that looks like our escape.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Z]{4})")


class GraphMLWriter:
    """Writes a pair as an edge, and a longer fact as a node that points to its entities."""

    def write(self, graph: Graph, path: Path) -> None:
        """Write the file. A control character becomes `_x0001_`, as in Office files."""
        network: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        network.add_nodes_from((name, {"label": name}) for name in map(_escape, graph.entities))
        for index, (fact, details) in enumerate(with_details(graph)):
            data = {name: _escape(value) for name, value in details.items()}
            data["label"] = data["relation"] = _escape(fact.relation)
            ends = list(map(_escape, fact.entities))
            if len(ends) == 2:
                network.add_edge(ends[0], ends[1], f"e{index}", **data)
                continue
            network.add_node(hub := f"_xFACT_{index}", **data)
            for position, end in enumerate(ends):
                network.add_edge(hub, end, f"e{index}.{position}", position=position)
        with path.open("wb") as file:
            nx.write_graphml_xml(network, file)


def _escape(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return _UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
