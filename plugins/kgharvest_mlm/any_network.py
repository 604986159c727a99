"""Any masked LM that transformers can load."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM, AutoTokenizer

from kgharvest import ModelError
from kgharvest_hf.device import FastLinear, Placement, equal_length_batches, speed_up
from kgharvest_hf.loading import pretrained, pretrained_network
from kgharvest_mlm.network import Question


class AnyNetwork:
    """Runs a transformers model without padding, and its head on the masks alone."""

    def __init__(self, model: str, placement: Placement) -> None:
        tokenizer = pretrained(AutoTokenizer, model)
        if tokenizer.mask_token_id is None:
            raise ModelError(f"{model} is not a masked LM: it has no mask token")
        network, report = pretrained_network(
            AutoModelForMaskedLM, model, dtype=torch.float32, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ModelError(f"{model} is not a masked LM: it lacks {min(report['missing_keys'])}")
        self.tokenizer = tokenizer.backend_tokenizer
        self.mask_id: int = tokenizer.mask_token_id
        self.max_length: int = min(
            tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", 512)
        )
        self._placement = placement
        self._network = network.to(placement.device)
        self._decoder: nn.Module = nn.Identity()
        decoder = network.get_output_embeddings()
        if network.config.model_type in ("bert", "roberta", "distilbert", "modernbert", "albert"):
            # These end in the decoder, so we can stop before it and keep a small state.
            self._decoder = FastLinear(decoder.weight, decoder.bias, placement)
            name = next(name for name, module in network.named_modules() if module is decoder)
            network.set_submodule(name, nn.Identity())
        speed_up(network.base_model, placement)

    def states(self, questions: Sequence[Question]) -> Tensor:
        """Return the hidden state at each question's mask."""
        sentences = [tokens for tokens, _ in questions]
        found: dict[int, Tensor] = {}
        for batch in equal_length_batches(sentences, self._placement.batch_tokens):
            found.update(zip(batch, self._run([questions[i] for i in batch]), strict=True))
        return torch.stack([found[index] for index in range(len(questions))])

    def _run(self, questions: Sequence[Question]) -> Tensor:
        sentences, positions = zip(*questions, strict=True)

        def keep_masks(_module: nn.Module, _inputs: Any, output: Any) -> None:
            states = output.last_hidden_state[range(len(positions)), positions]
            output.last_hidden_state = states[:, None]

        with self._network.base_model.register_forward_hook(keep_masks):
            ids = torch.tensor(sentences, device=self._placement.device)
            outputs: Tensor = self._network(ids, attention_mask=torch.ones_like(ids)).logits
        return outputs[:, 0]

    def logits(self, states: Tensor) -> Tensor:
        """Apply the vocabulary head."""
        logits: Tensor = self._decoder(states)
        return logits
