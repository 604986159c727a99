"""Branch and bound over the hubs of a graph, which settles small pairs in microseconds.

Each edge belongs to its end of higher degree, its hub. Once all hubs have partners the other
nodes are independent, so a linear assignment places them exactly. Until then, crediting each free
hub with the most that its edges could gain makes the same assignment an upper bound.
"""

from collections import Counter, defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from kgharvest import Floats
from kgharvest_metrics.matching import Labels, Matching

_MAX_CELLS = 400_000
"""How many matrix cells to solve before the integer program takes over."""
_TAKEN = -1e18

Spoke = tuple[bool, int, Labels]
"""Whether an edge leaves a node, the node at its other end, and its labels."""


def branch_and_bound(matching: Matching) -> None:
    """Give the matching its first map and bound, and solve it if that is quick."""
    if matching.small.nodes:
        _Tree(matching).solve()
    else:
        matching.offer({})


class _Tree:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        small, large = matching.small, matching.large
        degree = Counter(node for ends in small.edges for node in ends)
        self._rows = sorted(small.nodes, key=degree.__getitem__, reverse=True)
        self._columns = large.nodes
        row_of = {node: row for row, node in enumerate(self._rows)}
        column_of = {node: column for column, node in enumerate(large.nodes)}
        self._twin = [column_of.get(node) for node in self._rows]
        self._owned: list[list[Spoke]] = [[] for _ in self._rows]
        self._spokes: list[list[Spoke]] = [[] for _ in self._columns]
        self._cells = 0

        self._certain = np.zeros((len(self._rows), len(self._columns)))
        self._hoped = np.zeros_like(self._certain)
        for row, column in enumerate(self._twin):
            if column is not None:
                self._certain[row, column] = matching.per_edit
        loops = {}
        for (tail, head), labels in large.edges.items():
            start, end = column_of[tail], column_of[head]
            if start == end:
                loops[start] = labels
            else:
                self._spokes[start].append((True, end, labels))
                self._spokes[end].append((False, start, labels))
        for (tail, head), labels in small.edges.items():
            start, end = row_of[tail], row_of[head]
            if start == end:
                for column, others in loops.items():
                    same = self._twin[start] == column
                    self._certain[start, column] += matching.edge_gain(labels, others, same)
                continue
            hub = min(start, end)
            self._owned[hub].append((start == hub, max(start, end), labels))
            if others := large.edges.get((tail, head), frozenset()):
                self._hoped[hub, self._twin[hub]] += matching.per_correct * len(labels & others)
        self._add_hopes()

    def _add_hopes(self) -> None:
        """Bound a hub's gain at each partner by the directions and labels that both have."""
        per_edit = self._matching.per_edit
        # The k-th edge of a kind can pair only where there is a k-th edge of that kind.
        columns_with = defaultdict(list)
        for column, spokes in enumerate(self._spokes):
            for kind in _kinds(spokes):
                columns_with[kind].append(column)
        for row, spokes in enumerate(self._owned):
            if spokes:
                hopes = [0] * len(self._columns)
                for kind in _kinds(spokes):
                    gain = per_edit + (kind[1] is None)
                    for column in columns_with.get(kind, ()):
                        hopes[column] += gain
                self._hoped[row] += hopes

    def solve(self) -> None:
        self._branch([], 0, self._certain + self._hoped)
        if self._cells <= _MAX_CELLS:
            self._matching.bound = self._matching.best_gain

    def _branch(self, chosen: list[int], gained: float, gains: Floats) -> None:
        """Explore the maps that start with `chosen`. `gains` has a row for each other node."""
        matching, row = self._matching, len(chosen)
        rows, columns = linear_sum_assignment(gains, maximize=True)
        bound = gained + sum(gains[rows, columns].tolist())
        if not chosen:
            matching.bound = int(bound)
        if bound <= matching.best_gain:
            return
        partners = map(self._columns.__getitem__, chosen + columns.tolist())
        matching.offer(dict(zip(self._rows, partners, strict=True)))
        if bound <= matching.best_gain:
            return
        rest, first = gains[1:], gains[0].tolist()
        rest_bound = gained + sum(rest[linear_sum_assignment(rest, maximize=True)].tolist())
        hoped = self._hoped[row].tolist()
        for column in sorted(range(len(first)), key=first.__getitem__, reverse=True):
            if min(bound, rest_bound + first[column]) <= matching.best_gain:
                return
            self._cells += gains.size + 100
            if self._cells > _MAX_CELLS:
                return
            below = rest.copy()
            for leaves, node, labels in self._owned[row]:
                for also_leaves, other, others in self._spokes[column]:
                    if leaves == also_leaves:
                        same = self._twin[row] == column and self._twin[node] == other
                        below[node - row - 1, other] += matching.edge_gain(labels, others, same)
            below[:, column] = _TAKEN
            self._branch([*chosen, column], gained + first[column] - hoped[column], below)


def _kinds(spokes: list[Spoke]) -> list[tuple[bool, str | None, int]]:
    """Number the edges by direction, and again by direction and label."""
    counts: dict[tuple[bool, str | None], int] = {}
    kinds: list[tuple[bool, str | None, int]] = []
    for leaves, _, labels in spokes:
        for label in labels:
            for kind in ((leaves, None), (leaves, label)):
                counts[kind] = rank = counts.get(kind, 0) + 1
                kinds.append((leaves, kind[1], rank))
    return kinds
