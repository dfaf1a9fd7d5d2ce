"""Spec files: finding one, reading it, and resolving `extends`."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from worldsmith.dsl.document import read_document
from worldsmith.errors import Diagnostic, InputError, Located, SpecError, place_of, suggest
from worldsmith.files import read_text
from worldsmith.world import SPEC_FORMAT, Spec

_PACKAGE = Path(__file__).parent.parent
_MAX_ANCESTORS = 32


@cache
def schema() -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads((_PACKAGE / "dsl" / "spec.schema.json").read_text(encoding="utf-8"))
    return loaded


def shipped_specs() -> dict[str, Path]:
    """The worlds that come with worldsmith: inside the package in a wheel, and beside it in a checkout."""
    folder = _PACKAGE / "worlds" if (_PACKAGE / "worlds").is_dir() else _PACKAGE.parent / "worlds"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_spec(reference: str | Path) -> Path:
    """The file that a path or a shipped name stands for."""
    path, shipped = Path(reference), shipped_specs()
    if str(reference) == "-" or (path.exists() and not path.is_dir()):
        return path
    if str(reference) in shipped:
        return shipped[str(reference)]
    if path.is_dir():
        raise InputError(f"{reference} is a folder, but not a built world: it has no world.json")
    neighbours = [str(other) for other in sorted(path.parent.glob("*.yaml"))]
    raise InputError(
        f"there is no world or spec file at {reference}; {suggest(str(reference), [*shipped, *neighbours])}"
    )


def load_spec(reference: str | Path) -> Spec:
    """Read a spec file or a shipped spec."""
    path = find_spec(reference)
    return parse_spec(read_text(path), path)


def parse_spec(text: str, path: Path = Path("<spec>")) -> Spec:
    """Read a spec's text. `path` names it in errors, and is where `extends` starts from."""
    data = _resolve(text, path, ())
    missing = [key for key in ("name", "base", "rules") if key not in data]
    if missing:
        examples = {"name": "name: my-world", "base": "base: code", "rules": "rules: {}"}
        raise SpecError(
            *(Diagnostic(f"{path} has no `{key}`", fix=f"add a line such as `{examples[key]}`") for key in missing)
        )
    spec = Spec.from_json(data)
    emphasised = spec.tasks.emphasis.rules if spec.tasks.emphasis else ()
    problems = [
        Diagnostic.within(rule_id, f"emphasis names {rule_id}, which is not a rule", fix=suggest(rule_id, spec.rules))
        for rule_id in emphasised
        if rule_id not in spec.rules
    ]
    if problems:
        raise SpecError(*problems)
    return spec


def _resolve(text: str, path: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    _refuse_newer(text, path)
    data: dict[str, Any] = read_document(text, str(path), schema())
    if "base" in data and (place := place_of(data["base"])):
        data["base"] = Located.at(data["base"].lower(), place)
    parent = _parent(data.pop("extends"), path, descendants) if "extends" in data else {}
    merged = parent | data
    for key in ("names", "protocol", "tasks"):
        merged[key] = parent.get(key, {}) | data.get(key, {})
    if "rules" in data:
        merged["rules"] = _merge_rules(parent.get("rules", {}), data["rules"])
    return merged


def _refuse_newer(text: str, path: Path) -> None:
    """A newer format may have keys that this schema lacks, so say that before saying anything else."""
    for line in text.split("\n"):
        key, _, value = line.partition(":")
        number = value.partition("#")[0].strip(" ,")
        if key.strip('"{ ') == "worldsmith" and number.isdecimal() and int(number[:9]) > SPEC_FORMAT:
            raise InputError(
                f"{path} has spec format {number}, but this release reads {SPEC_FORMAT}; upgrade worldsmith"
            )


def _parent(reference: str, path: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    beside = path.parent / reference
    parent = beside if beside.is_file() else shipped_specs().get(reference)
    if parent is None:
        fix = "give a path relative to this file, or a shipped world's name"
        raise SpecError(Diagnostic.within(reference, f"there is no spec at {beside}", fix=fix))
    chain = (*descendants, path.resolve())
    if parent.resolve() in chain or len(chain) > _MAX_ANCESTORS:
        route = " -> ".join(link.name for link in (*chain, parent))
        problem = "goes in a cycle" if parent.resolve() in chain else f"goes over {_MAX_ANCESTORS} files deep"
        raise SpecError(Diagnostic.within(reference, f"extends {problem}: {route}", fix="remove one of the links"))
    return _resolve(read_text(parent), parent, chain)


def _merge_rules(inherited: dict[str, str], own: dict[str, str | None] | list[str]) -> dict[str, str]:
    rules = dict(inherited)
    if isinstance(own, list):
        free_ids = (rule_id for n in range(1, len(rules) + len(own) + 1) if (rule_id := f"R{n:02}") not in inherited)
        return rules | dict(zip(free_ids, own, strict=False))
    problems = []
    for rule_id, text in own.items():
        if text is not None:
            rules[rule_id] = text
        elif rules.pop(rule_id, None) is None:
            problems.append(
                Diagnostic.within(rule_id, f"there is no rule {rule_id} to remove", fix=suggest(rule_id, rules))
            )
    if problems:
        raise SpecError(*problems)
    return rules
