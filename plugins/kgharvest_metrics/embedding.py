"""BERTScore between the triples of many graphs, with each distinct triple embedded once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np
import torch
from bert_score.utils import greedy_cos_idf, model2layers
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm
from transformers import AutoConfig, AutoModel, AutoTokenizer

from kgharvest import InputError, Trial
from kgharvest_hf.device import Placement, equal_length_batches, speed_up
from kgharvest_hf.loading import context_length, pretrained, pretrained_network

_GRAPHS_AT_ONCE = 256
_PAIRS_AT_ONCE = 64


class _Encoder:
    def __init__(self, model: str, layer: int | None, placement: Placement) -> None:
        # bert-score's table has the short names from before the hub had owners.
        layer = layer or model2layers.get(model) or model2layers.get(model.rpartition("/")[2])
        config = pretrained(AutoConfig, model)
        if layer is None or not 0 < layer <= config.num_hidden_layers:
            raise InputError(f"choose a layer of {model}, from 1 to {config.num_hidden_layers}")
        config.num_hidden_layers = layer
        # transformers 5 ignores this option where bert-score passes it, at encoding time.
        spacing = {"add_prefix_space": True} if config.model_type in ("roberta", "gpt2") else {}
        self._tokenizer = pretrained(AutoTokenizer, model, **spacing)
        self._max_length = min(self._tokenizer.model_max_length, context_length(config) - 2, 512)
        self._network = pretrained_network(AutoModel, model, config=config, dtype=torch.float32)
        self._placement = placement
        speed_up(self._network.to(placement.device), placement)

    def embed(self, texts: Sequence[str]) -> dict[str, tuple[Tensor, Tensor]]:
        """Return each text's token vectors and token weights, which are 0 for the end marks."""
        if not texts:
            return {}
        ids = self._tokenizer(texts, truncation=True, max_length=self._max_length).input_ids
        marks = (self._tokenizer.cls_token_id, self._tokenizer.sep_token_id)
        embedded = {}
        for batch in equal_length_batches(ids, self._placement.batch_tokens):
            inputs = torch.tensor([ids[index] for index in batch], device=self._placement.device)
            states = self._network(inputs, attention_mask=torch.ones_like(inputs))[0].cpu()
            for index, vectors in zip(batch, states, strict=True):
                weights = torch.tensor([float(token not in marks) for token in ids[index]])
                embedded[texts[index]] = vectors.clone(), weights
        return embedded


_encoder = lru_cache(maxsize=1)(_Encoder)


@torch.inference_mode()
def graph_bert_scores(
    trial: Trial, model: str, layer: int | None, device: str | None, precision: str | None
) -> list[float]:
    """Return each document's G-BS."""
    encoder = _encoder(model, layer, Placement.choose(device, precision))
    graphs = [
        [sorted(map(";".join, side if trial.published else set(side))) for side in pair]
        for pair in trial.pairs
    ]
    last_use = {text: i for i, pair in enumerate(graphs) for side in pair for text in side}
    embedded: dict[str, tuple[Tensor, Tensor]] = {}
    scores = []
    for index, (predicted, gold) in enumerate(tqdm(graphs, "G-BS", leave=False, disable=None)):
        if index % _GRAPHS_AT_ONCE == 0:
            embedded = {text: kept for text, kept in embedded.items() if last_use[text] >= index}
            ahead = (
                p + g for p, g in graphs[index : index + _GRAPHS_AT_ONCE] if p and g and p != g
            )
            embedded |= encoder.embed(sorted(set().union(*ahead) - embedded.keys()))
        if predicted == gold or not (predicted and gold):
            scores.append(float(predicted == gold))
            continue
        pairs = list(product(gold, predicted))
        batches = (pairs[i : i + _PAIRS_AT_ONCE] for i in range(0, len(pairs), _PAIRS_AT_ONCE))
        f1 = np.concatenate([_f1(batch, embedded) for batch in batches]).reshape(len(gold), -1)
        matched = f1[linear_sum_assignment(f1, maximize=True)].sum()
        scores.append(min(1.0, float(2 * matched / (len(predicted) + len(gold)))))
    return scores


def _f1(pairs: Sequence[tuple[str, str]], embedded: dict[str, tuple[Tensor, Tensor]]) -> Tensor:
    arguments = []
    for texts in zip(*pairs, strict=True):
        vectors, weights = zip(*(embedded[text] for text in texts), strict=True)
        arguments += [
            pad_sequence(list(vectors), batch_first=True, padding_value=2.0),
            pad_sequence([torch.ones_like(each) for each in weights], batch_first=True),
            pad_sequence(list(weights), batch_first=True),
        ]
    f1: Tensor = greedy_cos_idf(*arguments)[2]
    return f1
