"""An MCP server on standard input and output, through which an outside agent explores one world."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from importlib.metadata import version

from worldsmith.adapters.sitting import Sitting
from worldsmith.bench.exam import Exam
from worldsmith.errors import WorldsmithError
from worldsmith.extras import missing_extra

try:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ModuleNotFoundError:
    raise missing_extra("mcp", "`worldsmith serve`") from None

_STEPS = (
    "Read `manual` first. Then experiment with `probe`, within the budget. When you are ready, call `start_exam`, "
    "which ends probing for good. Give `answer` for each task, and then `report_rules`. "
    "`status` tells you where you are, also after a restart. Learn about the world through these tools alone."
)
_FAULT = "The server has a fault. Stop, and ask the user to read its log and restart it; the exam will resume."
# Long enough for a mistake to end the command. A build goes on behind the handshake, which clients soon give up on.
_OPENING_SECONDS = 3


def serve(open_exam: Callable[[], Exam], log: Callable[[str], None]) -> None:
    """Serve until the client hangs up. `log` hears of faults, whose words might tell an agent of the rules."""
    # One thread does all the work, so calls that arrive together are journalled one after another.
    with ThreadPoolExecutor(1) as worker:
        opening = worker.submit(lambda: Sitting(open_exam()))
        if wait([opening], _OPENING_SECONDS).done:
            opening.result()
        desk = _Desk(opening, log)

        async def call(step: Callable[[Sitting], str]) -> str:
            return await asyncio.wrap_future(worker.submit(desk.take, step))

        server = MCPServer("worldsmith", instructions=_STEPS, version=version("worldsmith"), log_level="WARNING")
        reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)

        @server.tool(annotations=reads, structured_output=False)
        async def manual() -> str:
            """The world's manual, which may be wrong, with worked examples, the answer formats and the probe budget."""
            return await call(_manual)

        @server.tool(annotations=reads, structured_output=False)
        async def status() -> str:
            """Your probes so far with their feedback, and what to do next."""
            return await call(_status)

        @server.tool(structured_output=False)
        async def probe(source: str) -> str:
            """Run one probe in the world and return its feedback. Each probe starts afresh, and each call counts."""
            return await call(lambda sitting: _probe(sitting, source))

        @server.tool(structured_output=False)
        async def start_exam() -> str:
            """End probing for good, and get the first task."""
            return await call(_start)

        @server.tool(structured_output=False)
        async def answer(task_id: str, reply: str) -> str:
            """Answer the current task once, in the manual's answer format, and get the next. No verdict is given."""
            return await call(lambda sitting: _answer(sitting, task_id, reply))

        @server.tool(structured_output=False)
        async def report_rules(reply: str) -> str:
            """After the last task, submit the rule report in a fenced block. This ends the exam."""
            return await call(lambda sitting: _report(sitting, reply))

        @server.tool(structured_output=False)
        async def give_up() -> str:
            """End the exam now. Every task that you have not answered counts as wrong."""
            return await call(_give_up)

        try:
            server.run("stdio")
        finally:
            worker.submit(lambda: opening.result().exam.close()).result()


class _Desk:
    """Takes each step of the exam, until the first fault."""

    def __init__(self, opening: Future[Sitting], log: Callable[[str], None]) -> None:
        self._opening, self._log = opening, log
        self._faulty = False

    def take(self, step: Callable[[Sitting], str]) -> str:
        # After a fault, memory may hold a probe that the journal lacks, and showing it would give it for free.
        if self._faulty:
            raise ToolError(_FAULT)
        try:
            sitting = self._opening.result()
            text = step(sitting)
            if sitting.over:
                # Write the summary now, since clients often kill a server that they have finished with.
                sitting.exam.close()
        except ToolError:
            raise
        except Exception as error:
            self._faulty = True
            self._log(str(error) if isinstance(error, WorldsmithError) else f"a fault in worldsmith: {error!r}")
            raise ToolError(_FAULT) from None
        return text.encode("utf-8", "backslashreplace").decode()


def _manual(sitting: Sitting) -> str:
    prompts = sitting.exam.stage.prompts
    budget = f"You may run {prompts.budget.rounds * prompts.budget.probes} probes in all."
    return f"{prompts.system().text}\n\n# Probes\n\n{prompts.probing()}\n\n{budget} {_STEPS}"


def _status(sitting: Sitting) -> str:
    shown = sitting.exam.stage.prompts.shown_probes(sitting.exam.budget.probes)
    return "\n\n".join([*shown, _next(sitting)])


def _next(sitting: Sitting) -> str:
    exam, task = sitting.exam, sitting.task
    if not exam.started:
        return f"Probes left: {exam.probes_left}." + ("" if exam.probes_left else " Call `start_exam`.")
    if task is not None:
        return f"{sitting.place}. Call `answer` with task_id {task.id}.\n\n{exam.stage.prompts.task(task).text}"
    if not sitting.over:
        return f"Every task is answered. Call `report_rules`.\n\n{exam.stage.prompts.report().text}"
    return sitting.result()


def _probe(sitting: Sitting, source: str) -> str:
    if not sitting.exam.probes_left:
        raise ToolError(f"Not run: probing is over. {_next(sitting)}")
    if not source.strip():
        raise ToolError(sitting.exam.stage.prompts.say("malformed"))
    return f"{sitting.exam.stage.prompts.feedback(sitting.exam.probe(source))}\n\n{_next(sitting)}"


def _start(sitting: Sitting) -> str:
    sitting.exam.start()
    return _next(sitting)


def _answer(sitting: Sitting, task_id: str, reply: str) -> str:
    if not sitting.exam.started:
        raise ToolError("Not taken: the exam has not started. Call `start_exam` when you have finished probing.")
    if sitting.task is None or sitting.task.id != task_id:
        raise ToolError(f"Not taken: only the current task can be answered, and only once. {_next(sitting)}")
    if reminder := sitting.answer(sitting.task, reply):
        raise ToolError(f"Not taken. {reminder} Your next answer to {task_id} is final.")
    return f"Taken. {_next(sitting)}"


def _report(sitting: Sitting, reply: str) -> str:
    if not sitting.exam.started or sitting.task is not None or sitting.over:
        raise ToolError(f"Not taken: the one rule report comes after the last task. {_next(sitting)}")
    if repair := sitting.report(reply):
        raise ToolError(f"Not taken. {repair} Your next report is final.")
    return _next(sitting)


def _give_up(sitting: Sitting) -> str:
    sitting.finish()
    return _next(sitting)
