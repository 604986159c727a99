"""A `concurrent.futures.Executor` on Ray."""

import logging
import os
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from kgharvest import KGHarvestError, PluginError

Result = TypeVar("Result")
_RETRIES = 3
_MOST_CPUS = 8


class RayExecutor(futures.Executor):
    """Runs each call as a Ray task, again if its worker dies.

    Workers outlive their tasks, so each loads a model once. Where the cluster has GPUs, every
    worker gets one.

    Args:
        address: A cluster's address, `"auto"` for one that is running here, or `"local"` to
            start one that only this machine can reach.
        cpus_per_worker: By default half of the smallest node's CPUs, and at most 8.
    """

    def __init__(self, address: str = "local", *, cpus_per_worker: int | None = None) -> None:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if address == "local":
            # Despite its name, this keeps a cluster on the loopback interface on Linux too.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        try:
            import ray
        except ModuleNotFoundError:
            raise PluginError("ray is missing: install kgharvest with the [ray] extra") from None

        self._ray = ray
        self._owns_connection = not ray.is_initialized()
        if self._owns_connection:
            local: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
            except (ConnectionError, ValueError) as error:
                raise KGHarvestError(f"cannot reach Ray at {address}: {error}") from error
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        smallest = min((node["CPU"] for node in nodes if node.get("CPU")), default=1)
        self._task: Any = ray.remote(
            num_cpus=cpus_per_worker or max(1, min(_MOST_CPUS, smallest // 2)),
            num_gpus=int(any(node.get("GPU") for node in nodes)),
            max_calls=0,
            max_retries=_RETRIES,
        )(_call)
        self._open: set[futures.Future[Any]] = set()

    def submit(
        self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any
    ) -> futures.Future[Result]:
        """Start a call on the cluster."""
        reference = self._task.remote(partial(fn, *args, **kwargs))
        future: futures.Future[Result] = futures.Future()
        self._open.add(future)
        future.add_done_callback(partial(self._close, reference))
        reference.future().add_done_callback(partial(self._finish, future))
        return future

    def _finish(self, future: futures.Future[Any], task: futures.Future[Any]) -> None:
        error = task.exception()
        with suppress(futures.InvalidStateError):  # It was cancelled meanwhile.
            if error is None:
                future.set_result(task.result())
            elif isinstance(error, self._ray.exceptions.RayTaskError):
                future.set_exception(error.cause)
            else:
                future.set_exception(KGHarvestError(f"Ray lost a job: {error}"))

    def _close(self, reference: Any, future: futures.Future[Any]) -> None:
        self._open.discard(future)
        if future.cancelled():
            self._ray.cancel(reference)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Finish or cancel the open calls, and disconnect if this executor connected."""
        if cancel_futures:
            for future in list(self._open):
                future.cancel()
        if wait:
            futures.wait(list(self._open))
        if self._owns_connection and not self._open:
            self._ray.shutdown()


def _call(job: Callable[[], Result]) -> Result:
    return job()
