"""From whatever names some worlds to those worlds, built."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from worldsmith.api import AnyWorld, load, several
from worldsmith.build import worlds_in
from worldsmith.errors import InputError
from worldsmith.world import World

Pool = AnyWorld | Iterable[AnyWorld]
"""One world or several. A folder stands for the built worlds in it, and each `NAME.yaml` with no built `NAME`."""


def members(pool: Pool) -> list[AnyWorld]:
    found = [member for reference in several(pool) for member in _expand(reference)]
    if not found:
        raise InputError("name at least one world")
    return found


def open_pool(pool: Pool) -> list[World]:
    worlds = [load(member).built for member in members(pool)]
    require_usable(worlds)
    return worlds


def require_usable(worlds: Iterable[World]) -> None:
    names: set[str] = set()
    for world in worlds:
        if not world.materials.tasks:
            raise InputError(f"{world.name} has no tasks, so there is nothing to measure")
        if world.name in names:
            raise InputError(f"the world {world.name} is named twice; drop one, or give each spec its own name")
        names.add(world.name)


def _expand(reference: AnyWorld) -> Sequence[AnyWorld]:
    inside = worlds_in(Path(reference)) if isinstance(reference, str | Path) else []
    # With none, it may be a shipped world's name that an unrelated folder shares.
    return inside or [reference]
