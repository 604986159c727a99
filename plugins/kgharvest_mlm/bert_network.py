"""BERT and RoBERTa, run straight from their weights.

This spares the import of transformers, which takes as long as a small harvest. It also packs
sentences of all lengths into one matrix product, and runs the last layer on the masks alone.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, Self

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import layer_norm, scaled_dot_product_attention

from kgharvest_hf.device import FastLinear, Placement
from kgharvest_hf.hub import model_file
from kgharvest_mlm.network import Question

_MASKS = {"bert": "[MASK]", "roberta": "<mask>"}
_RENAMES = {
    r"^(bert|roberta)\.": "",
    r"^(cls\.predictions|lm_head)\.(transform\.)?": "head.",
    r"layer_norm": "LayerNorm",
    r"gamma$": "weight",
    r"beta$": "bias",
}


class _Weights:
    def __init__(self, tensors: dict[str, Tensor], config: dict[str, Any], placement: Placement):
        self.tensors = {}
        for name, tensor in tensors.items():
            for pattern, replacement in _RENAMES.items():
                name = re.sub(pattern, replacement, name)
            self.tensors[name] = tensor
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._placement = placement

    def exact(self, name: str) -> Tensor:
        return self.tensors[name].to(self._placement.device, torch.float32)

    def linear(self, name: str, *, gelu: bool = False) -> FastLinear:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return FastLinear(weight, bias, self._placement, gelu=gelu)

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        weight, bias = self.exact(f"{name}.LayerNorm.weight"), self.exact(f"{name}.LayerNorm.bias")
        return lambda states: layer_norm(states, weight.shape, weight, bias, self._epsilon)


class _Layer:
    """One transformer layer. Its residual stream stays in fp32, which keeps bf16 accurate."""

    def __init__(self, weights: _Weights, name: str, heads: int) -> None:
        self._heads = heads
        self._query, self._key, self._value = (
            weights.linear(f"{name}.attention.self.{part}") for part in ("query", "key", "value")
        )
        self._mix = weights.linear(f"{name}.attention.output.dense")
        self._mix_norm = weights.norm(f"{name}.attention.output")
        self._widen = weights.linear(f"{name}.intermediate.dense", gelu=True)
        self._narrow = weights.linear(f"{name}.output.dense")
        self._output_norm = weights.norm(f"{name}.output")

    def __call__(
        self, states: Tensor, groups: list[tuple[int, int]], rows: Tensor | None
    ) -> Tensor:
        """Advance all tokens, or one row a sentence. Each group is (sentences, their length)."""
        inputs = states.to(self._key.weight.dtype)
        sizes = [count * length for count, length in groups]
        keys = self._key.product(inputs).split(sizes)
        values = self._value.product(inputs).split(sizes)
        if rows is not None:
            states, inputs, sizes = states[rows], inputs[rows], [count for count, _ in groups]
        queries = self._query.product(inputs).split(sizes)
        mixed = []
        for (count, _), *parts in zip(groups, queries, keys, values, strict=True):
            shape = (count, -1, self._heads, states.shape[1] // self._heads)
            query, key, value = (part.view(shape).transpose(1, 2) for part in parts)
            attended = scaled_dot_product_attention(query, key, value)
            mixed.append(attended.transpose(1, 2).reshape(-1, states.shape[1]))
        states = self._mix_norm(states.add_(self._mix.product(torch.cat(mixed))))
        return self._output_norm(states.add_(self._narrow.product(self._widen.product(states))))


class BertNetwork:
    """A standard BERT or RoBERTa."""

    @classmethod
    def load(cls, model: str, config: dict[str, Any], placement: Placement) -> Self | None:
        """Load the model, or return None if it departs from the standard in any way."""
        standard = {
            "hidden_act": "gelu",
            "position_embedding_type": "absolute",
            "is_decoder": False,
            "tie_word_embeddings": True,
        }
        if (
            config.get("model_type") not in _MASKS
            or any(config.get(key, value) != value for key, value in standard.items())
            or not (tokenizer_file := model_file(model, "tokenizer.json"))
            or not (weights_file := model_file(model, "model.safetensors"))
        ):
            return None
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        weights = _Weights(load_file(weights_file), config, placement)
        has_mask = tokenizer.token_to_id(_MASKS[config["model_type"]]) is not None
        if not has_mask or "head.bias" not in weights.tensors:
            return None
        return cls(tokenizer, weights, config, placement)

    def __init__(
        self, tokenizer: Tokenizer, weights: _Weights, config: dict[str, Any], placement: Placement
    ) -> None:
        self.tokenizer = tokenizer
        self.mask_id: int = tokenizer.get_vocab()[_MASKS[config["model_type"]]]
        self._placement = placement
        first = config.get("pad_token_id", 1) + 1 if config["model_type"] == "roberta" else 0
        self._words = weights.exact("embeddings.word_embeddings.weight")
        self._positions = (
            weights.exact("embeddings.position_embeddings.weight")[first:]
            + weights.exact("embeddings.token_type_embeddings.weight")[0]
        )
        self.max_length = len(self._positions)
        self._input_norm = weights.norm("embeddings")
        self._layers = [
            _Layer(weights, f"encoder.layer.{index}", config["num_attention_heads"])
            for index in range(config["num_hidden_layers"])
        ]
        self._transform = weights.linear("head.dense", gelu=True)
        self._head_norm = weights.norm("head")
        self._decoder = FastLinear(self._words, weights.tensors["head.bias"], placement)

    def states(self, questions: Sequence[Question]) -> Tensor:
        """Return the hidden state at each question's mask."""
        order = sorted(range(len(questions)), key=lambda index: len(questions[index][0]))
        size = max(1, self._placement.batch_tokens // len(questions[order[-1]][0]))
        batches = (order[start : start + size] for start in range(0, len(order), size))
        states = torch.cat([self._run([questions[index] for index in batch]) for batch in batches])
        return states[torch.tensor(order).argsort()]

    def _run(self, questions: Sequence[Question]) -> Tensor:
        ids: list[int] = []
        positions: list[int] = []
        masks = []
        for tokens, position in questions:
            masks.append(len(ids) + position)
            ids += tokens
            positions += range(len(tokens))
        lengths = groupby(len(tokens) for tokens, _ in questions)
        groups = [(len(list(run)), length) for length, run in lengths]
        words, places = torch.tensor([ids, positions], device=self._placement.device)
        states = self._input_norm(self._words[words] + self._positions[places])
        for layer in self._layers[:-1]:
            states = layer(states, groups, None)
        states = self._layers[-1](states, groups, torch.tensor(masks, device=states.device))
        return self._head_norm(self._transform(states))

    def logits(self, states: Tensor) -> Tensor:
        """Apply the vocabulary head."""
        return self._decoder.product(states)
