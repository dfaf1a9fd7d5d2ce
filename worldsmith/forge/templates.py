"""Filling in the texts that a base ships: its starter spec, and its catalogue's templates."""

import json
import re
from itertools import product
from pathlib import Path
from string import Template

_CHOICE = re.compile(r"\{([^}]*)\}")


def starter_text(base: str, name: str) -> str:
    text = (Path(__file__).with_name(base) / "starter.yaml").read_text(encoding="utf-8")
    return Template(text).substitute(name=json.dumps(name, ensure_ascii=False))


def expanded(template: str, separator: str) -> list[str]:
    """A text for each way to choose one alternative within each pair of braces."""
    pieces = [piece.split(separator) for piece in _CHOICE.split(template)]
    return ["".join(choice) for choice in product(*pieces)]
