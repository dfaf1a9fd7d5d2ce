"""Propositional formulas and sequents.

An atom is a string, and any other formula is a tuple of its head and its parts. A pattern is a formula whose strings
are metavariables.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

Formula: TypeAlias = str | tuple[Any, ...]
Binding: TypeAlias = dict[str, Formula]

ARITY = {"BOT": 0, "NOT": 1, "AND": 2, "OR": 2, "IMPL": 2}
HEADS = ("atom", *ARITY)
BOT: Formula = ("BOT",)
MAX_NESTING = 100

_TOKEN = re.compile(r"\w+|\S")
_ATOM = re.compile(r"[^\W\d]\w*")
_TURNSTILE = re.compile(r"\|-|⊢")


class FormulaError(ValueError):
    """Text that is not a formula. `start` is the offset of the token at fault."""

    def __init__(self, message: str, start: int = 0) -> None:
        super().__init__(message)
        self.start = start


class TooDeep(FormulaError):
    pass


@dataclass(frozen=True)
class Sequent:
    premises: tuple[Formula, ...]
    goal: Formula

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return (*self.premises, self.goal)

    def __str__(self) -> str:
        return f"{show_all(self.premises)} |- {show(self.goal)}".lstrip()

    def substitute(self, binding: Mapping[str, Formula]) -> Sequent:
        return Sequent(tuple(substitute(p, binding) for p in self.premises), substitute(self.goal, binding))


def head(formula: Formula) -> str:
    return "atom" if isinstance(formula, str) else str(formula[0])


def parts(formula: Formula) -> tuple[Formula, ...]:
    return () if isinstance(formula, str) else formula[1:]


def subformulas(formula: Formula) -> Iterator[Formula]:
    """Every occurrence, with parts before wholes."""
    for part in parts(formula):
        yield from subformulas(part)
    yield formula


def atoms(formulas: Iterable[Formula]) -> tuple[str, ...]:
    """The atoms, or the metavariables of patterns, in order of first appearance."""
    return tuple(dict.fromkeys(part for whole in formulas for part in subformulas(whole) if isinstance(part, str)))


def connectives(formula: Formula) -> int:
    return sum(bool(parts(part)) for part in subformulas(formula))


def substitute(pattern: Formula, binding: Mapping[str, Any]) -> Formula:
    if isinstance(pattern, str):
        replaced: Formula = binding.get(pattern, pattern)
        return replaced
    return (pattern[0], *[substitute(part, binding) for part in pattern[1:]])


def match(pattern: Formula, formula: Formula, binding: Binding) -> bool:
    """Extend `binding` so that `pattern` becomes `formula`. After a failure the binding is of no use."""
    if isinstance(pattern, str):
        return binding.setdefault(pattern, formula) == formula
    if isinstance(formula, str) or pattern[0] != formula[0]:
        return False
    return all(match(pattern[i], formula[i], binding) for i in range(1, len(pattern)))


def show(formula: Formula) -> str:
    if isinstance(formula, str):
        return formula
    return f"{formula[0]}({show_all(formula[1:])})" if len(formula) > 1 else "BOT"


def show_all(formulas: Iterable[Formula]) -> str:
    return ", ".join(map(show, formulas))


def parse_formula(text: str) -> Formula:
    formulas = parse_formulas(text)
    if len(formulas) != 1:
        raise FormulaError(f"expected one formula, but found {len(formulas)}")
    return formulas[0]


def parse_formulas(text: str) -> tuple[Formula, ...]:
    """A list separated by commas, perhaps empty. Connectives may have any letter case; atoms keep theirs."""
    tokens = [*_TOKEN.findall(text), ""]
    at = 0

    def fail(wanted: str, kind: type[FormulaError] = FormulaError) -> FormulaError:
        starts = [*(token.start() for token in _TOKEN.finditer(text)), len(text)]
        found = f"`{tokens[at][:40]}`" if tokens[at] else "the end"
        return kind(f"expected {wanted}, but found {found}", starts[at])

    def take(mark: str) -> None:
        nonlocal at
        if tokens[at] != mark:
            raise fail(f"`{mark}`")
        at += 1

    def formula(depth: int) -> Formula:
        nonlocal at
        token = tokens[at]
        name = "BOT" if token == "⊥" else token.upper()
        if name not in ARITY and not _ATOM.fullmatch(token):
            raise fail("a formula")
        if depth == MAX_NESTING and ARITY.get(name):
            raise fail(f"at most {MAX_NESTING} levels of nesting", TooDeep)
        at += 1
        if not ARITY.get(name):
            return BOT if name == "BOT" else token
        found = []
        for mark in "(,"[: ARITY[name]]:
            take(mark)
            found.append(formula(depth + 1))
        take(")")
        return (name, *found)

    formulas: list[Formula] = []
    while tokens[at]:
        if formulas:
            take(",")
        formulas.append(formula(0))
    return tuple(formulas)


def parse_sequent(text: str) -> Sequent:
    turnstile = _TURNSTILE.search(text)
    if turnstile is None:
        raise FormulaError("expected `|-` between the premises and the goal")
    premises = parse_formulas(text[: turnstile.start()])
    try:
        return Sequent(tuple(dict.fromkeys(premises)), parse_formula(text[turnstile.end() :]))
    except FormulaError as error:
        raise FormulaError(str(error), error.start + turnstile.end()) from None
