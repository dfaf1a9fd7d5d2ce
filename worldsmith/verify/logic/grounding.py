"""A calculus cut down to its instances over a finite universe of formulas, for the prover to search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import islice, product
from typing import Any

from worldsmith.compile.logic.calculus import Calculus, Form
from worldsmith.dsl.logic.formulas import (
    BOT,
    HEADS,
    Binding,
    Formula,
    Sequent,
    atoms,
    connectives,
    head,
    match,
    parts,
    subformulas,
    substitute,
)
from worldsmith.dsl.logic.rules import Schema
from worldsmith.verify.logic.certificate import starting_points
from worldsmith.verify.logic.truth import TruthTable, is_sound

MAX_INSTANCES = 40_000
_MAX_PAIRED = 16
_ANY = "any formula"
_Row = dict[int, int]


class Tier(IntEnum):
    """How far the universe reaches past the sequent's subformulas."""

    NORMAL = 0
    """Subformulas alone, assumed and aimed at as their polarity suggests. Complete for intuitionistic logic."""
    INDIRECT = 1
    """Also what it takes to prove an aim by contradiction. Complete for classical logic."""
    EXPANDED = 2
    """One expansion by the forms' own patterns, with any subproof."""
    PAIRED = 3
    """Also the instances of two-variable forms, though not as subproofs."""
    OPEN = 4
    """As PAIRED, with any subproof. Only the smallest sequents can afford it."""


@dataclass(slots=True, eq=False)
class Instance:
    """A form applied to formulas, which are known by their places in the universe."""

    form: Form
    lines: tuple[int, ...]
    boxes: tuple[tuple[int, int], ...]
    conclusion: int
    needs: int
    max_depth: int


class Grounding:
    def __init__(self, calculus: Calculus, sequent: Sequent, tier: Tier) -> None:
        self.calculus, self.sequent = calculus, sequent
        self.formulas: list[Formula] = []
        self.place: dict[Formula, int] = {}
        self._by_head: dict[str, list[int]] = {}
        self._nodes: list[tuple[Any, ...]] = []
        """Each formula as its head and the places of its parts."""
        self._built: dict[tuple[Any, ...], int] = {}
        starts = list(starting_points(calculus, sequent))
        given = [formula for formula, free in starts if not free]
        self._add([*given, sequent.goal, BOT])
        assumable, aims = self._grow(given, tier)
        places = {self.place[formula] for formula in assumable}, [self.place[formula] for formula in aims]
        grounded = (instance for form in calculus.enabled for instance in self._ground(form, *places))
        self.instances = list(islice(grounded, MAX_INSTANCES))
        table = TruthTable(atoms(self.formulas))
        self.columns = [table.column(formula) for formula in self.formulas]
        sound = all(form.has("premise") or is_sound(form.schema) for form in calculus.enabled)
        self.rows = table.all_rows if sound else 0
        """The rows of the truth table that can rule a line out. With an unsound form in play, none can."""

    def _add(self, formulas: Iterable[Formula]) -> None:
        for whole in formulas:
            if whole not in self.place:
                self._add(parts(whole))
                node = (head(whole), *[self.place[part] for part in parts(whole)])
                self.place[whole] = self._built[node] = len(self.formulas)
                self._by_head.setdefault(head(whole), []).append(len(self.formulas))
                self.formulas.append(whole)
                self._nodes.append(node)

    def _grow(self, given: list[Formula], tier: Tier) -> tuple[dict[Formula, None], dict[Formula, None]]:
        """Fill the universe, and say which formulas a subproof may assume, and which it may end in."""
        own = list(self.formulas)
        if tier >= Tier.EXPANDED:
            self._add([formula for form in self.calculus.enabled for formula in _expansion(form, own)])
            anything = dict.fromkeys(self.formulas)
            if tier >= Tier.PAIRED:
                small = sorted(own, key=connectives)[:_MAX_PAIRED]
                for form in self.calculus.enabled:
                    if len(form.schema.variables) == 2 and not form.has("premise"):
                        for pair in product(small, repeat=2):
                            binding = dict(zip(form.schema.variables, pair, strict=True))
                            self._add(substitute(pattern, binding) for pattern in form.schema.patterns)
            anything = dict.fromkeys(self.formulas) if tier == Tier.OPEN else anything
            return anything, anything
        assumable: dict[Formula, None] = {}
        aims: dict[Formula, None] = {BOT: None}
        for formula in given:
            _sort_by_polarity(formula, assumable, aims)
        _sort_by_polarity(self.sequent.goal, aims, assumable)
        if tier == Tier.INDIRECT:
            by_contradiction = not self.calculus.forms["DNE"][0].off
            for aim in [aim for aim in aims if head(aim) in ("atom", "OR") or aim == self.sequent.goal]:
                denial = ("NOT", aim)
                self._add([("NOT", denial) if by_contradiction else ("OR", aim, denial)])
                assumable |= {denial: None} if by_contradiction else {denial: None, aim: None}
        return assumable, aims

    def _ground(self, form: Form, assumable: set[int], aims: list[int]) -> Iterator[Instance]:
        plan, premises = _plan(form.schema), {self.place[premise] for premise in self.sequent.premises}
        rows: list[_Row] = [{}]
        for slot, connective, inner in plan.steps:
            if connective == _ANY:
                choices = aims if form.schema.boxes else range(len(self.formulas))
                rows = [row | {slot: place} for row in rows for place in choices]
            elif slot in rows[0]:
                rows = [bound for row in rows if (bound := self._take_apart(row, row[slot], connective, inner))]
            elif all(part in rows[0] for part in inner):
                found = ((row, self._built.get((connective, *[row[part] for part in inner]))) for row in rows)
                rows = [row | {slot: place} for row, place in found if place is not None]
            else:
                pairs = product(rows, self._by_head.get(connective, ()))
                rows = [b for row, at in pairs if (b := self._take_apart(row | {slot: at}, at, connective, inner))]
            del rows[MAX_INSTANCES:]
            if not rows:
                return
        for variable, heads in form.heads.items():
            if heads != HEADS:
                rows = [row for row in rows if self._nodes[row[plan.slots[variable]]][0] in heads]
        max_depth = self.calculus.deepest if form.max_depth is None else form.max_depth
        on_premises, ends = form.has("premise"), set(aims)
        for row in rows:
            lines = tuple([row[slot] for slot in plan.lines])
            boxes = tuple([(row[assumed], row[end]) for assumed, end in plan.boxes])
            if row[plan.conclusion] in lines or (on_premises and not premises.issuperset(lines)):
                continue
            if not boxes or all(assumed in assumable and end in ends for assumed, end in boxes):
                yield Instance(form, lines, boxes, row[plan.conclusion], sum({1 << at for at in lines}), max_depth)

    def _take_apart(self, row: _Row, place: int, connective: str, inner: tuple[int, ...]) -> _Row | None:
        node = self._nodes[place]
        if node[0] != connective:
            return None
        bound = dict(row)
        for slot, part in zip(inner, node[1:], strict=True):
            if bound.setdefault(slot, part) != part:
                return None
        return bound


