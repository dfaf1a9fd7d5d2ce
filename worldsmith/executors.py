"""Where work runs: in this process, in a pool of processes, or on a Dask cluster. Each is an `Executor`."""

from __future__ import annotations

import asyncio
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from worldsmith.errors import InputError, WorldsmithError
from worldsmith.extras import missing_extra

T = TypeVar("T")
Item = TypeVar("Item")

_CONNECT_SECONDS = 10
_AHEAD = 512
"""Enough submitted work to fill a large cluster, and few enough waiting results to fit in memory."""
_TRIES = 4  # work that kills its worker every time must not be redone for ever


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


class _Processes(Executor):
    """A pool of processes that starts afresh once a killed worker has broken it."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)
        self._pool = self._start()

    def _start(self) -> ProcessPoolExecutor:
        # A forked child would inherit locks that other threads hold.
        spawn = multiprocessing.get_context("spawn")
        with _deaf_to_the_terminal():
            return ProcessPoolExecutor(self._jobs, spawn, _follow, (self._lifeline, gc.get_threshold()))

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        with suppress(BrokenExecutor), _deaf_to_the_terminal():
            return self._pool.submit(fn, *args, **kwargs)
        self._pool = self._start()
        with _deaf_to_the_terminal():
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Without `wait`, running work is stopped too."""
        if not wait:
            self._held_end.close()
            # A worker may die halfway through a result. The pool would await the rest while it held this end itself.
            if results := self._pool._result_queue:
                results._writer.close()  # type: ignore[attr-defined]
        self._pool.shutdown(cancel_futures=cancel_futures)
        self._held_end.close()
        self._lifeline.close()


@contextmanager
def _deaf_to_the_terminal() -> Iterator[None]:
    """A process started in this block gets no Ctrl-C or hang-up, even as it starts. This one gets them afterwards.

    A terminal signals all its processes, and the pool's resource tracker would die before the pool is done with it.
    """
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def jobs_for(pieces: int, jobs: int | None = None) -> int:
    """No more processes than pieces of work. With no `jobs`, one for each core that affinity and quotas leave us."""
    if jobs is None and pieces > 1:
        from joblib import cpu_count

        jobs = cpu_count()
    return min(pieces, jobs or 1)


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
        pool = _Processes(jobs)
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            raise
        pool.shutdown(cancel_futures=True)
    else:
        yield InlineExecutor()


async def outcome_of(work: Future[T]) -> T:
    """Await submitted work. Raises WorkersLost if the pool or the cluster failed, and not the function."""
    awaited = asyncio.wrap_future(work)
    await asyncio.wait([awaited])
    if not awaited.cancelled():
        awaited.exception()  # or asyncio would log it as never seen
    return _result(work)


def results_in_order(executor: Executor, function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """Map a pure function, yielding each result once those before it are ready. Work lost with a worker is redone."""
    if isinstance(executor, InlineExecutor):
        yield from map(function, items)
        return
    submitted = ((item, executor.submit(function, item)) for item in items)
    pending = deque(islice(submitted, _AHEAD))
    while pending:
        for _ in range(_TRIES - 1):
            if not _was_lost(pending[0][1]):
                break
            pending = deque(
                (item, executor.submit(function, item) if _was_lost(work) else work) for item, work in pending
            )
        result = _result(pending.popleft()[1])
        pending.extend(islice(submitted, 1))
        yield result


def _was_lost(work: Future[T]) -> bool:
    """Wait for work, and tell whether its pool broke. Dask redoes lost work by itself."""
    with suppress(CancelledError):
        return isinstance(work.exception(), BrokenExecutor)
    return False


def _result(work: Future[T]) -> T:
    try:
        error = work.exception()
    except CancelledError:
        raise WorkersLost("the workers dropped their work; check that the scheduler is still running") from None
    if isinstance(error, BrokenExecutor) or type(error).__module__.startswith("distributed."):
        raise WorkersLost(f"the workers failed: {error}") from None
    return work.result()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("cluster", "--scheduler") from None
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


def _follow(lifeline: Connection, collection_thresholds: tuple[int, int, int]) -> None:
    """Leave Ctrl-C to the parent, and exit when it lets go of the lifeline, as it does even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*collection_thresholds)

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
