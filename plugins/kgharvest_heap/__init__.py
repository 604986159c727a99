"""The `heap` searcher."""

from kgharvest import Component, hookimpl


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    summary = "BertNet's search by minimum log-likelihood, best first"
    return [Component("searcher", "heap", "kgharvest_heap.search:HeapSearcher", summary)]
