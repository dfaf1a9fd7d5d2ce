"""A cause's shape: its test, updates and gates, whichever operations and registers they are attached to.

Every level has operations of its own, so this is all that two levels can share. `--split` and `--unlike` go by it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping

from worldsmith.dsl.code.rules import CodeRule
from worldsmith.forge.code.law_grammar import ARGUMENT_GATES, Cause, kind_and_test, parent_of
from worldsmith.forge.draw import side
from worldsmith.world import Split

_REGISTER = re.compile(r"\bh[0-9]+\b")
_LAW = re.compile(r"after \S+, b\) set (h[0-9]+) = (.*?)(?: when (.*))?")
_READER = re.compile(r".* -> .* if ((h[0-9]+) .*) else .*")


def is_admitted(cause: Cause, split: Split | None, excluded: Collection[str]) -> bool:
    kind, test = kind_and_test(cause.test)
    laws = [
        (kind.updates[update], ARGUMENT_GATES[gate] if parent_of(gate) is None else None)
        for _, update, gate in cause.writers
    ]
    return (shape := _shape(test, laws)) not in excluded and split in (None, side("code", shape))


def shapes_in(rules: Mapping[str, CodeRule]) -> dict[str, str]:
    """For each law and reader of a level, the shape of its cause."""
    laws = {rule_id: found for rule_id, rule in rules.items() if (found := _LAW.fullmatch(rule.text()))}
    shapes: dict[str, str] = {}
    for rule_id, rule in rules.items():
        if reader := _READER.fullmatch(rule.text()):
            own = {key: law for key, law in laws.items() if law[1] == reader[2]}
            parts = [(law[2], None if _REGISTER.search(law[3] or "") else law[3] or "True") for law in own.values()]
            shapes |= dict.fromkeys((rule_id, *own), _shape(reader[1], parts))
    return shapes


def _shape(test: str, laws: Iterable[tuple[str, str | None]]) -> str:
    """A gate of None is another register's."""
    texts = (_REGISTER.sub("x", f"{update} when {gate or 'gated'}") for update, gate in laws)
    return "; ".join([_REGISTER.sub("x", test), *sorted(texts)])
