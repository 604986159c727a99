"""Hallucination, omission and substitution, which only make sense side by side."""

from kgharvest import Scores, Trial
from kgharvest_metrics.edit_path import edit_paths, inexact_note

_KINDS = {"hallucination": "hallucinated", "omission": "omitted", "substitution": "substituted"}


class EditRates:
    """The shares of the edit path's edge pairs that lack a side, or that differ.

    Under the published protocol they are the shares of graphs with too many nodes and too few.
    """

    bounds = (0.0, 1.0)
    higher_is_better = False

    def measure(self, trial: Trial) -> dict[str, Scores]:
        """Return all the rates, with each document's triples sorted by their fate."""
        paths = trial.shared(edit_paths)
        fates = [{kind: getattr(p, kind) for kind in ("correct", *_KINDS.values())} for p in paths]
        rates: dict[str, list[float]]
        if trial.published:
            rates = {
                "hallucination": [path.predicted_nodes > path.gold_nodes for path in paths],
                "omission": [path.predicted_nodes < path.gold_nodes for path in paths],
            }
        else:
            rates = {
                key: [len(fate[kind]) / (sum(map(len, fate.values())) or 1) for fate in fates]
                for key, kind in _KINDS.items()
            }
        note = inexact_note(paths)
        return {key: Scores(values, details=fates, note=note) for key, values in rates.items()}
