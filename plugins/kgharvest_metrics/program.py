"""The matching as an integer program on HiGHS, for pairs that branching does not settle."""

from itertools import product

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.sparse import coo_array

from kgharvest_metrics.matching import Matching

MAX_VARIABLES = 1_000_000


def solve_program(matching: Matching, seconds: float) -> None:
    """Improve the matching's map and bound as far as the time allows."""
    small, large = matching.small, matching.large
    node_pairs = len(small.nodes) * len(large.nodes)
    if node_pairs + len(small.edges) * len(large.edges) > MAX_VARIABLES:
        return
    variable = {pair: index for index, pair in enumerate(product(small.nodes, large.nodes))}
    gains = [matching.per_edit * (node == other) for node, other in variable]
    # Each row is a list of variables, of which at most one is chosen.
    uses: dict[object, list[int]] = {}
    needs: dict[tuple[object, int], list[int]] = {}
    for (node, other), index in variable.items():
        uses.setdefault((0, node), []).append(index)
        uses.setdefault((1, other), []).append(index)
    for (ends, labels), (image, others) in product(small.edges.items(), large.edges.items()):
        if (ends[0] == ends[1]) != (image[0] == image[1]):
            continue
        for side in (0, 1):
            pair = variable[ends[side], image[side]]
            needs.setdefault(((0, ends, side), pair), []).append(len(gains))
            needs.setdefault(((1, image, side), pair), []).append(len(gains))
        gains.append(matching.edge_gain(labels, others, ends == image))
    rows = [*uses.values(), *needs.values()]
    cells = [(row, index, 1) for row, indices in enumerate(rows) for index in indices]
    cells += [(row, pair, -1) for row, (_, pair) in enumerate(needs, len(uses))]
    row, column, value = np.array(cells).T
    result = milp(
        -np.array(gains, dtype=float),
        constraints=LinearConstraint(
            coo_array((value, (row, column))), ub=np.arange(len(rows)) < len(uses)
        ),
        integrality=(np.arange(len(gains)) < node_pairs).astype(int),
        bounds=Bounds(0, 1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    if result.x is not None:
        chosen = result.x[:node_pairs].reshape(len(small.nodes), -1)
        _, columns = linear_sum_assignment(chosen, maximize=True)
        matching.offer({n: large.nodes[c] for n, c in zip(small.nodes, columns, strict=True)})
        matching.bound = min(matching.bound, int(0.5 - result.mip_dual_bound))
