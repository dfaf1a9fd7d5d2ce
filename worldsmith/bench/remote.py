"""Reaching a real model, from this process or from a cluster's workers.

A worker gets one request at a time and keeps nothing, so the journal, the caps and the answer key stay in one place,
and a lost worker loses only its requests in flight.
"""

from __future__ import annotations

import asyncio
import threading
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from worldsmith.bench.messages import Endpoint, Message, Request, RequestFailed
from worldsmith.bench.settings import Limits, Model, Price
from worldsmith.errors import InputError, WorldsmithError
from worldsmith.executors import outcome_of
from worldsmith.extras import missing_extra

_DISPATCH_SECONDS = 60
"""How long a request may wait for a worker, on top of its own timeout."""
_on_this_worker: dict[str, Endpoint] = {}


def connect(model: Model, limits: Limits, executor: Executor) -> Endpoint:
    if limits.max_cost is not None and known_price(model) is None:
        raise InputError(f"--max-cost needs the price of {model.label}, which is not known; give it with --price")
    return _ClusterEndpoint(model, limits.timeout, executor) if limits.scheduler else _open(model, limits.timeout)


def known_price(model: Model) -> Price | None:
    """The price given, or else the listed one for a short prompt. The list ships with pydantic-ai."""
    if model.price or model.base_url or not model.is_remote:
        return model.price
    try:
        import genai_prices
    except ImportError:
        raise missing_extra("models", model.name) from None
    provider, _, name = model.name.partition(":")
    read, written = (
        {"input_tokens": 1000, "cache_read_tokens": 1000},
        {"input_tokens": 1000, "cache_write_tokens": 1000},
    )
    kinds: list[dict[str, Any]] = [{"input_tokens": 1000}, {"output_tokens": 1000}, read, written]
    for seller in (provider, provider.partition("-")[0]):
        with suppress(LookupError):
            prices = [genai_prices.calc_price(genai_prices.Usage(**kind), name, provider_id=seller) for kind in kinds]
            return Price(*(float(price.total_price * 1000) for price in prices))
    return None


def _open(model: Model, timeout: float) -> Endpoint:
    try:
        from worldsmith.bench.providers import ModelEndpoint
    except ImportError:
        raise missing_extra("models", model.name) from None
    return ModelEndpoint(model, timeout)


class _ClusterEndpoint:
    def __init__(self, model: Model, timeout: float, executor: Executor) -> None:
        self._model, self._timeout, self._executor = model, timeout, executor

    async def reply(self, request: Request) -> Message:
        work = self._executor.submit(_reply_on_worker, self._model, self._timeout, replace(request, task=None))
        try:
            async with asyncio.timeout(self._timeout + _DISPATCH_SECONDS):
                outcome = await outcome_of(work)
        except TimeoutError:
            raise RequestFailed("transient", "no worker answered; check that the cluster still has workers") from None
        finally:
            work.cancel()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        """The workers keep their connections for the next run."""


def _reply_on_worker(model: Model, timeout: float, request: Request) -> Message | Exception:
    """A failure is returned and not raised, since Dask would log it with its arguments and its traceback."""
    from distributed import secede

    async def reply() -> Message | Exception:
        name = repr((model, timeout))
        try:
            if name not in _on_this_worker:
                _on_this_worker[name] = _open(model, timeout)
            return await _on_this_worker[name].reply(request)
        except RequestFailed as failure:
            return RequestFailed(failure.trouble, failure.cause, failure.retry_after)
        except WorldsmithError as error:
            return InputError(f"on a worker: {error}")

    # Waiting on a service takes no CPU, so give the worker its thread back.
    secede()  # type: ignore[no-untyped-call]
    with _starting:
        loop = _worker_loop()
    return asyncio.run_coroutine_threadsafe(reply(), loop).result()


_starting = threading.Lock()


@cache
def _worker_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="worldsmith requests", daemon=True).start()
    return loop
