"""What the scorer needs from a masked LM."""

from collections.abc import Sequence
from typing import Protocol

from tokenizers import Tokenizer
from torch import Tensor

from kgharvest import Tokens

Question = tuple[Tokens, int]
"""A sentence's tokens, and the position of the mask to predict."""


class Network(Protocol):
    """A masked LM in two halves, so that the costly half's small result can be kept."""

    tokenizer: Tokenizer
    mask_id: int
    max_length: int

    def states(self, questions: Sequence[Question]) -> Tensor:
        """Return the hidden state at each question's mask."""

    def logits(self, states: Tensor) -> Tensor:
        """Apply the vocabulary head."""
