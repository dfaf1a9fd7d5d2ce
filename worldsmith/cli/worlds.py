"""Commands on one world: build, check, probe, grade and verify."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from worldsmith.build import build_world, check_spec, load_semantics, load_world, verify_world
from worldsmith.cli.output import JsonFlag, WorldArgument, print_checks, print_json, print_progress
from worldsmith.dsl.spec import load_spec
from worldsmith.errors import InputError, suggest
from worldsmith.files import read_text
from worldsmith.store import open_world, save_world
from worldsmith.terminal import inert
from worldsmith.world import Check

SpecArgument = Annotated[str, typer.Argument(metavar="SPEC", help="A spec file or a shipped world's name.")]


def build(
    spec: SpecArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write it.", show_default="built/NAME")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Use this seed in place of the spec's.")] = None,
    json: JsonFlag = False,
) -> None:
    """Compile a spec, make its tasks, verify them, and write the built world."""
    loaded = load_spec(spec)
    print_progress(f"building {loaded.name}")
    world = build_world(loaded if seed is None else replace(loaded, seed=seed))
    folder = out or Path("built") / world.name
    save_world(world, folder)
    checks = world.materials.checks
    if json:
        summary = {"name": world.name, "path": str(folder), "fingerprint": world.fingerprint}
        print_json(summary | {"tasks": len(world.materials.tasks), "checks": [asdict(check) for check in checks]})
    else:
        print_checks(checks)
        print(inert(f"wrote {folder}: {len(world.materials.tasks)} tasks, fingerprint {world.fingerprint[:16]}"))


def check(spec: SpecArgument, json: JsonFlag = False) -> None:
    """Check a spec's form, rules and consistency, without making tasks."""
    _conclude(check_spec(load_spec(spec)), json)


def probe(
    world: WorldArgument,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A program or proof; - is standard input.")],
    json: JsonFlag = False,
) -> None:
    """Run one program or proof in a world, and print its feedback."""
    feedback = load_semantics(world).probe(read_text(file))
    if json:
        print_json({"feedback": feedback.text, "ok": feedback.ok})
    elif feedback.text:
        print(inert(feedback.text))


def grade(
    world: WorldArgument,
    task_id: Annotated[str, typer.Argument(metavar="TASK_ID", help="An id from tasks.jsonl or practice.jsonl.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="A whole reply; - is standard input.")],
    json: JsonFlag = False,
) -> None:
    """Grade a raw reply to one task."""
    reply = read_text(file)
    loaded = load_world(world)
    tasks = {task.id: task for task in (*loaded.materials.tasks, *loaded.materials.practice)}
    if task_id not in tasks:
        raise InputError(f"{loaded.name} has no task {task_id}; {suggest(task_id, tasks)}")
    verdict = loaded.semantics.grade(tasks[task_id], reply)
    if json:
        print_json({"outcome": verdict.outcome, "reason": verdict.reason})
    else:
        print(inert(f"{verdict.outcome}: {verdict.reason}" if verdict.reason else verdict.outcome))


def verify(
    built: Annotated[Path, typer.Argument(metavar="BUILT", help="A built world's folder.")], json: JsonFlag = False
) -> None:
    """Re-check a built world's fingerprint and evidence, with no solver and no search."""
    _conclude(verify_world(open_world(built)), json)


def _conclude(checks: list[Check], json: bool) -> None:
    passed = all(check.status != "failed" for check in checks)
    if json:
        print_json({"passed": passed, "checks": [asdict(check) for check in checks]})
    else:
        print_checks(checks)
    if not passed:
        raise typer.Exit(1)
