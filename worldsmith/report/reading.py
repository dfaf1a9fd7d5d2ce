"""Reading any set of runs: what may be pooled, what must be kept apart, and what a public report must not name."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from worldsmith.bench.journal import Key
from worldsmith.bench.manifest import Style, WorldEntry
from worldsmith.bench.runs import Run, Trajectory
from worldsmith.bench.settings import CONDITIONS
from worldsmith.bench.summary import Doubts
from worldsmith.errors import InputError
from worldsmith.report.diagnosis import Diagnosis, Diagnostician
from worldsmith.report.records import Arena, Entry, HiddenRule, Study, Trace
from worldsmith.report.tracing import Tracer
from worldsmith.report.transcripts import ROOM, pack_trajectory, pack_world
from worldsmith.seeds import digest

Runs = str | Path | Run | Iterable[str | Path | Run]

_NO_DIAGNOSIS = Diagnosis({}, {}, {})


def read_study(runs: Runs, *, public: bool = False, diagnose: bool = True) -> Study:
    """Without `diagnose` there are no rule states and no transcripts, and no probe or reply is run again."""
    opened = _open(runs)
    warnings: list[str] = []
    names = [f"run {number}" if public else str(run.folder) for number, run in enumerate(opened, 1)]
    models = _model_labels(opened, warnings)
    places: dict[WorldEntry, list[tuple[int, Key]]] = defaultdict(list)
    for number, run in enumerate(opened):
        by_name = {world.name: replace(world, spec_digest="") for world in run.manifest.worlds}
        for key in run.manifest.keys():  # noqa: SIM118
            places[by_name[key.world]].append((number, key))
    labels = _arena_labels(list(places), public, warnings)
    families = list(dict.fromkeys(place.fingerprint for place in places))
    room = 0 if public or not diagnose else ROOM
    waiting = sum(map(len, places.values()))
    doubts, arenas, entries = Doubts(), [], []
    for place, members in places.items():
        first_run, first_key = members[0]
        # A reader of its own, which goes when this arena is done, so that many worlds are never open at once.
        world = Run(opened[first_run].folder).world(first_key.world)
        if world.fingerprint != place.fingerprint:
            raise InputError(f"{opened[first_run].folder} holds another {place.name} than its run.json names")
        doctor = Diagnostician(world, place.budget.limits)
        rules = _rules(doctor, public=public, diagnose=diagnose)
        tracer = Tracer(world, place.tasks, {rule_id: rule.id for rule_id, rule in rules.items()})
        arena = Arena(
            label=labels[place],
            base=place.base,
            fingerprint="" if public else place.fingerprint,
            family=families.index(place.fingerprint),
            tasks=len(place.tasks),
            budget=place.budget,
            rules=tuple(rules.values()),
            floors=tracer.floors,
            key=pack_world(world, place.tasks) if room else "",
        )
        room = max(0, room - len(arena.key))
        traces: dict[tuple[str, str, Style], list[Trace]] = defaultdict(list)
        seen: dict[tuple[object, ...], int] = {}
        for number, key in members:
            waiting -= 1
            trajectory = opened[number].trajectory(key)
            who = (models[number, key.model], key.condition, opened[number].manifest.style)
            if len(opened) > 1 and (twin := seen.setdefault((who, _content(trajectory)), number)) != number:
                warnings.append(f"{names[number]} repeats trajectories of {who[0]} from {names[twin]}; they count once")
                continue
            doubts.see(replace(trajectory, key=key._replace(model=who[0])))
            diagnosis = doctor.diagnose(trajectory) if diagnose else _NO_DIAGNOSIS
            packed = pack_trajectory(trajectory, diagnosis, room // (waiting + 1)) if room else ""
            room -= len(packed)
            facts = (trajectory.complete, len(trajectory.probes), trajectory.spending, trajectory.donor)
            traces[who].append(Trace(number, key.trajectory, *facts, tracer.points(trajectory, diagnosis), packed))
        for (model, condition, style), held in sorted(traces.items(), key=lambda item: CONDITIONS.index(item[0][1])):
            entries.append(Entry(arena, model, condition, style, tuple(held)))
            if len(sources := dict.fromkeys(names[trace.run] for trace in held)) > 1:
                warnings.append(f"the trajectories of {model} in {arena.label} are pooled from {', '.join(sources)}")
        arenas.append(arena)
    warnings += doubts.warnings(quote=not public)
    return Study(tuple(arenas), tuple(entries), tuple(dict.fromkeys(warnings)), public)


def _open(runs: Runs) -> list[Run]:
    given = [runs] if isinstance(runs, str | Path | Run) else list(runs)
    if not given:
        raise InputError("name at least one run")
    folders = (run.folder if isinstance(run, Run) else Path(run) for run in given)
    distinct: dict[Path, Path] = {}
    for folder in folders:
        if folder.name in ("run.json", "summary.json", "answers.jsonl") and folder.is_file():
            folder = folder.parent
        distinct.setdefault(folder.resolve(), folder)
    return [Run(folder) for folder in distinct.values()]


def _rules(doctor: Diagnostician, *, public: bool, diagnose: bool) -> dict[str, HiddenRule]:
    world = doctor.world
    examples = [example.source for example in world.materials.examples] if diagnose else []
    shown = doctor.exposures(examples, limited=False)
    if public:
        # A generated world lists its rules in the catalogue's order, which would hint at what each is about.
        order = sorted(doctor.rules, key=lambda rule: digest(0, world.fingerprint, rule))
        return {rule: HiddenRule(f"rule {at}", "", "", rule in shown) for at, rule in enumerate(order, 1)}
    rules = (world.semantics.rules[rule] for rule in doctor.rules)
    return {rule.id: HiddenRule(rule.id, rule.text, rule.words, rule.id in shown) for rule in rules}


def _arena_labels(places: Sequence[WorldEntry], public: bool, warnings: list[str]) -> dict[WorldEntry, str]:
    families = list(dict.fromkeys(place.fingerprint for place in places))
    namesakes: dict[str, list[WorldEntry]] = defaultdict(list)
    for place in places:
        name = f"world {families.index(place.fingerprint) + 1}" if public else place.name
        namesakes[name].append(place)
    labels: dict[WorldEntry, str] = {}
    for name, group in namesakes.items():
        facts = [
            {"fingerprint": place.fingerprint[:8], "tasks": len(place.tasks)} | asdict(place.budget) for place in group
        ]
        labels.update(zip(group, _told_apart(name, facts), strict=True))
        if len(group) > 1:
            listed = "; ".join(labels[place] for place in group)
            warnings.append(f"{name} is not the same test in every run, so its scores are kept apart: {listed}")
    return labels


def _model_labels(runs: Sequence[Run], warnings: list[str]) -> dict[tuple[int, str], str]:
    """One label may stand for different settings in different runs. Instructions are numbered, never quoted."""
    instructions = list(dict.fromkeys(["", *(run.manifest.settings.instructions for run in runs)]))
    variants: dict[str, list[dict[str, Any]]] = defaultdict(list)
    positions = {}
    for number, run in enumerate(runs):
        for model in run.manifest.models:
            facts = model.pinned() | {"instructions": instructions.index(run.manifest.settings.instructions) or None}
            if facts not in variants[model.label]:
                variants[model.label].append(facts)
            positions[number, model.label] = variants[model.label].index(facts)
    labels = {label: _told_apart(label, group) for label, group in variants.items()}
    for label, group in labels.items():
        if len(group) > 1:
            warnings.append(f"{label} ran with different settings, so its scores are kept apart: {'; '.join(group)}")
    return {(number, label): labels[label][position] for (number, label), position in positions.items()}


def _told_apart(name: str, group: Sequence[Mapping[str, Any]]) -> list[str]:
    """The name, with the facts that differ within the group, and a number where those are not enough."""
    if len(group) == 1:
        return [name]
    differing = [key for key in group[0] if key != "extra" and any(facts[key] != group[0][key] for facts in group)]
    words = [[f"{key} {facts[key]}" for key in differing if facts[key] is not None] for facts in group]
    counts = Counter(map(tuple, words))
    for number, said in enumerate(words, 1):
        if counts[tuple(said)] > 1:
            said.append(f"variant {number}")
    return [f"{name} ({', '.join(said)})" if said else name for said in words]


def _content(trajectory: Trajectory) -> bytes:
    """Equal for a trajectory and its copy, which would otherwise pass for two samples and narrow an interval."""
    said = [(message.text, [call.arguments for call in message.calls]) for message in trajectory.transcript]
    answers = [[(answer.outcome, answer.reply) for answer in milestone.answers] for milestone in trajectory.milestones]
    return hashlib.sha256(json.dumps([trajectory.key.trajectory, said, answers]).encode()).digest()
