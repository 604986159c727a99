"""A metric is one small class. Intervals, breakdowns and reports come with it."""

import kgharvest as kg


class EntityRecall:
    """The share of gold entities that the prediction mentions at all."""

    bounds = (0, 1)
    higher_is_better = True

    def measure(self, trial: kg.Trial) -> dict[str, kg.Scores]:
        """Return one value for each document."""
        values = []
        for pair in trial.pairs:
            found, wanted = ({name for s, _, o in side for name in (s, o)} for side in pair)
            values.append(len(found & wanted) / len(wanted) if wanted else 1)
        return {"entity_recall": kg.Scores(values)}


gold = [[("Lima", "capital of", "Peru")], [("Nile", "flows through", "Egypt")]]
predicted = [[("Peru", "capital", "Lima")], [("Nile", "flows through", "Sudan")]]
print(kg.evaluate(predicted, gold, metrics=["t_f1", EntityRecall()]))
