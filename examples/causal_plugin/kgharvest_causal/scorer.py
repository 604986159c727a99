"""A kgharvest Scorer for left-to-right models with a byte-level BPE, such as GPT-2 and SmolLM2."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import kgharvest as kg


# --8<-- [start:loading]
@cache
def _load(model: str) -> tuple[Any, Any]:
    """Load once a process. The scorer holds only a name, so it is cheap to send to workers."""
    try:
        network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
        return AutoTokenizer.from_pretrained(model), network
    except (OSError, ValueError) as error:
        raise kg.ModelError(f"cannot load {model!r} as a causal model") from error


@lru_cache(maxsize=2**16)
def _encode(model: str, text: str) -> kg.Tokens:
    return tuple(_load(model)[0].encode(text, add_special_tokens=False))


class CausalScorer:
    """Scores each token by the text to its left."""

    def __init__(self, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct") -> None:
        self.model = model
        self.name = f"causal:{model}"

    # --8<-- [end:loading]
    # --8<-- [start:words]
    @cached_property
    def vocabulary(self) -> list[str]:
        """Each token's text. A byte-level BPE already puts a space before a word's first token."""
        tokenizer, _ = _load(self.model)
        singles = [[token] for token in range(len(tokenizer))]
        return list(tokenizer.backend_tokenizer.decode_batch(singles, skip_special_tokens=True))

    def tokenize(self, entities: Sequence[str]) -> list[kg.Tokens]:
        """Return each entity's tokens."""
        return [_encode(self.model, f" {entity}") for entity in entities]

    def supports(self, prompt: kg.Prompt) -> bool:
        """The model cannot look ahead, so slots must be filled in reading order."""
        return list(prompt.slots) == sorted(prompt.slots)

    # --8<-- [end:words]
    # --8<-- [start:predict]
    @torch.inference_mode()
    def predict(self, blanks: Sequence[kg.Blank]) -> kg.Floats:
        """Return each blank's next-token log-probabilities."""
        _, network = _load(self.model)
        prefixes = [self._prefix(blank) for blank in blanks]
        by_length = defaultdict(list)  # Prefixes of one length need no padding.
        for prefix in dict.fromkeys(prefixes):
            by_length[len(prefix)].append(prefix)
        rows = {}
        for batch in by_length.values():
            logits = network(torch.tensor(batch), logits_to_keep=torch.tensor([-1])).logits
            log_probs = logits[:, 0, : len(self.vocabulary)].log_softmax(dim=1).numpy()
            rows.update(zip(batch, log_probs, strict=True))
        return np.array([rows[prefix] for prefix in prefixes])

    def _prefix(self, blank: kg.Blank) -> kg.Tokens:
        """Return the tokens to the left of the one that is asked for."""
        tokens = _encode(self.model, "Fact:")
        pieces = [f" {blank.prompt.pieces[0]}", *blank.prompt.pieces[1:]]
        for piece, known, length in zip(pieces, blank.filling(), blank.lengths, strict=False):
            tokens += _encode(self.model, piece.rstrip()) + known
            if len(known) < length:
                break
        return tokens

    # --8<-- [end:predict]
