"""The grammar of the ladder's causes, as DSL text and as tables that run many causes at once.

An operation is known by its row among a manual's added operations, and two digits a, b by the number 10 * a + b.
A change to anything here or in `wheels` changes what a level means, and so needs a new `ladder_version`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldsmith.compile.code.interpreter import rule_function
from worldsmith.compile.code.runtime import Machine
from worldsmith.dsl.code.spec import read_addition
from worldsmith.forge.code import wheels

Array = NDArray[Any]


class Kind(NamedTuple):
    name: str
    updates: tuple[str, ...]
    tests: tuple[str, ...]
    """None holds at the start, so that no call shows anything alone."""


KINDS = (
    Kind("a switch", ("1 - x", "1", "0"), ("x == 1",)),
    Kind("a dial of 3", ("(x + 1) % 3", "(x + 2) % 3", "0"), ("x == 2", "x != 0")),
    Kind("a dial of 4", ("(x + 1) % 4", "(x + 3) % 4", "0"), ("x == 2", "x >= 2")),
    Kind("a gauge", ("min(x + 1, 3)", "max(x - 1, 0)", "0"), ("x >= 1", "x >= 2")),
    Kind("a memory", ("a", "b", "0"), ("x >= 5", "x % 2 == 1", "x > a")),
    Kind("a running sum", ("(x + a) % 10", "(x + b) % 10", "0"), ("x >= 5",)),
)
"""The plain kinds. Of each one's three updates, the first can make a test hold, and the last is the reset."""
UPDATES = 3
RESET = 2
PLAIN_TESTS = tuple((kind, test) for kind in KINDS for test in kind.tests)
FIRST_WHEEL = len(PLAIN_TESTS)
"""Tests are numbered: the plain ones, and then a wheel's for each train."""
ARGUMENT_GATES = (
    *("True", "a < b", "a > b", "a >= 5", "a < 5", "b >= 5", "b < 5"),
    *("a % 2 == 0", "a % 2 == 1", "b % 2 == 0", "b % 2 == 1"),
)
RESULTS = ("a + b", "a - b", "b - a", "a * b", "2 * a + b", "a + 2 * b", "10 * a + b", "a + b + 10")
REACH = 4
"""How many rows above a cause's reader those of the causes that gate it may be.

A writer may be any operation. If its gate could be any register too, it would be found by luck or not at all.
"""
PAIRS = 100
_PLAIN_VALUES = 10
_WIDTH = _PLAIN_VALUES * PAIRS
_OPPOSITES = {"==": "!=", "!=": "==", ">=": "<", ">": "<="}


class Cause(NamedTuple):
    """One register: its test, and for each of its two writers the operation, the update and the gate.

    A gate is one of ARGUMENT_GATES, or a number from `gate_on`.
    """

    test: int
    first: int
    first_update: int
    first_gate: int
    second: int
    second_update: int
    second_gate: int

    @property
    def writers(self) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
        return self[1:4], self[4:7]

    @property
    def parents(self) -> list[int]:
        return [parent for _, _, gate in self.writers if (parent := parent_of(gate)) is not None]


INERT = Cause(0, -1, 0, 0, -1, 0, 0)
Theory = Mapping[int, Cause]
"""Each cause, by the operation that reads it."""


def kind_and_test(test: int) -> tuple[Kind, str]:
    return PLAIN_TESTS[test] if test < FIRST_WHEEL else wheel(wheels.update_of(test - FIRST_WHEEL))


def wheel(update: str) -> tuple[Kind, str]:
    """Both of its writers have the one update, and nothing resets it."""
    test = f"x >= {wheels.HIGH}"
    return Kind("a wheel", (update,), (test,)), test


def above(reader: int) -> range:
    """The readers whose causes may gate this one's."""
    return range(max(0, reader - REACH), reader)


def gate_on(reader: int, negated: bool) -> int:
    return len(ARGUMENT_GATES) + 2 * reader + negated


