"""Extract with a few examples, score against gold, and look at both results in a browser."""

from pathlib import Path

import kgharvest as kg

data = Path(__file__).parent / "data"
documents = kg.extract(
    data / "test.jsonl",
    model="hf:HuggingFaceTB/SmolLM2-360M-Instruct",
    examples=data / "train.jsonl",
)
report = kg.evaluate(documents, data / "test.jsonl", metrics=["t_f1", "ged", "hallucination"])
print(report)
report.save("report.html")
kg.to_graph(documents).save("graph.html")
