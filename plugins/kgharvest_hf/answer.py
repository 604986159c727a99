"""One answer as it is written: greedy, within its grammar, and with guesses at what follows."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

import torch
from llguidance import LLMatcher
from torch import Tensor

_LONGEST_MATCH = 4


class Answer:
    """The tokens of one prompt and of its answer so far."""

    def __init__(
        self,
        prompt: Sequence[int],
        max_tokens: int,
        end_tokens: Collection[int],
        grammar: LLMatcher | None,
        is_finished: Callable[[Sequence[int]], bool],
    ) -> None:
        self.tokens = list(prompt)
        self.prompt_length = len(prompt)
        self.max_length = len(prompt) + max_tokens
        self.finish_reason: Literal["stop", "length"] | None = None
        self._end_tokens = end_tokens
        self._grammar = grammar
        self._is_finished = is_finished

    @property
    def written(self) -> list[int]:
        """The answer's own tokens."""
        return self.tokens[self.prompt_length :]

    def advance(self, logits: Tensor, best: int) -> int:
        """Append and return the likeliest token that the grammar allows. `best` is the argmax."""
        grammar = self._grammar
        # The model's first choice is nearly always allowed, and trying it is cheaper than a mask.
        if grammar and not grammar.try_consume_tokens([best]):
            allowed = torch.frombuffer(bytearray(grammar.compute_logit_bias()), dtype=torch.uint8)
            best = int(logits.cpu().masked_fill(allowed[: len(logits)] == 0, -torch.inf).argmax())
            grammar.consume_token(best)
        if best in self._end_tokens:
            self.finish_reason = "stop"
            return best
        self.tokens.append(best)
        if grammar.is_stopped() if grammar else self._is_finished(self.written):
            self.finish_reason = "stop"
        elif len(self.tokens) >= self.max_length:
            self.finish_reason = "length"
        return best

    def draft(self) -> list[int]:
        """Guess the next tokens: those that followed the longest earlier match of the last ones.

        Extraction mostly copies from its text and its examples, so this is often right. The model
        checks every guess, so a wrong one costs time and nothing else.
        """
        tokens, end = self.tokens, len(self.tokens) - 1
        if not self.written:
            return []
        longest, follows = 0, 0
        for start in range(end - 1, _LONGEST_MATCH, -1):
            length = 0
            while length < _LONGEST_MATCH and tokens[start - length] == tokens[end - length]:
                length += 1
            if length > longest:
                longest, follows = length, start + 1
                if longest == _LONGEST_MATCH:
                    break
        guess = tokens[follows : follows + min(longest, self.max_length - len(tokens) - 1)]
        return guess[: self._grammar.validate_tokens(guess)] if self._grammar else guess