def parent_of(gate: int) -> int | None:
    return None if gate < len(ARGUMENT_GATES) else (gate - len(ARGUMENT_GATES)) // 2


def lineage(reader: int, theory: Theory) -> list[int]:
    """A reader, and then those of all the causes on which its own depends."""
    found = [reader]
    for known in found:
        found += [parent for parent in dict.fromkeys(theory.get(known, INERT).parents) if parent not in found]
    return found


def theory_lines(theory: Theory, results: Mapping[int, str], manual: Sequence[tuple[str, str]]) -> Iterator[str]:
    """A theory in the DSL. `manual` has each operation's name and formula, and `results` each reader's other one."""
    states = {reader: f"h{number}" for number, reader in enumerate(sorted(theory), 1)}

    def about(reader: int, text: str) -> str:
        return re.sub(r"\bx\b", states[reader], text)

    def condition(gate: int) -> str:
        if (parent := parent_of(gate)) is None:
            return ARGUMENT_GATES[gate]
        if parent not in theory:
            return str(gate == gate_on(parent, True))
        test = about(parent, kind_and_test(theory[parent].test)[1])
        return re.sub("[=!>]=?", lambda found: _OPPOSITES[found[0]], test) if gate == gate_on(parent, True) else test

    for reader, cause in sorted(theory.items()):
        (kind, test), (name, usual) = kind_and_test(cause.test), manual[reader]
        yield f"state {states[reader]} = 0"
        for operation, update, gate in sorted(cause.writers):
            law = f"after {manual[operation][0]}(a, b) set {about(reader, f'x = {kind.updates[update]}')}"
            yield f"{law} when {condition(gate)}" if gate else law
        yield f"{name}(a, b) -> {results[reader]} if {about(reader, test)} else {usual}"


@cache
def table(formula: str) -> Array:
    """A formula's value by pair of arguments, and then by the value of a plain register."""
    function, machine = rule_function(read_addition(f"F(a, b, x) -> {formula}")), Machine(10**9)
    values = range(_PLAIN_VALUES)
    return np.array([[function(machine, 0, 0, *divmod(pair, 10), x) for x in values] for pair in range(PAIRS)])


class Tables(NamedTuple):
    """A plain register's value is held as `PAIRS` times itself. So value plus pair settles any update, of any kind."""

    holds: Array
    """Whether a test holds, by pair, and then at `place_of(test)` plus the value."""
    after: Array
    """The next value, at `effect(test, update)` plus the value plus the pair, or at the value alone for no write."""
    opens: Array
    """Whether each of ARGUMENT_GATES is open, by pair."""


def place_of(tests: Array) -> Array:
    return np.asarray(np.minimum(tests, FIRST_WHEEL) * _WIDTH)


def effect(tests: Array, updates: Array) -> Array:
    trains = np.maximum(tests - FIRST_WHEEL, 0)
    return np.asarray(((tests - trains) * UPDATES + updates + 1) * np.int32(_WIDTH) + trains * np.int32(wheels.INPUTS))


@cache
def tables() -> Tables:
    tests = [table(test).repeat(PAIRS, axis=1) for _, test in PLAIN_TESTS]
    updates = [PAIRS * table(update).T for kind, _ in PLAIN_TESTS for update in kind.updates]
    return Tables(
        np.hstack([*tests, np.tile(np.arange(_WIDTH) >= wheels.HIGH, (PAIRS, 1))]),
        np.concatenate([np.arange(_WIDTH), *updates, wheels.outputs()], axis=None, dtype=np.int16),
        np.column_stack([table(gate)[:, 0] for gate in ARGUMENT_GATES]),
    )


def open_gates(pairs: Array, passing: Array) -> Array:
    """For each call, whether each gate is open, given whether each reader's test holds."""
    both = np.stack([passing, ~passing], axis=-1).reshape(*pairs.shape, 2 * passing.shape[-1])
    return np.concatenate([tables().opens[pairs], both], axis=-1)


