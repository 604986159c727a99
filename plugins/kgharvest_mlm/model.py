"""A loaded masked LM: from blanks to token ids, and from token ids to log-probabilities."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock

import torch

from kgharvest import Blank, Floats, InputError, ModelError, Prompt, Tokens
from kgharvest_hf.device import Placement, to_cpu, varied_shapes
from kgharvest_hf.hub import model_json
from kgharvest_mlm.bert_network import BertNetwork
from kgharvest_mlm.network import Network, Question

OPENING = "So"
"""Goes before a prompt that starts with a slot, so that an entity has one spelling everywhere."""

# One stands in for an entity while the text after it is tokenized. No token joins them to a suffix.
_ANCHORS = "жπ0"
_MEMO_BYTES = 2**27


class MaskedModel:
    """Computes each distinct masked sentence once."""

    def __init__(self, model: str, placement: Placement) -> None:
        if (config := model_json(model, "config.json")) is None:
            raise ModelError(f"{model} holds no model: it has no config.json")
        network: Network | None = BertNetwork.load(model, config, placement)
        if network is None:
            from kgharvest_mlm.any_network import AnyNetwork

            network = AnyNetwork(model, placement)
        self._network = network
        self._tokenizer = network.tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        marked = self._tokenizer.encode(self._tokenizer.id_to_token(network.mask_id)).ids
        middle = marked.index(network.mask_id)
        self._before, self._after = marked[:middle], marked[middle + 1 :]
        self._tokenizer.encode_special_tokens = True  # A user's "<mask>" is only text.
        known = (char for char in _ANCHORS if char in self._tokenizer.decode(self._tokenize(char)))
        self._anchor = next(known, _ANCHORS[0])
        self._states: dict[Question, torch.Tensor] = {}
        self._lock = Lock()
        self.vocabulary = self._read_vocabulary()
        self.tokenize = lru_cache(maxsize=2**16)(self._tokenize)
        self._pieces = lru_cache(maxsize=2**10)(self._tokenize_pieces)

    def _read_vocabulary(self) -> list[str]:
        # Decoding after another token shows whether a token starts a word, in any scheme.
        anchor = self._tokenize("a")[:1]
        start = len(self._tokenizer.decode(anchor))
        pairs = [[*anchor, token] for token in range(self._tokenizer.get_vocab_size())]
        return [text[start:] for text in self._tokenizer.decode_batch(pairs)]

    def _tokenize(self, entity: str) -> Tokens:
        return tuple(self._tokenizer.encode(f" {entity}", add_special_tokens=False).ids)

    def _tokenize_pieces(self, prompt: Prompt) -> list[list[int]]:
        first, *rest = (piece.rstrip() for piece in prompt.pieces)
        opening = self._tokenizer.encode(first or OPENING, add_special_tokens=False)
        pieces = [self._before + opening.ids]
        for piece in rest:
            encoding = self._tokenizer.encode(self._anchor + piece, add_special_tokens=False)
            spans = zip(encoding.ids, encoding.offsets, strict=True)
            pieces.append([token for token, (_, end) in spans if end > 1])
        pieces[-1] += self._after
        return pieces

    def _question(self, blank: Blank) -> Question:
        first, *pieces = self._pieces(blank.prompt)
        filling, ids = blank.filling(), list(first)
        open_slot = next(s for s, known in enumerate(filling) if len(known) < blank.lengths[s])
        for slot, piece in zip(blank.prompt.slots, pieces, strict=True):
            ids += filling[slot]
            if slot == open_slot:
                position = len(ids)
            ids += [self._network.mask_id] * (blank.lengths[slot] - len(filling[slot])) + piece
        if len(ids) > self._network.max_length:
            start = blank.prompt.fill(["_"] * len(filling))[:40]
            raise InputError(
                f"the prompt {start!r}... takes {len(ids)} tokens with its entities, "
                f"and the model reads at most {self._network.max_length}"
            )
        return tuple(ids), position

    @torch.inference_mode()
    def predict(self, blanks: Sequence[Blank]) -> Floats:
        """Return the log-probabilities of each blank's next token."""
        questions = [self._question(blank) for blank in blanks]
        with self._lock, varied_shapes():
            if new := [q for q in dict.fromkeys(questions) if q not in self._states]:
                self._states.update(zip(new, self._network.states(new), strict=True))
            states = torch.stack([self._states[question] for question in questions])
            if len(self._states) * states[0].nbytes > _MEMO_BYTES:
                self._states.clear()
        logits = self._network.logits(states)[:, : len(self.vocabulary)]
        return to_cpu(logits.log_softmax(dim=1, dtype=torch.float32)).numpy()
