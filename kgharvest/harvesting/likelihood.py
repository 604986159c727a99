"""How likely a model finds tuples in prompts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kgharvest.errors import InputError
from kgharvest.interfaces import Blank, Floats, Scorer, Tokens
from kgharvest.relation import Entities, Prompt

ALPHA = 2 / 3
BLANKS_PER_CALL = 512
"""Each blank's answer is as long as the vocabulary, so this bounds memory."""


def compatibility(scorer: Scorer, prompts: Sequence[Prompt], tuples: Sequence[Entities]) -> Floats:
    """Return BertNet's score, by prompt and tuple: the joint and the weakest log-probability."""
    steps = entity_log_probs(scorer, prompts, tuples, given_all_others=False)
    scores: Floats = ALPHA * steps.sum(axis=2) + (1 - ALPHA) * steps.min(axis=2)
    return scores


def entity_log_probs(
    scorer: Scorer, prompts: Sequence[Prompt], tuples: Sequence[Entities], *, given_all_others: bool
) -> Floats:
    """Return each entity's log-probability, by prompt, tuple and slot.

    An entity is conditioned on those in earlier slots or, where asked and where the scorer can,
    on all the others. Its own tokens are revealed from left to right.
    """
    slots = range(len(prompts[0].slots))
    tokens = tokenize(scorer, [entity for entities in tuples for entity in entities])
    asked: dict[Blank, list[tuple[tuple[int, int, int], int]]] = defaultdict(list)
    for row, prompt in enumerate(prompts):
        for slot in slots:
            order = [*(other for other in slots if other != slot), slot]
            if not (given_all_others and scorer.supports(prompt.reorder(order))):
                order = list(slots)
            reordered, place = prompt.reorder(order), order.index(slot)
            for column, entities in enumerate(tuples):
                parts = [tokens[entities[index]] for index in order]
                lengths, known = tuple(map(len, parts)), sum(parts[:place], ())
                for index, token in enumerate(parts[place]):
                    blank = Blank(reordered, lengths, known + parts[place][:index])
                    asked[blank].append(((row, column, slot), token))

    totals = np.zeros((len(prompts), len(tuples), len(slots)))
    blanks = list(asked)
    for start in range(0, len(blanks), BLANKS_PER_CALL):
        batch = blanks[start : start + BLANKS_PER_CALL]
        for blank, log_probs in zip(batch, scorer.predict(batch), strict=True):
            for cell, token in asked[blank]:
                totals[cell] += log_probs[token]
    return totals


def tokenize(scorer: Scorer, entities: Sequence[str]) -> dict[str, Tokens]:
    """Return the tokens of each distinct entity."""
    distinct = list(dict.fromkeys(entities))
    tokens = dict(zip(distinct, scorer.tokenize(distinct), strict=True))
    for entity in distinct:
        if not tokens[entity]:
            raise InputError(f"{scorer.name} has no tokens for the entity {entity!r}")
    return tokens


def softmax(scores: Floats) -> Floats:
    """Turn scores into weights that add up to 1."""
    weights = np.exp(scores - scores.max())
    normalized: Floats = weights / weights.sum()
    return normalized
