"""Saving and loading large graphs, and Ray's overhead."""

import tempfile
from pathlib import Path

from timing import command, timed

import kgharvest as kg

for size in (100_000, 1_000_000):
    graph = kg.Graph(
        kg.Fact(f"r{n % 50}", (f"head {n}", f"tail {n % 9973}"), 1 / (n + 1)) for n in range(size)
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ("jsonl", "csv"):
            saving, _ = timed(graph.save, path := Path(folder, f"graph.{name}"))
            loading, _ = timed(kg.Graph.load, path)
            print(f"{size} facts, {name}: save {saving:.1f} s, load {loading:.1f} s")
        seconds, memory = command("convert", f"{folder}/graph.jsonl", f"{folder}/copy.jsonl")
        print(f"{size} facts, kgharvest convert: {seconds:.1f} s, {memory:.2f} GB")
        for name in ("neo4j", "html", "graphml", "ttl", "jsonld") if size < 1_000_000 else ():
            saving, _ = timed(graph[:20_000].save, Path(folder, name), name)
            print(f"20000 facts, {name}: {saving:.1f} s")

harvest = ["harvest", "--relations", "conceptnet", "--top", 20]
harvest += [f"--only={name}" for name in ("IsA", "MadeOf", "PartOf", "UsedFor")]
for options in ([], ["--ray", "local"]):
    print(f"four relations {options}: {command(*harvest, *options)[0]:.1f} s")
