"""What an explorer is told. It depends on the base rules and their names, and never on a hidden rule."""

from __future__ import annotations

from pathlib import Path
from string import Template

from worldsmith.compile.logic.answers import DECLINE
from worldsmith.compile.logic.proofs import MAX_STEPS
from worldsmith.dsl.logic.base import Names, base_rules
from worldsmith.dsl.logic.formulas import MAX_NESTING
from worldsmith.dsl.logic.rules import PROOF
from worldsmith.world import Wording


def wording(names: Names) -> Wording:
    rules = base_rules()
    table = [
        f"- `{names.shown(name)}`: `{rule.schema}`. It {rule.words}."
        + (" Cite its two lines in either order." if rule.either_order else "")
        for name, rule in rules.items()
    ]
    values = {name: names.shown(name) for name in rules} | {
        "rules": "\n".join(table),
        "form": "\n".join(f"{name} unchanged" for name in (*map(names.shown, rules), PROOF)),
        "max_steps": f"{MAX_STEPS:,}",
        "max_nesting": str(MAX_NESTING),
        "decline": DECLINE,
    }

    def text(name: str) -> str:
        template = (Path(__file__).parent / "prompts" / f"{name}.md").read_text(encoding="utf-8")
        return Template(template).substitute(values).strip()

    return Wording(text("manual"), text("probing"), text("answering"), text("reporting"), text("reminder"))
