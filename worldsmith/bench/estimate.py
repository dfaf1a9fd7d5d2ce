"""What a run would ask and cost, found by rehearsing the protocol with a stand-in for the model."""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from worldsmith.bench.conditions import explore
from worldsmith.bench.conversation import Conversation, Seat
from worldsmith.bench.folder import Plan, Stage
from worldsmith.bench.gate import Brake, Gate, Lanes
from worldsmith.bench.journal import Journal, Key
from worldsmith.bench.messages import TOOL_NAME, Call, Message, Request, Usage, estimate_tokens
from worldsmith.bench.remote import known_price
from worldsmith.bench.runs import Run
from worldsmith.bench.settings import Limits, Model
from worldsmith.replies import fenced

REPLY_TOKENS = 1000
"""Assumed for each reply, unless the cap is lower. A model that reasons at length can take ten times as many."""
_KEPT_CHARACTERS = 600
"""Assumed for the part of a reply that later requests carry."""


@dataclass(frozen=True)
class Estimate:
    """What is left to do for one world, model and condition. `forks` is exact; the rest assumes every probe is used."""

    world: str
    model: str
    condition: str
    forks: int
    requests: int
    input_tokens: int
    cached_tokens: int
    """The part of `input_tokens` that an earlier request has sent."""
    output_tokens: int
    cost: float | None
    cost_without_cache: float | None


@dataclass
class Rehearsal:
    """One trajectory's main conversation: each request made, and the messages that each milestone forks."""

    main: list[Message] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    prefixes: dict[int, tuple[Message, ...]] = field(default_factory=dict)


def estimate(plan: Plan) -> list[Estimate]:
    manifest = plan.manifest
    done = _settled(plan)
    found = []
    for entry in manifest.worlds:
        stage = plan.stages[entry.name]
        for model in manifest.models:
            for condition, rehearsal in rehearse(stage, manifest.settings.conditions, model.text_tools).items():
                keys = [Key(entry.name, model.label, condition, n) for n in range(manifest.settings.trajectories)]
                totals = sum((_left(plan, key, rehearsal, done) for key in keys), Counter[str]())
                found.append(_priced(keys[0], model, totals))
    return found


def rehearse(stage: Stage, conditions: Sequence[str], text_tools: bool) -> dict[str, Rehearsal]:
    """Hold each condition's main conversation with a stand-in that uses every probe. Nothing is sent or kept."""
    rehearsals: dict[str, Rehearsal] = {}

    async def hold(condition: str) -> None:
        rehearsal = rehearsals[condition] = Rehearsal()

        def reached(conversation: Conversation, number: int) -> None:
            rehearsal.prefixes[number] = tuple(conversation.messages)
            rehearsal.main = conversation.messages

        limits = Limits()
        brake = Brake(limits)
        gate = Gate(Model("stand-in"), limits, brake, Lanes(limits, brake), print)
        journal = Journal(None, Key(stage.world.name, "stand-in", condition, 0))
        seat = Seat(stage, journal, gate, _StandIn(stage, rehearsal.requests), text_tools, 1, lambda: None)
        await explore(seat, condition, rehearsals.get("autonomous", Rehearsal()).main, reached)

    for condition in conditions:
        asyncio.run(hold(condition))
    return rehearsals


class _StandIn:
    def __init__(self, stage: Stage, requests: list[Request]) -> None:
        self._probes = stage.world.materials.probes or ("(a probe)",)
        self._requests = requests

    async def reply(self, request: Request) -> Message:
        self._requests.append(request)
        prose = "(the model's reply)".ljust(_KEPT_CHARACTERS)
        if not request.probes_left:
            return Message("assistant", prose)
        source = self._probes[len(self._requests) % len(self._probes)]
        if request.tool == "absent":
            return Message("assistant", f"{fenced(source)}\n{prose}")
        return Message(
            "assistant", prose, (Call(f"call-{len(self._requests)}", TOOL_NAME, json.dumps({"source": source})),)
        )

    async def close(self) -> None:
        """It holds nothing open."""


_Settled = dict[Key, tuple[set[tuple[int, str, int]], int]]


def _settled(plan: Plan) -> _Settled:
    """For each trajectory on disk, its settled forks (a report has no task) and the last milestone reached."""
    found: _Settled = {}
    for trajectory in Run(plan.folder).trajectories() if plan.earlier else ():
        forks = {
            (m.number, a.task, a.repeat) for m in trajectory.milestones for a in m.answers if a.outcome != "errored"
        }
        forks |= {(m.number, "", 0) for m in trajectory.milestones if m.report and m.report.outcome != "errored"}
        reached = [m.number for m in trajectory.milestones if m.transcript_length is not None]
        found[trajectory.key] = (forks, max(reached, default=-1))
    return found


def _left(plan: Plan, key: Key, rehearsal: Rehearsal, done: _Settled) -> Counter[str]:
    settings, stage = plan.manifest.settings, plan.stages[key.world]
    settled, reached = done.get(key, (set(), -1))
    milestones = plan.manifest.milestones(key)
    totals: Counter[str] = Counter()
    behind = len(rehearsal.prefixes.get(reached, ()))
    for request in rehearsal.requests if reached < milestones[-1] else ():
        if len(request.messages) > behind:
            last_reply = max((at for at, m in enumerate(request.messages) if m.role == "assistant"), default=0)
            cached = estimate_tokens(*request.messages[:last_reply])
            totals.update(requests=1, input=estimate_tokens(*request.messages), cached=cached)
    prompts = {
        (task.id, repeat): stage.prompts.task(task) for task in stage.tasks for repeat in range(settings.repeats)
    }
    prompts["", 0] = stage.prompts.report()
    for number in milestones:
        if number == 0 and settings.shares_first_milestone(key.condition):
            continue
        asked = [prompt for fork, prompt in prompts.items() if (number, *fork) not in settled]
        prefix = estimate_tokens(*rehearsal.prefixes[number])
        tokens = {"input": prefix * len(asked) + estimate_tokens(*asked), "cached": prefix * max(0, len(asked) - 1)}
        totals.update(forks=len(asked), requests=len(asked), **tokens)
    return totals


def _priced(key: Key, model: Model, totals: Counter[str]) -> Estimate:
    if not model.is_remote:
        return Estimate(*key[:3], totals["forks"], 0, 0, 0, 0, 0.0, 0.0)
    output = totals["requests"] * min(model.max_output_tokens or REPLY_TOKENS, REPLY_TOKENS)
    usage = Usage(totals["input"], output, totals["cached"])
    price = known_price(model)
    costs = (price.of(usage), price.of(replace(usage, cache_read_tokens=0))) if price else (None, None)
    return Estimate(*key[:3], totals["forks"], totals["requests"], totals["input"], totals["cached"], output, *costs)
