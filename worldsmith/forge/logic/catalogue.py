"""The catalogue of logic rules."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Literal

import yaml

from worldsmith.dsl.logic.base import Names
from worldsmith.dsl.logic.parser import parse_rule
from worldsmith.dsl.logic.rules import Patch

Section = Literal["mild", "rare", "forms"]


@dataclass(frozen=True)
class Template:
    text: str
    section: Section
    patches: tuple[Patch, ...]


@cache
def catalogue() -> tuple[Template, ...]:
    sections = yaml.safe_load(Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8"))
    names = Names()
    return tuple(
        Template(text, section, tuple(parse_rule(rule, names) for rule in _expanded(text)))
        for section, texts in sections.items()
        for text in texts
    )


def _expanded(template: str) -> list[str]:
    pieces = [piece.split("/") for piece in re.split("[{}]", template)]
    return ["".join(choice) for choice in product(*pieces)]
