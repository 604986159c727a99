import random
from collections import Counter
from itertools import permutations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgharvest as kg
from kgharvest_metrics import branching, program
from kgharvest_metrics.edit_path import edit_path


def graphs(nodes, max_size=7):
    node = st.sampled_from(nodes)
    return st.lists(st.builds(kg.Triple, node, st.sampled_from("pqr"), node), max_size=max_size)


def nodes_of(triples):
    return sorted({node for s, _, o in triples for node in (s, o)})


def brute_force(predicted, gold):
    """Try every partial map of nodes; return the best (edits, -correct, -paired)."""
    predicted, gold = set(predicted), set(gold)
    mine, theirs = nodes_of(predicted), nodes_of(gold)
    results = []
    for images in set(permutations(theirs + [None] * len(mine), len(mine))):
        to = dict(zip(mine, images, strict=True))
        moved = {(to[s], r, to[o]): (s, r, o) for s, r, o in predicted if to[s] and to[o]}
        ends = Counter((s, o) for s, _, o in moved) & Counter((s, o) for s, _, o in gold)
        paired, same = ends.total(), moved.keys() & gold
        node_edits = sum(to[n] != n for n in mine) + len(set(theirs) - set(images))
        edge_edits = len(predicted) + len(gold) - paired - len(same)
        results.append((node_edits + edge_edits, -sum(moved[t] == t for t in same), -paired))
    return min(results)


def outcome(path):
    assert path.is_exact
    return path.edits, -len(path.correct), -len(path.correct) - len(path.substituted)


@pytest.mark.parametrize("cells", [branching._MAX_CELLS, 0], ids=["branching", "program"])
@settings(max_examples=250)
@given(predicted=graphs("abce"), gold=graphs("abcd"))
def test_the_path_equals_brute_force(cells, predicted, gold):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branching, "_MAX_CELLS", cells)
        path = edit_path(predicted, gold)
    assert outcome(path) == brute_force(predicted, gold)
    assert sorted([*path.correct, *path.hallucinated, *(p for p, _ in path.substituted)]) == sorted(
        set(predicted)
    )
    assert sorted([*path.correct, *path.omitted, *(g for _, g in path.substituted)]) == sorted(
        set(gold)
    )


@settings(max_examples=60)
@given(graphs("abcdefgx", 12), graphs("abcdefgy", 12))
def test_both_solvers_agree_on_larger_graphs(predicted, gold):
    expected = outcome(edit_path(predicted, gold))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branching, "_MAX_CELLS", 0)
        assert outcome(edit_path(predicted, gold)) == expected


@given(graphs("abcd"), graphs("abcd"), st.permutations("wxyz"), st.booleans())
def test_the_published_match_is_isomorphism_on_edge_labels(first, second, names, renamed):
    if renamed:
        to = dict(zip("abcd", names, strict=True))
        second = [kg.Triple(to[s], r, to[o]) for s, r, o in first[::-1]]
    digraphs = [nx.DiGraph([(s, o, {"label": r}) for s, r, o in side]) for side in (first, second)]
    report = kg.evaluate([first], [second], metrics="g_f1", protocol="published")
    assert report["g_f1"] == nx.is_isomorphic(*digraphs, edge_match=dict.__eq__)


def random_graph(chance, size, nodes):
    draws = (
        (chance.randrange(nodes), chance.randrange(20), chance.randrange(nodes))
        for _ in range(size)
    )
    return [kg.Triple(*map(str, draw)) for draw in draws]


def test_large_similar_graphs_are_solved_exactly():
    chance = random.Random(1)
    gold = random_graph(chance, 200, 100)
    path = edit_path(gold[20:] + random_graph(chance, 20, 100), gold)
    assert path.is_exact and 20 <= path.edits <= 50


def test_a_pair_over_the_budget_reports_its_bounds(monkeypatch):
    monkeypatch.setattr(program, "MAX_VARIABLES", 0)
    chance = random.Random(0)
    report = kg.evaluate(
        [random_graph(chance, 60, 30)], [random_graph(chance, 60, 30)], metrics="ged"
    )
    low, high = report.documents[0]["edit_bounds"]
    assert low < high == report["edits"]
    assert "NOT EXACT" in repr(report)
