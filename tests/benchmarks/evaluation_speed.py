"""Edit distance against networkx, G-BS against bert_score.score, and the whole command."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
from attrs import evolve
from timing import command, data_folder, timed

import kgharvest as kg
from kgharvest_metrics.edit_path import edit_path, simple_digraph

data = data_folder()
files = data / "predictions/webnlg-mistral.txt", data / "webnlg/test.jsonl"
predicted, gold = map(kg.read_corpus, files)
pairs = kg.evaluate(predicted, gold, metrics="t_f1").trial.pairs


def whole_process(count, *options):
    with tempfile.TemporaryDirectory() as folder:
        for name, side in (("pred", predicted), ("gold", gold)):
            kg.save_corpus(
                [evolve(d, id=None) for d in (side * 10)[:count]], Path(folder, f"{name}.jsonl")
            )
        return command(
            "evaluate", "--pred", f"{folder}/pred.jsonl", "--gold", f"{folder}/gold.jsonl", *options
        )[0]


def digraph(triples):
    graph = nx.DiGraph([(s, o, {"label": r}) for s, r, o in triples])
    nx.set_node_attributes(graph, {node: node for node in graph}, "label")
    return graph


for count in (len(gold), 10 * len(gold)):
    seconds = whole_process(count, "--metrics", "t_f1,g_f1,ged,omission")
    print(f"symbolic metrics, {count} pairs: {seconds:.2f} s")

ours = theirs = ended = 0
for pair in pairs[::6]:
    sides = list(map(simple_digraph, pair))
    seconds, _ = timed(
        nx.graph_edit_distance, *map(digraph, sides), dict.__eq__, dict.__eq__, timeout=2
    )
    if seconds < 2:
        ours, theirs, ended = ours + timed(edit_path, *sides)[0], theirs + seconds, ended + 1
print(f"edit distance, {ended} pairs: {ours / ended * 1e3:.3f} ms, {theirs / ours:.0f}x networkx")

chance = random.Random(0)
for nodes in (60, 120, 200):
    triples = [
        kg.Triple(*(str(chance.randrange(n)) for n in (nodes, 20, nodes))) for _ in range(220)
    ]
    seconds, path = timed(edit_path, triples[:200], triples[20:])
    print(f"200 triples on {nodes} nodes, a tenth changed: {seconds:.2f} s, exact: {path.is_exact}")

unrelated = zip(
    *([d.triples[:1] for d in gold[start : start + 100]] for start in (0, 100)), strict=True
)
kept = [(a, b) for a, b in unrelated if not set(a[0]) & set(b[0])]
floor = kg.evaluate([a for a, _ in kept], [b for _, b in kept], metrics="g_bs")["g_bs"]
print(f"G-BS of {len(kept)} pairs of triples that share no label: {floor:.3f}")

PEER = """
import ast, sys, bert_score
bert_score.score(*zip(*ast.literal_eval(sys.stdin.read())), "FacebookAI/roberta-large", 17)
"""
texts = [(";".join(p), ";".join(g)) for pair in pairs[:200] for p in pair[0] for g in pair[1]]
theirs, _ = timed(
    subprocess.run,
    [sys.executable, "-c", PEER],
    input=repr(texts).encode(),
    check=True,
    capture_output=True,
)
ours = whole_process(200, "--metrics", "g_bs")
print(f"G-BS, 200 pairs, whole process: {ours:.1f} s, {theirs / ours:.1f}x bert_score.score")
