"""Teach a small model your conventions, and see what it learned."""

from pathlib import Path

import kgharvest as kg
from kgharvest_finetune import finetune

data = Path(__file__).parent / "data"
base = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
finetune(data / "train.jsonl", "my-extractor", model=base, shots=0)

reports = {}
for model in (base, "hf:my-extractor"):
    documents = kg.extract(data / "test.jsonl", model=model, shots=0)
    reports[model] = kg.evaluate(documents, data / "test.jsonl", metrics=["t_f1", "ged"])
print(kg.compare(reports))
