"""The base's inference rules, and the names by which a world knows them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from worldsmith.dsl.logic.grammar import parse_tree, read_schema
from worldsmith.dsl.logic.rules import PROOF, Schema
from worldsmith.errors import Diagnostic, SpecError, suggest

PREMISE, ASSUME = "premise", "assume"
_OPENERS = {PREMISE: ("prem", "pr", "given", "premises"), ASSUME: ("hyp", "ass", "assumption", "hypothesis", "as")}
_NEW_NAME = re.compile(r"[^\W\d_]\w{0,39}")
_IGNORED_IN_NAMES = re.compile(r"[\s_]|(?<=\w)-(?=\w)")


@dataclass(frozen=True)
class BaseRule:
    schema: Schema
    words: str
    either_order: bool
    aliases: tuple[str, ...]


@cache
def base_rules() -> Mapping[str, BaseRule]:
    entries = yaml.safe_load(Path(__file__).with_name("base.yaml").read_text(encoding="utf-8"))
    return {
        name: BaseRule(
            read_schema(entry["form"], parse_tree(entry["form"], "schema")),
            entry["words"],
            entry.get("either_order", False),
            tuple(entry["aliases"]),
        )
        for name, entry in entries.items()
    }


def _key(spelling: str) -> str:
    return _IGNORED_IN_NAMES.sub("", spelling).casefold()


class Names:
    """A spec's `names`. A renamed rule answers in proofs to its new name alone."""

    def __init__(self, renamed: Mapping[str, str] | None = None) -> None:
        self.renamed = _checked(renamed or {})
        spellings = {name: (name, *rule.aliases) for name, rule in base_rules().items() if name not in self.renamed}
        spellings |= {name: (name, *aliases) for name, aliases in _OPENERS.items()}
        spellings |= {name: (new,) for name, new in self.renamed.items()}
        self._rules = {_key(spelling): name for name, each in spellings.items() for spelling in each}

    def shown(self, rule: str) -> str:
        return self.renamed.get(rule, rule)

    def in_proof(self, spelling: str) -> str | None:
        """The base rule, PREMISE or ASSUME that a justification names."""
        return self._rules.get(_key(spelling))

    def in_rule(self, spelling: str) -> str | None:
        """The base rule or PROOF that a rule is about. An author may go on using the base's own names."""
        found = self.in_proof(spelling)
        if found in base_rules():
            return found
        return next((name for name in (*base_rules(), PROOF) if _key(name) == _key(spelling)), None)


def _checked(renamed: Mapping[str, str]) -> dict[str, str]:
    own = {_key(name): name for name in base_rules()}
    leaving = {_key(old) for old in renamed}
    taken = {key for key in own if key not in leaving}
    taken |= {_key(word) for name, aliases in _OPENERS.items() for word in (name, *aliases, PROOF)}
    checked: dict[str, str] = {}
    problems = []
    for old, new in renamed.items():
        if _key(old) not in own:
            problems.append(Diagnostic.within(old, f"there is no rule {old} to rename", fix=suggest(old, base_rules())))
        elif own[_key(old)] in checked:
            problems.append(Diagnostic.within(old, f"{old} is renamed twice", fix="remove one of the two"))
        elif not _NEW_NAME.fullmatch(new):
            fix = "use a letter, then up to 39 letters, digits and underscores"
            problems.append(Diagnostic.within(new, f"{new} cannot be a rule's name", fix=fix))
        elif _key(new) in taken:
            fix = "letter case and underscores do not tell names apart"
            problems.append(Diagnostic.within(new, f"the name {new} is taken", fix=fix))
        else:
            checked[own[_key(old)]] = str(new)
            taken.add(_key(new))
    if problems:
        raise SpecError(*problems)
    return checked
