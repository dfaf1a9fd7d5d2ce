"""What every request passes through: the caps on spending, concurrency and rate, and the retries."""

from __future__ import annotations

import asyncio
import heapq
import itertools
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from worldsmith.bench.messages import Endpoint, Message, Request, RequestFailed, Usage, estimate_tokens
from worldsmith.bench.runs import cost_of
from worldsmith.bench.settings import Limits, Model, Price
from worldsmith.errors import ProviderError, WorldsmithError

_LONGEST_BACKOFF = 60
_LONGEST_RETRY_AFTER = 900
"""A service that asks for a longer wait has a daily or hourly quota, and the user should hear of it."""
_FIRST_CONTACT_RETRIES = 2
_FAILURES_IN_A_ROW = 25
"""So many requests that failed for good, with no reply between them, mean that the rest would fail too."""


Rank = tuple[int, int]
"""A request's place in the queue: its milestone's turn, which is 0 for exploration, then its conversation's age."""


class Stopped(Exception):
    """The run is stopping, so this request was not sent."""


class CapReached(WorldsmithError):
    exit_status = 1


class Brake:
    """Stops a whole run: no request starts, and those in flight land. It also keeps the run's spending."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._pulled = asyncio.Event()
        self.cause: BaseException | None = None
        self.tokens = 0
        self.cost = 0.0
        self.in_flight = 0

    def pull(self, cause: BaseException) -> None:
        self.cause = self.cause or cause
        self._pulled.set()

    async def guard(self, step: Callable[[], Awaitable[None]]) -> None:
        """Run a step, and turn whatever it raises into an orderly stop."""
        try:
            await step()
        except Stopped:
            pass
        except Exception as error:
            self.pull(error)

    def charge(self, usage: Usage, price: Price | None) -> None:
        self.tokens += usage.input_tokens + usage.output_tokens
        self.cost += cost_of(usage, price) or 0

    def check(self, *, paid: bool) -> None:
        most_cost, most_tokens = self._limits.max_cost, self._limits.max_tokens
        if paid and most_cost is not None and self.cost >= most_cost:
            self.pull(CapReached(f"spending has reached --max-cost {most_cost:g}; raise it to go on"))
        if paid and most_tokens is not None and self.tokens >= most_tokens:
            self.pull(CapReached(f"the run has reached --max-tokens {most_tokens}; raise it to go on"))
        if self.cause is not None:
            raise Stopped

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._pulled.wait()
            raise Stopped


class Lanes:
    """The requests that one service may have in flight. A lower rank goes first.

    A 429 halves their number, and each run of successes adds one back.
    """

    def __init__(self, limits: Limits, brake: Brake) -> None:
        self._most = self.width = limits.concurrency
        self._spacing = 60 / limits.requests_per_minute if limits.requests_per_minute else 0
        self._brake = brake
        self._busy = self._successes = 0
        self._waiting: list[tuple[Rank, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._next_start = self._narrowed = float("-inf")

    async def enter(self, rank: Rank) -> None:
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), turn))
        self._admit()
        await turn

    def leave(self) -> None:
        self._busy -= 1
        # A conversation that goes on gets to ask again first, while the server still has it in its cache.
        asyncio.get_running_loop().call_soon(self._admit)

    async def pace(self) -> None:
        while (wait := self._next_start - time.monotonic()) > 0:
            await self._brake.sleep(wait)
        self._next_start = time.monotonic() + self._spacing

    def succeeded(self) -> None:
        self._successes += 1
        if self._successes >= self.width and self.width < self._most:
            self.width, self._successes = self.width + 1, 0

    def throttled(self, sent: float, wait: float | None) -> None:
        # The requests already in flight met the same limit, so they do not narrow the lanes again.
        if sent > self._narrowed:
            self.width, self._successes, self._narrowed = max(1, self.width // 2), 0, time.monotonic()
        if wait:
            self._next_start = max(self._next_start, time.monotonic() + wait)

    def _admit(self) -> None:
        while self._waiting and self._busy < self.width:
            turn = heapq.heappop(self._waiting)[2]
            if not turn.done():
                self._busy += 1
                turn.set_result(None)


class Gate:
    """Sends one model's requests."""

    def __init__(self, model: Model, limits: Limits, brake: Brake, lanes: Lanes, notify: Callable[[str], None]) -> None:
        self._model, self._limits, self._brake, self._lanes, self._notify = model, limits, brake, lanes, notify
        self._answered = False
        self._paid = model.is_remote
        self._failures = 0
        self._jitter = random.Random()

    async def send(self, endpoint: Endpoint, request: Request, rank: Rank, keep: Callable[[Message], None]) -> Message:
        """Get a reply and `keep` it. Raises RequestFailed if this request fails for good, or Stopped."""
        await self._lanes.enter(rank)
        try:
            # A request keeps its lane while it waits to retry, or a failing service would get the whole queue at once.
            reply = await self._persist(endpoint, request)
            keep(reply)
        except (Stopped, RequestFailed):
            raise
        except Exception as error:
            self._brake.pull(error)
            raise Stopped from None
        finally:
            self._lanes.leave()
        return reply

    async def _persist(self, endpoint: Endpoint, request: Request) -> Message:
        attempt = 0
        while True:
            await self._lanes.pace()
            self._brake.check(paid=self._paid)
            sent = time.monotonic()
            self._brake.in_flight += 1
            try:
                return self._account(request, await endpoint.reply(request))
            except RequestFailed as failure:
                wait = self._wait_after(failure, request, attempt, sent)
            finally:
                self._brake.in_flight -= 1
            attempt += 1
            await self._brake.sleep(wait)

    def _account(self, request: Request, reply: Message) -> Message:
        self._answered, self._failures = True, 0
        self._lanes.succeeded()
        usage, price = reply.usage, self._model.price
        if usage is None:
            return reply
        self._paid = True
        if not usage.measured:
            usage = replace(
                usage, input_tokens=estimate_tokens(*request.messages), output_tokens=estimate_tokens(reply)
            )
        if price:
            usage = replace(usage, cost=price.of(usage))
        self._brake.charge(usage, None)
        if usage.cost is None and self._limits.max_cost is not None and self._model.is_remote:
            self._brake.pull(CapReached(f"the cost of a reply from {self._model.label} is unknown; give --price"))
        return replace(reply, usage=usage)

    def _wait_after(self, failure: RequestFailed, request: Request, attempt: int, sent: float) -> float:
        """Seconds until the next attempt. Raises if there is to be none."""
        label, retries = self._model.label, self._limits.retries
        if failure.trouble == "fatal" or (failure.trouble == "rejected" and not request.fork):
            raise ProviderError(f"{label}: {failure}")
        if (failure.retry_after or 0) > _LONGEST_RETRY_AFTER:
            raise ProviderError(f"{label} asks for a wait of {failure.retry_after:,.0f} s: {failure}")
        if failure.trouble == "unreachable":
            retries = retries if self._answered else min(retries, _FIRST_CONTACT_RETRIES)
            if attempt >= retries:
                raise ProviderError(f"cannot reach {self._model.service} for {label}: {failure}")
        if failure.trouble == "throttled":
            self._lanes.throttled(sent, failure.retry_after)
        if failure.trouble == "rejected" or attempt >= retries:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise ProviderError(f"{self._failures} requests in a row to {label} failed: {failure}")
            raise failure
        backoff = min(self._limits.backoff * 2 ** min(attempt, 20), _LONGEST_BACKOFF) * self._jitter.uniform(0.5, 1)
        wait: float = max(backoff, failure.retry_after or 0)
        self._notify(f"{label}: {failure}; retry {attempt + 1} of {retries} in {wait:.1f} s")
        return wait
