"""Graph edit distance."""

import math

from kgharvest import Scores, Trial
from kgharvest_metrics.edit_path import EditPath, edit_paths, inexact_note

_PUBLISHED_CONSTANT = 30


class EditDistance:
    """The edit distance over the size of both graphs, with the plain count of `edits`."""

    bounds = (0.0, 1.0)
    higher_is_better = False

    def measure(self, trial: Trial) -> dict[str, Scores]:
        """Return `ged` and `edits`. A pair over the budget has `edit_bounds` in its details."""
        paths = trial.shared(edit_paths)
        details = [{} if p.is_exact else {"edit_bounds": [p.lower_bound, p.edits]} for p in paths]
        shares = [path.edits / (_size(path, trial.published) or 1) for path in paths]
        return {
            "ged": Scores(shares, details=details, note=inexact_note(paths)),
            "edits": Scores([path.edits for path in paths], bounds=(0, math.inf)),
        }


def _size(path: EditPath, published: bool) -> int:
    matched = len(path.correct) + len(path.substituted)
    gold = path.gold_nodes + matched + len(path.omitted)
    predicted = path.predicted_nodes + matched + len(path.hallucinated)
    return gold + (_PUBLISHED_CONSTANT if published else predicted)
