"""The manual, generated from the base language's rules, and the other texts that explain a code world."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from string import Template

from worldsmith.dsl.code.rules import Entry, base_entries, operations
from worldsmith.dsl.code.terms import term_text, term_words


def wording_text(name: str) -> str:
    return (Path(__file__).with_name("wording") / f"{name}.md").read_text(encoding="utf-8").strip()


def manual(names: Mapping[str, str]) -> str:
    rows = [_row(base_entries()[target], names) for target in operations()]
    return Template(wording_text("manual")).substitute(operations="\n".join(rows))


def _row(entry: Entry, names: Mapping[str, str]) -> str:
    rule = entry.rule
    name, words = names.get(rule.target, rule.target), term_words(rule.body)
    notes = {
        "gather": f"`{name}(a, b, ...)`, with two or more arguments, takes them as its list, in the order written.",
        "from-zero": f"`{name}(b)` is short for `{name}(a, b)` with the value 0 for a.",
    }
    gathered = f", where {rule.parameters[0]} is the list of its arguments, of which there may be any number"
    meaning = " ".join(filter(None, [f"{words}{gathered * rule.gathers}.", entry.note, notes.get(entry.sugar)]))
    return f"| `{rule.head(names)}` | {meaning} | `{term_text(rule.body)}` |"
