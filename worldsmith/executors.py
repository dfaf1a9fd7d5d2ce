"""Where work runs: in this process, in a pool of processes, or on a Dask cluster. Each is an `Executor`."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from worldsmith.errors import InputError, WorldsmithError

T = TypeVar("T")

_CONNECT_SECONDS = 10


class WorkersLost(WorldsmithError):
    exit_status = 1


class InlineExecutor(Executor):
    """Runs each function as it is submitted."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def open_executor(*, jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor]:
    """An executor for module-level functions and arguments that pickle. Leaving it cancels work not yet started."""
    if jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}")
    if scheduler is not None and jobs > 1:
        raise InputError("give --jobs or --scheduler, not both: a cluster has its own number of workers")
    if scheduler is not None:
        with _connect(scheduler) as client:
            # Dask would otherwise take two calls with equal arguments for one, and run it once.
            yield client.get_executor(pure=False)
    elif jobs > 1:
        # A forked child would inherit locks that other threads hold.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
    else:
        yield InlineExecutor()


async def outcome_of(work: Future[T]) -> T:
    """Await submitted work. Raises WorkersLost if the pool or the cluster failed, and not the function."""
    awaited = asyncio.wrap_future(work)
    await asyncio.wait([awaited])
    if awaited.cancelled():
        raise WorkersLost("the workers dropped their work; check that the scheduler is still running")
    error = awaited.exception()
    if isinstance(error, BrokenExecutor) or type(error).__module__.startswith("distributed."):
        raise WorkersLost(f"the workers failed: {error}") from None
    return awaited.result()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install it with: pip install 'worldsmith[cluster]'") from None
    connect: Any = Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"the scheduler at {address} has no workers; start one with `dask worker {address}`") from None
    return client


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and exit with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
