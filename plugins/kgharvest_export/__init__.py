"""Writers for other tools, a graph viewer, and an evaluation report page."""

from kgharvest import Component, hookimpl
from kgharvest_export.viewer import view

__all__ = ["view"]

_WRITERS = {
    "ttl": ("rdf:TurtleWriter", "RDF as Turtle"),
    "jsonld": ("rdf:JSONLDWriter", "RDF as JSON-LD"),
    "graphml": ("graphml:GraphMLWriter", "GraphML, for Gephi, yEd and networkx"),
    "neo4j": ("neo4j:Neo4jWriter", "a folder for neo4j-admin's import"),
    "csv": ("spreadsheet:csv", "a table to edit and read back"),
    "tsv": ("spreadsheet:tsv", "the same with tabs"),
    "html": ("viewer:ViewerWriter", "a viewer that works offline"),
}


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    return [
        Component("reporter", "html", "kgharvest_export.report:write_report", "an evaluation page"),
        *(
            Component("writer", name, f"kgharvest_export.{target}", summary)
            for name, (target, summary) in _WRITERS.items()
        ),
    ]
