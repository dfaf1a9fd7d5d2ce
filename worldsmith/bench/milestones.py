"""A milestone: one fork of the conversation for the rule report, and one for each task and repeat."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from worldsmith.bench.conversation import Conversation
from worldsmith.bench.grading import Mark
from worldsmith.bench.journal import Slot, report_thread
from worldsmith.bench.messages import RequestFailed
from worldsmith.replies import last_block
from worldsmith.world import Task

Guard = Callable[[Callable[[], Awaitable[None]]], Coroutine[Any, Any, None]]
"""Runs a step, and turns whatever it raises into an orderly stop."""

_OVERFLOWED = "the main conversation had already filled the context"
# Forks are served a milestone at a time, while the provider still has that milestone's prefix in its cache.
_RANKS = itertools.count(1)


class Forks:
    """The forks of `parent` as it stands now. It may go on while they run."""

    def __init__(self, parent: Conversation, milestone: int) -> None:
        self._seat, self._milestone = parent.seat, milestone
        self._overflowed = parent.overflowed
        prefix = tuple(parent.messages)
        self._fork = partial(Conversation, parent.seat, has_tool=parent.has_tool, prefix=prefix, rank=next(_RANKS))
        if milestone not in self._seat.journal.past.fork_points:
            self._seat.journal.fork_point(milestone, parent.thread, len(prefix))

    async def run(self, guard: Guard) -> None:
        past = self._seat.journal.past
        steps: list[Callable[[], Awaitable[None]]] = []
        for task in self._seat.stage.tasks:
            for slot in (Slot(self._milestone, task.id, repeat) for repeat in range(self._seat.repeats)):
                if slot not in past.marks or past.marks[slot].outcome == "errored":
                    steps.append(partial(self._answer, task, slot))
        if self._milestone not in past.reports or past.reports[self._milestone].outcome == "errored":
            steps.insert(1, self._report)
        if steps:
            # The first fork goes alone, to put the prefix in the provider's cache for the rest.
            await guard(steps[0])
            await asyncio.gather(*map(guard, steps[1:]))

    async def _answer(self, task: Task, slot: Slot) -> None:
        seat, stage = self._seat, self._seat.stage
        mark = Mark("overflow", _OVERFLOWED)
        if not self._overflowed:
            fork = self._fork(slot.thread)
            fork.add(stage.prompts.task(task))
            try:
                first = await fork.ask("answer", task=task)
                mark = stage.grader.mark(task, [first])
                if mark.outcome == "no_answer" and not first.stop:
                    fork.add(stage.prompts.reminder())
                    mark = stage.grader.mark(task, [first, await fork.ask("answer", task=task)])
            except RequestFailed as failure:
                mark = Mark("errored", str(failure))
        seat.journal.mark(slot, mark)
        seat.advance()

    async def _report(self) -> None:
        seat, stage = self._seat, self._seat.stage
        mark = stage.grader.no_report("overflow", _OVERFLOWED)
        if not self._overflowed:
            fork = self._fork(report_thread(self._milestone))
            fork.add(stage.prompts.report())
            try:
                first = await fork.ask("report")
                mark = stage.grader.mark_report([first])
                if not first.stop and (last_block(first.text) is None or mark.grade.unparsed):
                    fork.add(stage.prompts.repair(mark.grade.unparsed))
                    mark = stage.grader.mark_report([first, await fork.ask("report")])
            except RequestFailed as failure:
                mark = stage.grader.no_report("errored", str(failure))
        seat.journal.report(self._milestone, mark)
        seat.advance()
