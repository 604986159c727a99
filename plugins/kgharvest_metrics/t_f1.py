"""Triple F1."""

from kgharvest import Scores, Trial


class TripleF1:
    """Micro F1 over triples, with precision and recall."""

    bounds = (0.0, 1.0)
    higher_is_better = True

    def measure(self, trial: Trial) -> dict[str, Scores]:
        """Weigh each document by its triples, which makes the mean the micro average."""
        graphs = [(set(predicted), set(gold)) for predicted, gold in trial.pairs]
        denominators: dict[str, list[float]] = {
            "t_f1": [(len(predicted) + len(gold)) / 2 for predicted, gold in graphs],
            "precision": [len(predicted) for predicted, _ in graphs],
            "recall": [len(gold) for _, gold in graphs],
        }
        return {
            key: Scores(
                [
                    len(p & g) / n if n else float(p == g)
                    for (p, g), n in zip(graphs, sizes, strict=True)
                ],
                weights=sizes,
            )
            for key, sizes in denominators.items()
        }
