"""The cheapest way to edit a predicted graph into its gold graph."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from kgharvest import Trial, Triple
from kgharvest_metrics.branching import branch_and_bound
from kgharvest_metrics.matching import Matching, Network

SECONDS_PER_PAIR = 30.0


@frozen
class EditPath:
    """What happens to each triple on an optimal edit path.

    Attributes:
        edits: The path's cost, with 1 for each node or edge inserted, deleted or relabelled.
        lower_bound: No path costs less.
        is_exact: False if time ran out before the path was proved optimal.
        predicted_nodes: The number of predicted entities.
        gold_nodes: The number of gold entities.
        correct: Triples that are paired with themselves.
        substituted: Other pairs, as (predicted, gold).
        hallucinated: Predicted triples with no partner.
        omitted: Gold triples with no partner.
    """

    edits: int
    lower_bound: int
    is_exact: bool
    predicted_nodes: int
    gold_nodes: int
    correct: list[Triple]
    substituted: list[tuple[Triple, Triple]]
    hallucinated: list[Triple]
    omitted: list[Triple]


def edit_path(
    predicted: Iterable[Triple], gold: Iterable[Triple], seconds: float = SECONDS_PER_PAIR
) -> EditPath:
    """Find the cheapest path; among those, the most correct triples, then the most paired edges."""
    source, target = Network(predicted), Network(gold)
    swapped = len(source.nodes) > len(target.nodes)
    matching = Matching(target, source) if swapped else Matching(source, target)
    branch_and_bound(matching)
    if not matching.is_solved:
        from kgharvest_metrics.program import solve_program

        solve_program(matching, seconds)
    partner = {v: u for u, v in matching.best.items()} if swapped else matching.best

    correct, substituted, hallucinated = [], [], list[Triple]()
    unpaired = dict(target.edges)
    for (tail, head), labels in source.edges.items():
        ends = partner.get(tail), partner.get(head)
        others = unpaired.pop(ends, frozenset())  # type: ignore[arg-type]
        shared = sorted(labels & others)
        mine, theirs = shared + sorted(labels - others), shared + sorted(others - labels)
        for label, other in zip(mine, theirs, strict=False):
            pair = Triple(tail, label, head), Triple(partner[tail], other, partner[head])
            if pair[0] == pair[1]:
                correct.append(pair[0])
            else:
                substituted.append(pair)
        hallucinated += (Triple(tail, label, head) for label in mine[len(theirs) :])
        if len(theirs) > len(mine):
            unpaired[partner[tail], partner[head]] = frozenset(theirs[len(mine) :])
    omitted = [Triple(s, r, o) for (s, o), labels in unpaired.items() for r in sorted(labels)]
    return EditPath(
        matching.edits(matching.best_gain),
        matching.edits(matching.bound),
        matching.is_solved,
        len(source.nodes),
        len(target.nodes),
        correct,
        substituted,
        hallucinated,
        omitted,
    )


def simple_digraph(triples: Iterable[Triple]) -> list[Triple]:
    """Keep the last edge between any two nodes, as the papers' scripts do."""
    return list({(triple.subject, triple.object): triple for triple in triples}.values())


def edit_paths(trial: Trial) -> list[EditPath]:
    """Return each document's path, under the trial's protocol."""
    if trial.published:
        return [edit_path(simple_digraph(p), simple_digraph(g)) for p, g in trial.pairs]
    return [edit_path(*pair) for pair in trial.pairs]


def inexact_note(paths: Sequence[EditPath]) -> str | None:
    """Say so if any path is not proved optimal."""
    if not (count := sum(not path.is_exact for path in paths)):
        return None
    low = sum(path.lower_bound for path in paths) / len(paths)
    high = sum(path.edits for path in paths) / len(paths)
    return (
        f"NOT EXACT: {count} pairs exceeded the edit distance's budget and use the best path "
        f"found; the true mean of edits is between {low:.4f} and {high:.4f}"
    )
