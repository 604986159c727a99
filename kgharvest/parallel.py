"""Running a pipeline's jobs in this process or on any `concurrent.futures.Executor`."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from typing import TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def run_jobs(
    jobs: Mapping[Key, Callable[[], Result]], executor: Executor | None
) -> Iterator[tuple[Key, Result]]:
    """Yield each job's key and result as soon as it finishes, so that the caller can keep it."""
    if executor is None:
        yield from ((key, job()) for key, job in jobs.items())
        return
    keys = {executor.submit(job): key for key, job in jobs.items()}
    try:
        yield from ((keys[future], future.result()) for future in as_completed(keys))
    finally:
        for future in keys:
            future.cancel()
