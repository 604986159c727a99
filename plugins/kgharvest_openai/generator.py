"""Which server to ask, with which key, and how many requests at once."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from multiprocessing.pool import ThreadPool
from urllib.parse import urlsplit

from kgharvest import InputError, ModelError, Reply, Request, require_positive


class OpenAIGenerator:
    """Asks a server that speaks Chat Completions.

    Args:
        model: The model's name on the server.
        base_url: Another server, such as `http://localhost:11434/v1`.
        api_key_env: The environment variable that holds the key. The service's usual variable is
            read only for the service itself, so another server gets no key unless this names one.
        concurrency: The most requests in flight.
        timeout: Seconds to wait for one reply.
        retries: Further tries, with growing pauses, after a 429, a 5xx or a time-out.
    """

    service = "openai"
    home = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key_env: str | None = None,
        concurrency: int = 8,
        timeout: float = 300,
        retries: int = 5,
    ) -> None:
        require_positive(concurrency=concurrency)
        self.model, self.concurrency = model, concurrency
        self.timeout, self.retries = timeout, retries
        # A key that is set beside such a variable belongs to the server that the variable names.
        home = (os.environ.get(f"{self.service.upper()}_BASE_URL") or self.home).rstrip("/")
        self.base_url = (base_url or home).rstrip("/")
        url = urlsplit(self.base_url)
        if url.scheme not in ("http", "https") or not url.hostname or url.username or url.query:
            raise InputError("a base URL looks like http://HOST:PORT/v1, with no key in it")
        self.api_key_env = api_key_env or (self.key_variable if self.base_url == home else None)
        self._key()

    @property
    def name(self) -> str:
        """The model and its server."""
        return f"{self.service}:{self.model} at {self.base_url}"

    def _key(self) -> str | None:
        """Read the key when it is needed, so that it is never stored or pickled."""
        if self.api_key_env is None:
            return None
        if self.api_key_env not in os.environ and not re.fullmatch("[A-Z0-9_]+", self.api_key_env):
            # It may be the key itself, so it is not repeated.
            raise ModelError("api_key_env must name an environment variable that is set")
        key = os.environ.get(self.api_key_env, "").strip()
        if not key or not key.isascii() or not key.isprintable():
            raise ModelError(f"{self.name} needs a key: set {self.api_key_env}")
        return key

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply when it is ready."""
        from kgharvest_openai.chat import Chat

        chat = Chat(self.base_url, self.model, self._key(), self.timeout, self.retries)

        def ask(index: int) -> tuple[int, Reply | ModelError]:
            try:
                return index, chat.ask(requests[index])
            except ModelError as error:
                return index, error

        fatal = None
        # Threads work inside a notebook's event loop, and this pool's do not hold up a Ctrl-C.
        with closing(chat), ThreadPool(self.concurrency) as pool:
            for index, outcome in pool.imap_unordered(ask, range(len(requests))):
                if isinstance(outcome, Reply):
                    yield index, outcome
                else:  # Replies in flight are paid for, so wait for them.
                    fatal = outcome
        if fatal:
            raise fatal


class MistralGenerator(OpenAIGenerator):
    """Asks Mistral's hosted API, with the key in `MISTRAL_API_KEY`."""

    service = "mistral"
    home = "https://api.mistral.ai/v1"
    key_variable = "MISTRAL_API_KEY"
