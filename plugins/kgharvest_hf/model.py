"""A loaded language model that answers requests."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from threading import RLock

from transformers import AutoTokenizer

from kgharvest import Reply, Request
from kgharvest_hf import packed
from kgharvest_hf.answer import Answer
from kgharvest_hf.attention import attention_for
from kgharvest_hf.device import Placement, speed_up
from kgharvest_hf.grammar import Grammars
from kgharvest_hf.loading import context_length, load_language_model, pretrained
from kgharvest_hf.padded import write_padded
from kgharvest_hf.prompting import PromptFormat


class LanguageModel:
    """A causal or encoder-decoder model, with its tokenizer and prompt format."""

    def __init__(self, model: str, placement: Placement, four_bit: bool, strength: float) -> None:
        self._network = load_language_model(
            model, placement, four_bit=four_bit, adapter_strength=strength
        )
        speed_up(self._network, placement)
        config = self._config = self._network.config
        self._tokenizer = pretrained(AutoTokenizer, model)
        self._format = PromptFormat(self._tokenizer, is_encoder_decoder=config.is_encoder_decoder)
        declared = self._network.generation_config.eos_token_id
        ends = [self._tokenizer.eos_token_id, *(declared if type(declared) is list else [declared])]
        self._end_tokens = [token for token in dict.fromkeys(ends) if token is not None]
        self._lock = RLock()

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply when it is ready."""
        with self._lock:
            context, prompts = context_length(self._config), {}
            for index, request in enumerate(requests):
                prompt = self._format.prompt(request.messages)
                if len(prompt) < context:
                    prompts[index] = prompt
                else:
                    error = f"the prompt has {len(prompt)} tokens, and the model reads {context}"
                    yield index, Reply(error=error)
            can_pack = self._config.model_type in packed.MODEL_TYPES
            order = sorted(prompts, key=lambda i: prompts[i] if can_pack else [len(prompts[i])])
            # Padding moves every answer of a batch behind its longest prompt.
            longest = 0 if can_pack else max(map(len, prompts.values()), default=0)
            answers = (
                (i, self._answer(requests[i], prompts[i], context - max(longest, len(prompts[i]))))
                for i in order
            )
            if can_pack:
                lengths = [min(context, len(prompts[i]) + requests[i].max_tokens) for i in order]
                attention = attention_for(self._network, lengths)
                written = packed.write_packed(self._network, answers, attention)
            else:
                written = write_padded(self._network, answers)
            for index, answer in written:
                text = self._decode(answer.written)
                if self._format.is_completion:
                    text = text.partition("\n")[0]
                usage = answer.prompt_length, len(answer.written)
                yield index, Reply(text.strip(), answer.finish_reason or "length", *usage)

    def _answer(self, request: Request, prompt: list[int], room: int) -> Answer:
        grammar = self._grammars.matcher(request.schema) if request.schema else None
        max_tokens = min(request.max_tokens, room)
        return Answer(prompt, max_tokens, self._end_tokens, grammar, self._ends_line)

    def _ends_line(self, tokens: Sequence[int]) -> bool:
        """A base model would go on to invent further examples."""
        return self._format.is_completion and "\n" in self._decode(tokens[-1:])

    def _decode(self, tokens: Sequence[int]) -> str:
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self._tokenizer.decode(tokens, **options))

    @cached_property
    def _grammars(self) -> Grammars:
        return Grammars(
            self._tokenizer, self._config.get_text_config().vocab_size, self._end_tokens
        )
