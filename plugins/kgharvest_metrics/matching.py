"""Edit distance as a matching problem.

Pairing two nodes or two edges is never dearer than deleting one and inserting the other. So an
edit path is a map from the smaller graph's nodes into the other's, and it saves one edit for each
node that keeps its name, each edge that finds a partner, and each of those that keeps its label.
"""

from collections.abc import Iterable, Mapping

from kgharvest import InputError, Triple

MAX_NODES = 5000
Labels = frozenset[str]


class Network:
    """A multigraph in a fixed order, with parallel edges bundled."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        bundles: dict[tuple[str, str], list[str]] = {}
        for subject, relation, target in sorted(triples):
            bundles.setdefault((subject, target), []).append(relation)
        self.edges = {ends: frozenset(labels) for ends, labels in bundles.items()}
        self.nodes = list(dict.fromkeys(node for ends in bundles for node in ends))
        self.size = sum(map(len, self.edges.values()))
        if len(self.nodes) > MAX_NODES:
            raise InputError(
                f"a graph has {len(self.nodes)} entities, and edit distance takes {MAX_NODES}: "
                "split it into documents, or use t_f1 alone"
            )


class Matching:
    """The problem, the best map found so far, and a bound on any map's gain.

    One integer gain ranks maps by edits saved, then by correct triples, then by paired edges.
    """

    def __init__(self, small: Network, large: Network) -> None:
        self.small, self.large = small, large
        self.per_correct = min(small.size, large.size) + 1
        self.per_edit = self.per_correct**2
        self.best: Mapping[str, str] = {}
        self.best_gain = -1
        self.bound = 0

    @property
    def is_solved(self) -> bool:
        """Whether the best map is proved optimal."""
        return self.best_gain >= self.bound

    def edge_gain(self, labels: Labels, others: Labels, same_ends: bool) -> int:
        """Return the gain of pairing two bundles."""
        paired, shared = min(len(labels), len(others)), len(labels & others)
        return self.per_edit * (paired + shared) + self.per_correct * shared * same_ends + paired

    def offer(self, partner: Mapping[str, str]) -> None:
        """Keep a map of all the small graph's nodes if it is the best so far."""
        gain = self.per_edit * sum(node == other for node, other in partner.items())
        for ends, labels in self.small.edges.items():
            image = partner[ends[0]], partner[ends[1]]
            if others := self.large.edges.get(image):
                gain += self.edge_gain(labels, others, ends == image)
        if gain > self.best_gain:
            self.best, self.best_gain = partner, gain

    def edits(self, gain: int) -> int:
        """Return the cost of a path with this gain."""
        return len(self.large.nodes) + self.small.size + self.large.size - gain // self.per_edit
