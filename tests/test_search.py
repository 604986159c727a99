from itertools import islice, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgharvest as kg
from kgharvest_heap import search


def brute_force(scorer, space, slots):
    firsts, laters = np.flatnonzero(space.first_tokens), np.flatnonzero(space.later_tokens)
    spellings = [(int(first),) for first in firsts]
    if space.max_entity_tokens == 2:
        spellings += [(int(first), int(later)) for first in firsts for later in laters]
    mll = {}
    for parts in product(spellings, repeat=slots):
        entities = tuple("".join(scorer.vocabulary[t] for t in part).strip() for part in parts)
        if all(space.allows(entities[:count]) for count in range(slots + 1)):
            tokens, lengths = sum(parts, ()), tuple(map(len, parts))
            steps = sum(
                weight
                * scorer.predict(
                    [kg.Blank(prompt, lengths, tokens[:i]) for i in range(len(tokens))]
                )
                for prompt, weight in space.prompts.items()
            )
            mll[entities] = steps[range(len(tokens)), tokens].min()
    return mll


@settings(max_examples=25)
@given(
    shape=st.sampled_from([(2, 1), (2, 2), (3, 1)]),
    words=st.sets(st.integers(8, 13), min_size=2, max_size=3),
    weight=st.floats(0.05, 0.95),
    top=st.integers(1, 60),
    kept=st.sampled_from([1, 128]),
    distinct=st.booleans(),
)
def test_the_search_returns_the_brute_force_top_n(
    tiny_bert, shape, words, weight, top, kept, distinct
):
    slots, max_tokens = shape
    scorer = kg.load("scorer", f"mlm:{tiny_bert}", precision="fp32")
    forward = kg.Prompt(("a ", *[" in "] * (slots - 1), "."), tuple(range(slots)))
    backward = kg.Prompt(("in ", *[" a "] * (slots - 1), ""), forward.slots[::-1])
    first = np.isin(range(len(scorer.vocabulary)), list(words))
    space = kg.SearchSpace(
        prompts={forward: weight, backward: 1 - weight},
        given=(),
        max_entity_tokens=max_tokens,
        first_tokens=first,
        later_tokens=first | [text == "fish" for text in scorer.vocabulary],
        allows=lambda entities: not distinct or len(set(entities)) == len(entities),
        wanted=top,
    )
    expected = brute_force(scorer, space, slots)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_FIRST_CHILDREN", kept)
        found = list(islice(search.HeapSearcher().search(scorer, space), top))
    assert len(set(found)) == len(found)
    best = sorted(expected.values(), reverse=True)[:top]
    assert [expected[entities] for entities in found] == pytest.approx(best, abs=1e-4)
