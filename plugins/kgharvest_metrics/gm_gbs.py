"""Graph match by BERTScore."""

from attrs import field, frozen

from kgharvest import InputError, Scores, Trial
from kgharvest_metrics.g_bs import GraphBertScore


@frozen
class NearMatch(GraphBertScore):
    """The share of graphs whose G-BS is above `threshold`."""

    threshold: float = field(default=0.95, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.threshold < 1:
            raise InputError(f"the threshold is a fraction, such as 0.95, not {self.threshold}")

    def measure(self, trial: Trial) -> dict[str, Scores]:
        """Return `gm_gbs`."""
        return {"gm_gbs": Scores([score > self.threshold for score in self.by_graph(trial)])}
