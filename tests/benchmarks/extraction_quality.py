"""T-F1 of an extractor on a seeded sample of a test set, with seen and unseen categories apart."""

import argparse
import random
import time

from attrs import evolve

import kgharvest as kg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("test")
parser.add_argument("--model", required=True)
parser.add_argument("--examples")
parser.add_argument("--shots", type=int)
parser.add_argument("--sample", type=int, help="default: the whole test set")
parser.add_argument("--metrics", default="t_f1")
arguments = parser.parse_args()

gold = kg.read_corpus(arguments.test)
gold = random.Random(0).sample(gold, arguments.sample or len(gold))
pool = kg.read_corpus(arguments.examples) if arguments.examples else None
seen = {example.extra.get("category") for example in pool or ()}
gold = [evolve(d, extra={"seen": d.extra.get("category") in seen}) for d in gold]

start = time.perf_counter()
predicted = kg.extract(gold, model=arguments.model, examples=pool, shots=arguments.shots)
print(f"{kg.summarize(predicted)}; {time.perf_counter() - start:.0f} s")
for protocol in ("default", "published"):
    report = kg.evaluate(predicted, gold, metrics=arguments.metrics, protocol=protocol)
    print(report, report.table("seen"), sep="\n", end="\n\n", flush=True)
