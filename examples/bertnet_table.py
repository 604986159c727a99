"""BertNet's Table 1 for a set of relations: size, diversity, novelty and precision by threshold."""

import argparse

import kgharvest as kg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--relations", default="conceptnet", help="a file or a built-in set")
parser.add_argument("--gold", help="a graph of true facts, for novelty and precision")
parser.add_argument("--top", type=int, default=1000)
arguments = parser.parse_args()

gold = kg.Graph.load(arguments.gold) if arguments.gold else None
graph = kg.harvest(kg.read_relations(arguments.relations), top=arguments.top)
rows = []
for threshold in ("base-10", "base-100", "50%"):
    found = kg.statistics(kg.apply_threshold(graph, threshold), reference=gold, gold=gold)
    shares = (
        "-" if share is None else f"{share:.1%}" for share in (found.novelty, found.precision)
    )
    rows.append([threshold, str(found.tuples), str(found.diversity), *shares])
print(kg.Table(["threshold", "tuples", "diversity", "novelty", "precision"], rows))
