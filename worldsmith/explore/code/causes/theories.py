"""All that the scientist holds: for each operation, the causes that it may read, and the likeliest of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from worldsmith.explore.code.causes.fitting import ENOUGH, Readings
from worldsmith.explore.code.causes.record import Bench, Trial
from worldsmith.explore.code.causes.runs import Runs
from worldsmith.explore.code.causes.wheel_fitting import search_wheels
from worldsmith.forge.code.law_grammar import (
    ARGUMENT_GATES,
    FIRST_WHEEL,
    INERT,
    PAIRS,
    RESET,
    RESULTS,
    Array,
    Cause,
    Registers,
    Theory,
    above,
    effect,
    gate_on,
    table,
    theory_lines,
)
from worldsmith.forge.code.levels import tests_of


@dataclass(frozen=True, eq=False)
class Rivals:
    """The causes that one operation may read."""

    causes: Array = field(default_factory=lambda: np.empty((0, 7), np.int16))
    scale: int = 0
    """How many that fit each of them stands for. It is 1 if they are all that fit, and no mere sample."""
    is_refuted: bool = False
    """None fits, as when a gate is on a cause that is not yet explained. These are the last that did."""
    grounds: bytes = b""
    """The gates that were on offer, and when each was open before each reading that these were fitted to."""


@dataclass(frozen=True, eq=False)
class Theories:
    bench: Bench
    trials: tuple[Trial, ...] = ()
    rivals: Mapping[int, Rivals] = field(default_factory=dict)
    favourites: Mapping[int, Cause] = field(default_factory=dict)
    """For each operation that has been seen to depart from the manual. Gates on its cause are read by this one."""
    results: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """For each such operation, the formulas that give all of its departures."""
    noted: Mapping[int, Cause] = field(default_factory=dict)
    """What a predecessor's notes say."""

    @cached_property
    def lines(self) -> list[str]:
        results = {reader: self.results[reader][0] for reader in self.favourites}
        return list(theory_lines(self.favourites, results, self.bench.rows))

    @cached_property
    def suspects(self) -> list[int]:
        """The operations that read a cause, or still may."""
        return sorted(self.results if len(self.results) >= self.bench.causes else range(len(self.bench.rows)))

    @cached_property
    def clear(self) -> Array:
        """By operation and pair, whether a result tells which way the test went."""
        differs = {formula: table(formula)[:, 0] != self.bench.usual for formula in RESULTS}
        possible = [self.results.get(at, set(RESULTS) - {usual}) for at, (_, usual) in enumerate(self.bench.rows)]
        return np.array([np.all([differs[each][at] for each in some], axis=0) for at, some in enumerate(possible)])

    def after(self, trials: Sequence[Trial]) -> Theories:
        results = dict(self.results)
        for operation, pair, result in (call for trial in trials for call in trial):
            if result is not None and result != self.bench.usual[operation, pair]:
                left = tuple(each for each in results.get(operation, RESULTS) if table(each)[pair, 0] == result)
                results |= {operation: left} if left else {}
        return replace(self, trials=(*self.trials, *filter(None, trials)), results=results)._revised()

    def _revised(self) -> Theories:
        """Down the manual, so that each cause is fitted after those that may gate it."""
        rivals, favourites = dict(self.rivals), dict(self.favourites)
        calls = [[PAIRS * operation + pair for operation, pair, _ in trial] for trial in self.trials]
        runs = None
        for reader, readings in self._readings().items():
            runs = runs or Runs.of(calls, Registers(favourites, len(self.bench.rows)))
            gates = [gate_on(row, no) for row in above(reader) if row in favourites for no in (False, True)]
            offered = np.array([*range(len(ARGUMENT_GATES)), *gates])
            rivals[reader] = new = self._refitted(reader, Readings(runs, *readings), offered)
            if reader in self.results and not new.is_refuted:
                likeliest = _likeliest(new.causes, reader, favourites)
                runs = runs if likeliest == favourites.get(reader) else None
                favourites[reader] = likeliest
        return replace(self, rivals=rivals, favourites=favourites)

    def _refitted(self, reader: int, readings: Readings, offered: Array) -> Rivals:
        old = self.rivals.get(reader, Rivals())
        # Where each gate was open is all that the causes above contribute.
        footing = readings.runs.opened[readings.trials][:, offered] & (1 << readings.steps[:, None]) - 1
        grounds = offered.tobytes() + footing.tobytes()
        if grounds == old.grounds:
            return old
        if reader in self.noted and len(causes := readings.fitting(np.array([self.noted[reader]]))):
            return Rivals(causes, grounds=grounds)
        is_complete = old.scale == 1 and grounds.startswith(old.grounds)
        causes, scale = readings.fitting(old.causes), old.scale if is_complete else max(old.scale, 2)
        if len(causes) < ENOUGH // 4 and not is_complete:
            tests = tests_of(reader, self.bench.causes)
            search = search_wheels if tests.start >= FIRST_WHEEL else Readings.search
            found, scale = search(readings, tests, offered, len(readings.seen) * 7919)
            causes = found if scale == 1 else np.unique(np.vstack([found, causes]), axis=0)
        return Rivals(causes if len(causes) else old.causes, scale, not len(causes), grounds)

    def _readings(self) -> dict[int, tuple[Array, Array, Array]]:
        """For each suspect, the trial and step of each call that showed its test, and whether it held."""
        found: dict[int, list[tuple[int, int, bool]]] = {reader: [] for reader in self.suspects}
        usual, clear = self.bench.usual.tolist(), self.clear.tolist()
        for number, trial in enumerate(self.trials):
            for step, (reader, pair, result) in enumerate(trial):
                if reader in found and result is not None and (result != usual[reader][pair] or clear[reader][pair]):
                    found[reader].append((number, step, result != usual[reader][pair]))
        columns = {reader: np.array(rows, int).reshape(-1, 3).T for reader, rows in found.items()}
        return {reader: (trials, steps, seen == 1) for reader, (trials, steps, seen) in columns.items()}


def weights(causes: Array, reader: int, theory: Theory) -> Array:
    """How likely each of a reader's causes is before any evidence.

    Causes come in chains, so most have a writer that is no reset, gated by a cause that gates no other.
    """
    updates, gates = causes[:, (2, 5)], causes[:, (3, 6)]
    taken = {parent for other, cause in theory.items() if other != reader for parent in cause.parents}
    chaining = np.ones(gate_on(reader, True), int)
    for row in above(reader):
        chaining[gate_on(row, False) : gate_on(row, True) + 1] = 2 if row in taken else 6
    return np.asarray(np.where(updates != RESET, chaining[gates], 1).max(axis=1) * (1 + (gates == 0)).prod(axis=1))


def _likeliest(causes: Array, reader: int, theory: Theory) -> Cause:
    """The one whose writers have most weight among all. The one held so far has an edge, as gates are read by it."""
    scores, weight = np.zeros(len(causes)), weights(causes, reader, theory)
    tests, operations, updates, gates = np.vstack([causes[:, :4], causes[:, (0, 4, 5, 6)]]).T.astype(int)
    # A writer is compared by its operation, and by that with its update, its gate, and both.
    for part in (0, effect(tests, updates), gates, effect(tests, updates) * PAIRS + gates):
        places = np.unique(part * PAIRS + operations, return_inverse=True)[1]
        scores += np.bincount(places, np.tile(weight, 2))[places].reshape(2, -1).sum(axis=0)
    return Cause(*causes[(scores * (10 + (causes == theory.get(reader, INERT)).all(axis=1))).argmax()].tolist())
