"""One sentence and two seeds in, ranked facts out."""

import kgharvest as kg

made_of = kg.Relation(
    "A {thing} is made of {material}.",
    seeds=[("tire", "rubber"), ("sweater", "wool")],
    name="made_of",
)
graph = kg.harvest(made_of, top=10)
print(graph)
graph.save("made_of.html")