class Registers:
    """A theory's registers, one for each operation, and after them any rivals, which the theory's own gate."""

    def __init__(self, theory: Theory, operations: int, rivals: Array | None = None) -> None:
        causes = np.array([theory.get(reader, INERT) for reader in range(operations)])
        causes = causes if rivals is None else np.vstack([causes, rivals])
        self.operations, self._tests = operations, place_of(causes[:, 0])
        # By the operation that is called, and by register: the effect of its writer, if any, and that writer's gate.
        is_first, is_second = (causes[:, at] == np.arange(operations + 1)[:, None] for at in (1, 4))
        effects = (is_first | is_second) * effect(causes[:, 0], np.where(is_first, causes[:, 2], causes[:, 5]))
        gates = np.where(is_first, causes[:, 3], causes[:, 6])
        self._parents = np.maximum(gates - len(ARGUMENT_GATES), 0) // 2
        """The reader whose test is in each gate. For a gate on the arguments it is 0, and makes no difference."""
        pairs = np.arange(PAIRS)
        places = (effects + pairs[:, None, None]) * (effects > 0)
        opens = (open_gates(pairs, np.full((PAIRS, operations), held))[:, gates] for held in (True, False))
        self._places = [places * is_open for is_open in opens]
        """Where to look in `after`, by pair, operation and register: if the parent's test holds, and if not.

        A shut gate gives 0, where each value stays as it is.
        """

    def run(self, calls: Array, pairs: Array) -> Array:
        """Whether each test holds at each call of each program. A call of -1 does nothing."""
        holds, after, _ = tables()
        values = np.zeros((len(calls), len(self._tests)), np.int16)
        tests = pairs.T[..., None] * holds.shape[1] + self._tests
        parents = self._parents[calls.T] + np.arange(0, values.size, len(self._tests))[:, None]
        if_held, if_not = (places[pairs.T, calls.T] for places in self._places)
        passing = np.empty(tests.shape, bool)
        for step in range(len(passing)):
            passing[step] = held = holds.take(tests[step] + values)
            values = after.take(np.where(held.take(parents[step]), if_held[step], if_not[step]) + values)
        return passing.swapaxes(0, 1)


@cache
def plainest_forms() -> Mapping[tuple[int, int, int], tuple[int, int, int]]:
    """For each plain test and two updates that can make it hold, the first such three that behave the same.

    A gauge that only rises and is reset, for one, is a switch.
    """
    forms = list(product(range(FIRST_WHEEL), range(UPDATES), range(UPDATES)))
    causes = np.array([(test, 0, one, 0, 1, other, 0) for test, one, other in forms])
    random = np.random.RandomState(0)  # unlike a Generator's, its stream is frozen
    passing = Registers({}, 2, causes).run(random.randint(2, size=(200, 12)), random.randint(PAIRS, size=(200, 12)))
    firsts: dict[bytes, tuple[int, int, int]] = {}
    shown = zip(forms, passing[:, :, 2:].transpose(2, 0, 1), strict=True)
    return {form: firsts.setdefault(holds.tobytes(), form) for form, holds in shown if holds.any()}


def plainest(cause: Cause) -> Cause | None:
    """The one way to write a cause, with its writers in the manual's order. None, if its test can never hold."""
    one, other = sorted(cause.writers)
    if cause.test >= FIRST_WHEEL:
        return Cause(cause.test, *one, *other)
    form = plainest_forms().get((cause.test, one[1], other[1]))
    return form and Cause(form[0], one[0], form[1], one[2], other[0], form[2], other[2])


def is_plainest(causes: Array) -> Array:
    """For each of many plain causes whose writers are in the manual's order, whether `plainest` leaves it as it is."""
    forms = np.zeros((FIRST_WHEEL, UPDATES, UPDATES), bool)
    forms[*zip(*plainest_forms().values(), strict=True)] = True
    return np.asarray(forms[causes[:, 0], causes[:, 2], causes[:, 5]])
