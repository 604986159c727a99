"""One Chat Completions request, in the form that the most servers accept."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import openai

from kgharvest import ModelError, Reply, Request

_OPTIONAL_FIELDS = ("temperature", "response_format")
_REASONING_TOKENS = 8192
_WRAPPER = "answer"


class Chat:
    """A connection that learns which optional fields its server refuses."""

    def __init__(
        self, base_url: str, model: str, key: str | None, timeout: float, retries: int
    ) -> None:
        self._base_url, self._model, self._key = base_url, model, key
        self._client = openai.OpenAI(
            base_url=base_url, api_key=key or "none", timeout=timeout, max_retries=retries
        )
        self._is_openai = urlsplit(base_url).hostname == "api.openai.com"
        self._headers: dict[str, Any] = {}
        if not self._is_openai:
            # The client fills headers from OPENAI_* variables, which are not this server's.
            plain = ("accept", "content-type", "user-agent")
            private = (name for name in self._client.default_headers if name.lower() not in plain)
            self._headers = dict.fromkeys(private, openai.omit)
            self._headers["Authorization"] = f"Bearer {key}" if key else openai.omit
        self._refused: set[str] = set()
        self._has_answered = False
        self._fatal: str | None = None

    def close(self) -> None:
        """Close the connections."""
        self._client.close()

    def ask(self, request: Request) -> Reply:
        """Return the reply or this request's failure. Raise `ModelError` if all would fail."""
        if self._fatal:
            raise ModelError(self._fatal)
        fields = self._fields(request)
        try:
            response = self._client.chat.completions.with_raw_response.create(
                **fields, extra_headers=self._headers
            )
        except openai.APIStatusError as error:
            self._has_answered = True
            status, said = error.status_code, error.response.text
            refused = {name for name in _OPTIONAL_FIELDS if name in fields and name in said}
            if "response_format" in fields and "json_schema" in said:
                refused.add("response_format")
            if status in (400, 422) and refused:
                self._refused |= refused
                return self.ask(request)
            is_fatal = status in (401, 402, 403, 404) or "insufficient_quota" in said
            return self._failure(f"answered {status}: {said}", fatal=is_fatal)
        except openai.APITimeoutError:
            return self._failure("timed out", fatal=False)
        except openai.APIConnectionError:
            return self._failure("cannot be reached", fatal=not self._has_answered)
        self._has_answered = True
        try:
            return _reply(json.loads(response.text), request)
        except (ValueError, LookupError, TypeError, AttributeError):
            return self._failure(f"sent no chat completion: {response.text}", fatal=False)

    def _fields(self, request: Request) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": m.role, "content": m.content} for m in request.messages],
            "temperature": 0,
        }
        if self._is_openai:  # Its models spend hidden reasoning from the same allowance.
            fields["max_completion_tokens"] = request.max_tokens + _REASONING_TOKENS
        else:
            fields["max_tokens"] = request.max_tokens
        if request.schema:
            named = {"name": _WRAPPER, "strict": True, "schema": _as_object(request.schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": named}
        return {name: value for name, value in fields.items() if name not in self._refused}

    def _failure(self, what: str, *, fatal: bool) -> Reply:
        if self._key:  # Servers quote a bad key, whole or starred out in the middle.
            what = re.sub(r"[\w-]*\*{3,}[\w-]*", "[key]", what.replace(self._key, "[key]"))
        message = f"{self._base_url} {' '.join(what.split())[:300]}"
        if fatal:
            self._fatal = message
            raise ModelError(message)
        return Reply(error=message)


def _as_object(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Structured output wants an object at the top."""
    if schema.get("type") == "object":
        return schema
    return {
        "type": "object",
        "properties": {_WRAPPER: _without_tuples(schema)},
        "required": [_WRAPPER],
        "additionalProperties": False,
    }


def _without_tuples(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Hosted APIs do not know `prefixItems`, so let each item match any of them."""
    loose = dict(schema)
    if "prefixItems" in loose:
        loose["items"] = {"anyOf": loose.pop("prefixItems")}
    elif isinstance(loose.get("items"), Mapping):
        loose["items"] = _without_tuples(loose["items"])
    return loose


def _reply(body: dict[str, Any], request: Request) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    tokens = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
    if refusal := choice["message"].get("refusal"):
        return Reply("", "stop", *tokens, error=f"the model refused: {refusal}")
    if (reason := choice.get("finish_reason")) in ("content_filter", "error"):
        return Reply("", "stop", *tokens, error=f"the server stopped the reply: {reason}")
    text = choice["message"].get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    if request.schema and request.schema.get("type") != "object":
        wrapped = re.fullmatch(rf'\s*\{{\s*"{_WRAPPER}"\s*:\s*(.*?)(?:\}}\s*)?', text, re.DOTALL)
        text = wrapped[1] if wrapped else text
    return Reply(
        text.strip(), "length" if reason in ("length", "model_length") else "stop", *tokens
    )
