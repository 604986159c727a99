"""Precision of our harvests and of BertNet's published ones, by the same code, without seeds."""

import csv
import sys
from statistics import fmean

from scipy.stats import mannwhitneyu
from timing import data_folder

import kgharvest as kg

data = data_folder()
relations = {
    name: r
    for file in ("conceptnet", "lama")
    for name, r in kg.read_relations(data / f"relations/{file}.json").items()
}
golds = {
    name: kg.Graph.load(data / f"harvest-gold/{name}.tsv") for name in ("capitals", "conceptnet")
}
judged = [relations[name] for gold in golds.values() for name in gold.relations]
seeds = {(r.name, *map(kg.fold, seed)) for r in judged for seed in r.seeds}


def show(name, graph, k=100):
    graph = graph.filter(lambda fact: (fact.relation, *map(kg.fold, fact.entities)) not in seeds)
    precisions = (
        f"{n} {kg.statistics(graph, gold=gold, k=k).precision:.1%}" for n, gold in golds.items()
    )
    multi_word = fmean(" " in "".join(fact.entities) for fact in graph)
    print(
        f"{name}: {', '.join(precisions)}; {len(graph)} facts, {multi_word:.0%} multi-word",
        flush=True,
    )


def precision():
    show("published", kg.Graph.load(data / "bertnet-published/roberta-base.jsonl"))
    graph = kg.harvest(judged)
    for k in (100, 50, 25, 10):
        show(f"the files' prompts, top {k}", graph, k)
    for low, high in ((0.1, 1), (0.02, 0.1), (0, 0.02)):
        show(
            f"confidence {low} to {high}", kg.Graph(f for f in graph if low < f.confidence <= high)
        )
    print(
        {
            name: kg.statistics(
                graph, gold=gold.filter(lambda f, n=name: f.relation == n)
            ).precision
            for gold in golds.values()
            for name in gold.relations
        }
    )


def keyless():
    bare = [kg.Relation(r.sentence, r.seeds, name=r.name) for r in judged]
    show("first prompt and the local paraphraser", kg.harvest(bare))


def checking():
    with (data / "harvest-gold/ckbc-dev1.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for method in ("mutual", "bertnet"):
        scores = {"1": [], "0": []}
        for relation in kg.read_relations(data / "relations/conceptnet.json").values():
            own = [row for row in rows if row["relation"] == relation.name.lower()]
            found = kg.score(relation, [(row["head"], row["tail"]) for row in own], method=method)
            for row, score in zip(own, found, strict=True):
                scores[row["label"]].append(score)
        true, false = scores.values()
        area = mannwhitneyu(true, false).statistic / len(true) / len(false)
        print(f"{method}: AUC {area:.3f} on {len(true) + len(false)} triples", flush=True)


for part in (precision, keyless, checking):
    if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
        part()
