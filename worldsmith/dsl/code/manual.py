"""The manual, generated from the base language's rules, and the other texts that explain a code world."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from pathlib import Path
from string import Template

from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import ManualEntry, operations
from worldsmith.dsl.code.spec import read_addition
from worldsmith.dsl.code.terms import term_text
from worldsmith.dsl.code.words import term_words

_REMEMBERS = "The machine remembers: what a call gives may depend on earlier calls in the same run."
_LIMITS = {
    "probe_calls": "make {probe_calls} calls of operations other than EMIT as it runs",
    "probe_repeats": "begin {probe_repeats} turns of loops and calls of its own functions in all",
}
_TABLE = "| Call | What it gives | As a formula |\n"
_ROW = re.compile(r"^\| `([^`]+)` \| .*? \| `(.+)` \|$", re.MULTILINE)


def wording_text(name: str) -> str:
    return (Path(__file__).with_name("wording") / f"{name}.md").read_text(encoding="utf-8").strip()


def manual(language: Language, notice: str = "") -> str:
    """All that it says of the hidden rules is whether any reads a state."""
    rows = [_row(entry, language.names) for entry in language.entries.values() if entry.kind == "operation"]
    text = Template(wording_text("manual")).substitute(operations="\n".join(rows))
    notice = notice.strip() or (_REMEMBERS if any(rule.reads for rule in language.changes) else "")
    title, _, rest = text.partition("\n\n")
    return "\n\n".join(filter(None, (title, notice, rest)))


def probing(language: Language, protocol: Container[str]) -> str:
    """All that it says of the hidden rules is whether any is causal."""
    limits = "".join(f"\nIt may {text}, and it stops at the next." for key, text in _LIMITS.items() if key in protocol)
    text = wording_text("probing").replace("{calls_limit}", limits)
    if language.is_causal:
        text = text.replace("Any operation", "Unless the top of the manual says otherwise, any operation")
        text += f"\n{wording_text('probing_causes')}"
    return text.replace("EMIT", language.name("EMIT"))


def legend(language: Language) -> str:
    """All that it says of the hidden rules is whether any is causal."""
    return wording_text("legend") + f"\n\n{wording_text('legend_causes')}" * language.is_causal


def read_manual(text: str, names: Mapping[str, str]) -> Language:
    """The language that a manual describes, for a built-in explorer that has nothing else."""
    table = text.rpartition(_TABLE)[2].partition("\n\n")[0]
    rows = _ROW.findall(table)[len(operations()) :]
    return Language.of((), names, [read_addition(" -> ".join(row).replace(r"\|", "|")) for row in rows])


def _row(entry: ManualEntry, names: Mapping[str, str]) -> str:
    rule = entry.rule
    name, words = names.get(rule.target, rule.target), term_words(rule.body)
    notes = {
        "gather": f"`{name}(a, b, ...)`, with two or more arguments, takes them as its list, in the order written.",
        "from-zero": f"`{name}(b)` is short for `{name}(a, b)` with the value 0 for a.",
    }
    gathered = f", where {''.join(rule.parameters)} is the list of its arguments, of which there may be any number"
    meaning = " ".join(filter(None, [f"{words}{gathered * rule.gathers}.", entry.note, notes.get(entry.sugar)]))
    cells = (f"`{rule.head(names)}`", meaning, f"`{term_text(rule.body)}`")
    # A body holds no backslash, so the escape can be undone.
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
