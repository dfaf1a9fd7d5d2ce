"""The `build` command."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from worldsmith.build import build_worlds, read_spec
from worldsmith.cli.output import (
    JobsOption,
    JsonFlag,
    SchedulerOption,
    print_checks,
    print_error,
    print_json,
    print_progress,
)
from worldsmith.errors import InputError, WorldsmithError
from worldsmith.files import require_writable
from worldsmith.store import save_world
from worldsmith.terminal import inert


def build(
    specs: Annotated[list[str], typer.Argument(metavar="SPEC...", help="Spec files or shipped worlds' names.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write it; several go in DIR/NAME.", show_default="built/NAME"),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Use this seed in place of the spec's.")] = None,
    jobs: JobsOption = 1,
    scheduler: SchedulerOption = None,
    json: JsonFlag = False,
) -> None:
    """Compile each spec, make its tasks, verify them, and write the built world."""
    from worldsmith.executors import open_executor

    loaded = [spec if seed is None else replace(spec, seed=seed) for spec in map(read_spec, specs)]
    files: dict[str, str] = {}
    for file, spec in zip(specs, loaded, strict=True):
        # Some file systems take names that differ only in case for one folder.
        if (name := spec.name.casefold()) in files:
            raise InputError(f"{files[name]} and {file} both name their world {spec.name}; rename one")
        files[name] = file
    alone = len(specs) == 1
    require_writable(out or Path("built"))
    print_progress(f"building {loaded[0].name if alone else f'{len(specs)} worlds'}")
    summaries: list[dict[str, Any]] = []
    status = 0
    with open_executor(jobs=jobs, scheduler=scheduler) as executor:
        for spec, world in zip(loaded, build_worlds(loaded, executor), strict=True):
            if isinstance(world, WorldsmithError):
                print_error(str(world))
                summaries.append({"name": spec.name, "error": str(world)})
                status = max(status, world.exit_status)
                continue
            folder = out if out and alone else (out or Path("built")) / world.name
            save_world(world, folder)
            checks, tasks = world.materials.checks, len(world.materials.tasks)
            summary = {"name": world.name, "path": str(folder), "fingerprint": world.fingerprint, "tasks": tasks}
            summaries.append(summary | {"checks": [asdict(check) for check in checks]})
            if not json:
                print_checks(checks)
                print(inert(f"wrote {folder}: {tasks} tasks, fingerprint {world.fingerprint[:16]}"), flush=True)
    if json:
        print_json(summaries[0] if alone else summaries)
    raise typer.Exit(status)
