"""The ladder's levels: whether the scientist solves each, and what a world costs. It takes about 30 minutes.

The scientist is scored on every draw, whether or not the gate would keep it: the gate runs the same scientist, so on
the kept worlds alone it could hardly fail. Give levels to try only those.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.measure import WORLDSMITH, Figure, Workspace, run
from worldsmith.audit import audit_world, manual_with_examples
from worldsmith.bases.code import BASE
from worldsmith.explore.identifiable import check_identifiable, explored
from worldsmith.store import seal
from worldsmith.verify.code.guessing import guessers_scores
from worldsmith.verify.code.stakes import SPREAD_FROM_LEVEL, dearest_rule
from worldsmith.world import Question

SEEDS = range(2001, 2011)


@dataclass(frozen=True)
class Draw:
    score: float
    probes: int
    is_rejected: bool
    guess: float
    stake: float
    unrequired: int
    depth: float
    deepest: int
    calls: float


def draw(level: int, seed: int) -> Draw:
    """The steps of a build, carried on past any check that fails."""
    semantics = BASE.compile(BASE.draw_level(seed, level))
    materials = BASE.forge(semantics)
    tasks, brief = materials.tasks, BASE.brief(semantics, materials)
    scientist = BASE.explorer("scientist", brief)
    checks = [*BASE.check(semantics), *materials.checks, *BASE.verify(semantics, materials)]
    checks.append(check_identifiable(scientist, semantics, brief.budget))
    manual = manual_with_examples(semantics.wording.manual, materials.examples)
    checks += audit_world(seal(BASE, semantics, replace(materials, checks=tuple(checks)), manual))
    needed = ("rules", "tasks", "identifiable")
    faults = [each for each in checks if each.status == "failed" or (each.status == "unknown" and each.name in needed)]
    evidence = explored(scientist, semantics, brief.budget)
    questions = [Question(task.prompt, {key: task.details.get(key) for key in BASE.aids}) for task in tasks]
    replies = [scientist.answer(evidence, question) for question in questions]
    guesses = guessers_scores(tasks, semantics.language)
    drawn = Draw(
        score=mean(semantics.grade(*each).outcome == "right" for each in zip(tasks, replies, strict=True)),
        probes=len(evidence.observations),
        is_rejected=bool(faults),
        guess=max(score for by_guesser in guesses.values() for score in by_guesser.values()),
        stake=dearest_rule(tasks, semantics.changes, semantics.language)[1] / len(tasks),
        unrequired=len(semantics.changes.keys() - {rule_id for task in tasks for rule_id in task.requires}),
        depth=mean(task.details["depth"] for task in tasks),
        deepest=max(task.details["depth"] for task in tasks),
        calls=mean(len(text.splitlines()) for task in tasks for text in task.details.get("programs", ())),
    )
    print(level, seed, drawn, *(f"{each.name}: {each.detail[:150]}" for each in faults), file=sys.stderr, flush=True)
    return drawn


def of_level(level: int) -> Iterator[Figure]:
    draws, label = [draw(level, seed) for seed in SEEDS], f"level {level}:"
    kept = [each for each in draws if not each.is_rejected]
    yield Figure(f"{label} scientist's mean score, on all draws", 100 * mean(d.score for d in draws), "%", at_least=90)
    yield Figure(f"{label} draws rejected", 100 * mean(d.is_rejected for d in draws), "%", at_most=30)
    yield Figure(f"{label} probes, mean, of {4 * (level + 4)}", mean(d.probes for d in draws))
    yield Figure(f"{label} best guesser, on any draw", 100 * max(d.guess for d in draws), "%", at_most=15)
    most = 100 / 3 if level >= SPREAD_FROM_LEVEL else None
    yield Figure(f"{label} most that one slip costs, in a kept world", 100 * max(d.stake for d in kept), "%", most)
    yield Figure(f"{label} rules that no task needs, in kept worlds", sum(d.unrequired for d in kept), at_most=0)
    yield Figure(f"{label} depth of a task, mean", mean(d.depth for d in draws))
    yield Figure(f"{label} depth of a task, greatest", max(d.deepest for d in draws))
    yield Figure(f"{label} calls in a contrast's program, mean", mean(d.calls for d in draws))


def cpu_seconds(level: int, seed: int, *then: str) -> float:
    """To generate a world, with any draws that are rejected, and then to run a command on it."""
    with TemporaryDirectory() as folder:
        options = ("--level", str(level), "--seed", str(seed), "--out", folder, "--built", "--json")
        generated = run(WORLDSMITH, "generate", "code", *options)
        [world] = json.loads(generated.output)["worlds"]
        return generated.cpu_seconds + run(WORLDSMITH, *then, Path(folder, world["name"]), cwd=folder).cpu_seconds


def times() -> Iterator[Figure]:
    seconds = mean(cpu_seconds(16, seed, "verify") for seed in SEEDS[:3])
    yield Figure("level 16: CPU to generate and verify, mean of 3", seconds, "s", at_most=30)
    bench = ("bench", "--preset", "lean", "--trajectories", "1", "--out", "run")
    seconds = sum(cpu_seconds(level, SEEDS[0], *bench) for level in (1, 2, 4, 8))
    yield Figure("levels 1, 2, 4 and 8: CPU to generate and bench the scientist", seconds, "s", at_most=60)


def figures(space: Workspace, *levels: str) -> Iterator[Figure]:
    for level in levels or (2, 4, 8, 16, 32):
        yield from of_level(int(level))
    yield from () if levels else times()


def rating(space: Workspace) -> Iterator[Figure]:
    """`worldsmith ladder` with no model, which takes the scientist to level 8."""
    climbed = run(WORLDSMITH, "ladder", "--seed", "1", "--out", space.folder(), "--json")
    yield Figure("the scientist's ladder", climbed.seconds, "s", at_most=60)
    yield Figure("the scientist's ladder, CPU", climbed.cpu_seconds, "s", at_most=60)
    yield Figure("the low end of its rating", json.loads(climbed.output)["interval"][0] or 0, "level", at_least=8)
