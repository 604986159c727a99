"""Asking a `Generator`, with every answer kept on disk."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial

from attrs import asdict
from tqdm.auto import tqdm

from kgharvest.cache import CacheEntry
from kgharvest.errors import PluginError
from kgharvest.interfaces import Generator, Reply, Request
from kgharvest.parallel import run_jobs

_REQUESTS_PER_JOB = 16


def generate(
    generator: Generator, requests: Sequence[Request], *, executor: Executor | None = None
) -> list[Reply]:
    """Return a reply for each request, in order.

    Each distinct request is paid for once: its reply is cached as it arrives, by the generator's
    name and the request. Failures are not cached, and replies from the cache count no tokens.
    """
    name = generator.name
    replies: dict[str, Reply] = {}
    pending: list[tuple[Request, CacheEntry]] = []
    for key, request in {repr(request): request for request in requests}.items():
        entry = CacheEntry("replies", [name, asdict(request)])
        if (stored := entry.read()) is None:
            pending.append((request, entry))
        else:
            replies[key] = Reply(*stored)
    if pending:
        answers = _ask(generator, [request for request, _ in pending], executor)
        for index, reply in tqdm(answers, "generating", len(pending), leave=False, disable=None):
            request, entry = pending[index]
            if reply.error is None:
                entry.write([reply.text, reply.finish_reason])
            replies[repr(request)] = reply

    ordered = []
    for key in map(repr, requests):
        if (answer := replies.get(key)) is None:
            raise PluginError(f"the generator {name} left a request unanswered")
        ordered.append(answer)
        replies[key] = Reply(answer.text, answer.finish_reason, error=answer.error)
    return ordered


def _ask(
    generator: Generator, requests: Sequence[Request], executor: Executor | None
) -> Iterable[tuple[int, Reply]]:
    if executor is None:
        return generator.generate(requests)
    jobs = {
        start: partial(_ask_all, generator, requests[start : start + _REQUESTS_PER_JOB])
        for start in range(0, len(requests), _REQUESTS_PER_JOB)
    }
    finished = run_jobs(jobs, executor)
    return ((start + index, reply) for start, answers in finished for index, reply in answers)


def _ask_all(generator: Generator, requests: Sequence[Request]) -> list[tuple[int, Reply]]:
    return list(generator.generate(requests))