@dataclass(frozen=True)
class _Plan:
    """How to find a schema's instances: a slot for each part of each pattern, and the order in which to fill them."""

    slots: dict[Formula, int]
    steps: list[tuple[int, str, tuple[int, ...]]]
    lines: tuple[int, ...]
    boxes: tuple[tuple[int, int], ...]
    conclusion: int
    fixing: list[Formula]
    """The parts that hold every metavariable."""


@lru_cache(maxsize=1024)
def _plan(schema: Schema) -> _Plan:
    # Largest first, since a large pattern fixes the most.
    pieces = dict.fromkeys(part for pattern in schema.patterns for part in subformulas(pattern))
    slots = {part: slot for slot, part in enumerate(sorted(pieces, key=connectives, reverse=True))}
    inside = {inner for part in slots for inner in parts(part)}
    steps = [
        (slot, _ANY if isinstance(part, str) else head(part), tuple(slots[inner] for inner in parts(part)))
        for part, slot in slots.items()
        if not (isinstance(part, str) and part in inside)
    ]
    boxes = tuple((slots[box.assumption], slots[box.end]) for box in schema.boxes)
    fixing = [part for part in pieces if len(atoms([part])) == len(schema.variables)]
    return _Plan(slots, steps, tuple(slots[line] for line in schema.lines), boxes, slots[schema.conclusion], fixing)


def _heads_fit(form: Form, binding: Binding) -> bool:
    return all(head(formula) in form.heads[variable] for variable, formula in binding.items())


def _sort_by_polarity(formula: Formula, same: dict[Formula, None], opposite: dict[Formula, None]) -> None:
    same[formula] = None
    for position, part in enumerate(parts(formula)):
        flips = position == 0 and head(formula) in ("NOT", "IMPL")
        _sort_by_polarity(part, *((opposite, same) if flips else (same, opposite)))


def _expansion(form: Form, formulas: list[Formula]) -> Iterator[Formula]:
    """The formulas of each instance that one of `formulas` fixes, by standing for some part of the form."""
    schema = form.schema
    if form.has("premise"):
        return
    for part in _plan(schema).fixing:
        for formula in formulas:
            binding: Binding = {}
            if match(part, formula, binding) and _heads_fit(form, binding):
                yield from (substitute(pattern, binding) for pattern in schema.patterns)
