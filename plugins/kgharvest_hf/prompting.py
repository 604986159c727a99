"""Turning a conversation into the tokens that a particular model expects."""

from collections.abc import Sequence
from typing import Any

from kgharvest import Message

_NO_SYSTEM_TURN = ("[INST]", "<start_of_turn>")


class PromptFormat:
    """Lays out conversations for generation and for training alike.

    A chat model gets its own template. Any other model gets plain `Input:` and `Output:` lines.
    """

    def __init__(self, tokenizer: Any, *, is_encoder_decoder: bool) -> None:
        self.tokenizer = tokenizer
        self.is_chat = bool(tokenizer.chat_template) and not is_encoder_decoder
        self.is_completion = not self.is_chat and not is_encoder_decoder
        self._special = sorted(tokenizer.all_special_tokens, key=len, reverse=True)

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        """Return the tokens up to where the answer starts."""
        turns = [{"role": m.role, "content": self._as_text(m.content)} for m in messages]
        if self.is_chat:
            return list(self.tokenizer.encode(self._chat(turns), add_special_tokens=False))
        layouts = {"system": "{}\n\n", "user": "Input: {}\nOutput:", "assistant": " {}\n\n"}
        text = "".join(layouts[turn["role"]].format(turn["content"]) for turn in turns)
        return list(self.tokenizer.encode(text))

    def answer(self, text: str) -> list[int]:
        """Return the tokens of an answer to train on, with the token that ends it."""
        text = self._as_text(f" {text}" if self.is_completion else text)
        return [*self.tokenizer.encode(text, add_special_tokens=False), self.tokenizer.eos_token_id]

    def _as_text(self, content: str) -> str:
        """Break up special tokens, so that a user's text cannot end its turn."""
        for token in self._special:
            content = content.replace(token, f"{token[0]} {token[1:]}")
        return content

    def _chat(self, turns: list[dict[str, str]]) -> str:
        # Mistral's and Gemma's templates refuse a system turn, or move it to the last user turn.
        template = str(self.tokenizer.chat_template)
        if turns[0]["role"] == "system" and any(mark in template for mark in _NO_SYSTEM_TURN):
            system, first, *rest = turns
            turns = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        return str(
            self.tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )
