"""Reading and writing files. The names here are public, for plugins that write their own."""

from kgharvest.files.graphs import graph_records
from kgharvest.files.tables import write_table
from kgharvest.files.text import atomic, write_lines

__all__ = ["atomic", "graph_records", "write_lines", "write_table"]
