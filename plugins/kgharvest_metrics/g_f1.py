"""Whole-graph match."""

from collections import Counter

from kgharvest import Pair, Scores, Trial, Triple
from kgharvest_metrics.edit_path import edit_path, simple_digraph


class GraphMatch:
    """The share of graphs with exactly the gold triples.

    Under the published protocol it is the share that are isomorphic on edge labels, whatever
    their entities are called.
    """

    bounds = (0.0, 1.0)
    higher_is_better = True

    def measure(self, trial: Trial) -> dict[str, Scores]:
        """Return 1 for each graph that matches and 0 for the others."""
        if not trial.published:
            return {"g_f1": Scores([set(p) == set(g) for p, g in trial.pairs])}
        matches = [_isomorphic(pair) for pair in trial.pairs]
        note = f"g_f1: {matches.count(None)} graphs were too hard to decide, and count as no match"
        return {"g_f1": Scores(list(map(bool, matches)), note=note if None in matches else None)}


def _isomorphic(pair: Pair) -> bool | None:
    predicted, gold = map(simple_digraph, pair)
    if Counter(edge.relation for edge in predicted) != Counter(edge.relation for edge in gold):
        return False
    if set(predicted) == set(gold):
        return True
    # Labels are lower case, so these share no name with gold: each node costs just its renaming.
    path = edit_path([Triple(f"P{s}", r, f"P{o}") for s, r, o in predicted], gold)
    if path.predicted_nodes != path.gold_nodes or path.lower_bound > path.gold_nodes:
        return False
    return path.edits == path.gold_nodes or None
