"""A language: the base with some rules replaced, and some operations renamed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from worldsmith.dsl.code.rules import NO_NAMES, CodeRule, base_entries, operations, parse_rule
from worldsmith.errors import Diagnostic, SpecError, place_of, suggest
from worldsmith.world import Spec

KEYWORDS = ("SET", "AS", "UPON", "LEST", "DEFAULT", "SWEEP", "IN", "WHILE", "CEASE", "BYPASS", "IDLE", "CRAFT")
KEYWORDS_AND_TRUTHS = (*KEYWORDS, "DELIVER", "YES", "NO")
_RESERVED = (*KEYWORDS_AND_TRUTHS, "LITERAL", "INSIDE", "UNCHANGED", "IF", "ELSE", "AND", "OR", "NOT")
# Capitals keep an operation's name from ever clashing with a variable in a task or a solution.
_OPERATION_NAME = re.compile(r"[A-Z][A-Z0-9_]{0,39}")


@dataclass(frozen=True)
class Language:
    """Hashable, so that whatever is derived from one can be cached."""

    changes: tuple[CodeRule, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, changes: Iterable[CodeRule], names: Mapping[str, str] = NO_NAMES) -> Language:
        """Where two rules have one target and scope, the later holds."""
        latest = {(rule.target, rule.scope or ""): rule for rule in changes}
        return cls(tuple(latest[key] for key in sorted(latest)), tuple(sorted(names.items())))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, object]:
        # A string's hash differs between processes, so the cached one must not travel.
        return {"changes": self.changes, "renames": self.renames}

    @cached_property
    def _hash(self) -> int:
        return hash((self.changes, self.renames))

    @cached_property
    def _by_place(self) -> dict[tuple[str, str | None], CodeRule]:
        return {(rule.target, rule.scope): rule for rule in self.changes}

    @cached_property
    def names(self) -> Mapping[str, str]:
        """Each renamed operation's new name, by its base name."""
        return dict(self.renames)

    @cached_property
    def counted(self) -> frozenset[str]:
        """The targets whose uses a run must count, because a rule reads `calls`."""
        return frozenset(rule.target for rule in self.changes if rule.reads_calls)

    def name(self, target: str) -> str:
        return self.names.get(target, target)

    def rule(self, target: str, scopes: Sequence[str] = ()) -> CodeRule:
        """The rule in force inside `scopes`, which are listed from the outside in."""
        for scope in (*reversed(scopes), None):
            if (target, scope) in self._by_place:
                return self._by_place[target, scope]
        return base_entries()[target].rule

    def words(self, rule: CodeRule) -> str:
        """A rule in words, with which one holds where its target has others."""
        sentence = rule.words(self.names)
        others = [other.scope for other in self.changes if other.target == rule.target and other.scope != rule.scope]
        if scopes := " or a ".join(filter(None, others)):
            where = "Where the innermost CRAFT or SWEEP around the code is" if rule.scope else "Inside the body of"
            sentence += f" {where} a {scopes}, another rule holds instead."
        return sentence

    def plus(self, *rules: CodeRule) -> Language:
        return Language.of((*self.changes, *rules), self.names)

    def minus(self, *rules: CodeRule) -> Language:
        return Language(tuple(rule for rule in self.changes if rule not in rules), self.renames)

    @property
    def manual(self) -> Language:
        """The same names, with no rule changed."""
        return Language((), self.renames)


def read_names(written: Mapping[str, str]) -> dict[str, str]:
    """Check a spec's `names`, and give them in capitals."""
    names: dict[str, str] = {}
    problems = []
    kept = set(operations()) - {old.upper() for old in written}
    for old, new in written.items():
        if old.upper() not in operations():
            problems.append(Diagnostic.within(old, f"unknown operation {old}", fix=suggest(old, operations())))
        elif old.upper() in names:
            problems.append(Diagnostic.within(old, f"{old.upper()} is renamed twice", fix="remove one"))
        elif not _OPERATION_NAME.fullmatch(new.upper()):
            fix = "use at most 40 of A to Z, digits and underscores, with a letter first"
            problems.append(Diagnostic.within(new, f"{new} cannot name an operation", fix=fix))
        elif new.upper() in (*_RESERVED, *kept, *names.values()):
            problems.append(Diagnostic.within(new, f"the name {new.upper()} is already taken", fix="choose another"))
        else:
            names[old.upper()] = new.upper()
    if problems:
        raise SpecError(*problems)
    return names


def read_rules(spec: Spec) -> tuple[dict[str, CodeRule], dict[str, str]]:
    """A spec's rules by id, and its names. Raises one SpecError with every mistake."""
    problems: list[Diagnostic] = []
    try:
        names = read_names(spec.names)
    except SpecError as error:
        problems += error.diagnostics
        names = {old.upper(): new.upper() for old, new in spec.names.items() if old.upper() in operations()}
    rules: dict[str, CodeRule] = {}
    holders: dict[tuple[str, str | None], str] = {}
    for rule_id, text in spec.rules.items():
        try:
            rules[rule_id] = rule = parse_rule(text, names)
        except SpecError as error:
            problems += error.diagnostics
            continue
        first = holders.setdefault((rule.target, rule.scope), rule_id)
        if first != rule_id:
            both = f"{_cite(first, spec)} and {_cite(rule_id, spec)}"
            message = f"{both} are both rules for {names.get(rule.target, rule.target)}"
            problems.append(Diagnostic.within(text, message, fix="remove one, or scope it with `inside`"))
    if problems:
        raise SpecError(*problems)
    return rules, names


def _cite(rule_id: str, spec: Spec) -> str:
    place = place_of(spec.rules[rule_id])
    return f"{rule_id} (line {place.line} of {place.file})" if place else rule_id
