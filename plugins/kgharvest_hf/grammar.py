"""JSON Schemas as llguidance grammars over a model's tokens."""

import json
from collections.abc import Mapping
from typing import Any

from llguidance import LLMatcher, LLTokenizer

from kgharvest import InputError, ModelError

_JSON_STYLE = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}
_SPACES_AS_LLAMA = {
    "type": "Sequence",
    "decoders": [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
    ],
}


class Grammars:
    """Makes matchers for one tokenizer."""

    def __init__(self, tokenizer: Any, logits: int, end_tokens: list[int]) -> None:
        layout = json.loads(tokenizer.backend_tokenizer.to_str())
        layout |= {"padding": None, "truncation": None}
        if (layout["decoder"] or {}).get("type") == "Metaspace":  # T5's, which llguidance lacks.
            layout["decoder"] = _SPACES_AS_LLAMA
        try:
            self._tokenizer = LLTokenizer(
                json.dumps(layout), max(len(tokenizer), logits), end_tokens
            )
        except ValueError as error:
            raise ModelError(f"this model's tokenizer cannot follow a grammar: {error}") from None

    def matcher(self, schema: Mapping[str, Any]) -> LLMatcher:
        """Return a matcher at the start of an answer."""
        rules = [
            '%llguidance {"no_forcing": true}',  # The model picks its own spelling in tokens.
            'start: " "? answer',  # Many tokenizers cannot start without a space.
            f"answer: %json {json.dumps({**schema, 'x-guidance': _JSON_STYLE})}",
        ]
        grammar = LLMatcher.grammar_from_lark("\n".join(rules))
        matcher = LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise InputError(f"cannot enforce the schema: {matcher.get_error().splitlines()[0]}")
        return matcher
