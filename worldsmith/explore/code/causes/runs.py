"""What many causes predict of many trials at once.

A trial's calls are the bits of one integer. Few of them are calls of a given cause's writers, and only those are run.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worldsmith.explore.code.causes.record import MOST_CALLS
from worldsmith.forge.code.law_grammar import PAIRS, Array, Registers, effect, open_gates, place_of, tables

_BITS = 1 << np.arange(MOST_CALLS, dtype=np.int32)


class Runs(NamedTuple):
    """Trials, one to a row, with each gate on a register read as one theory has it."""

    calls: Array
    """The operation at each step, or -1 past the end."""
    pairs: Array
    called: Array
    """For each operation, the steps that call it."""
    opened: Array
    """For each gate, the steps at which it is open."""

    @classmethod
    def of(cls, trials: Sequence[Sequence[int]], registers: Registers) -> Runs:
        """A call is given as `PAIRS` times its operation, plus its pair."""
        length = max([1, *map(len, trials)])
        padded = np.array([[*trial, *[-1] * (length - len(trial))] for trial in trials], int).reshape(-1, length)
        calls, pairs = np.divmod(padded, PAIRS)
        called = calls[:, :, None] == np.arange(registers.operations)
        opened = open_gates(pairs, registers.run(calls, pairs))
        return cls(calls, pairs, *(np.einsum("tsx,s->tx", each, _BITS[:length]) for each in (called, opened)))

    def writes(self, trials: Array, steps: Array, operations: Array, gates: Array) -> Array:
        """The earlier steps at which each writer wrote. A row for each reading, which is a step of a trial."""
        rows = trials[:, None]
        called = self.called.take(rows * self.called.shape[1] + operations)
        return np.asarray(called & self.opened.take(rows * self.opened.shape[1] + gates) & _BITS[steps, None] - 1)

    def holding(self, trials: Array, steps: Array, causes: Array, rows: Array) -> Array:
        """For each reading, whether each test holds in one row of causes. `causes` is by field, and then by row."""
        firsts, seconds = (self.writes(trials, steps, causes[at][rows], causes[at + 2][rows]) for at in (1, 4))
        live = np.flatnonzero((firsts | seconds) != 0)
        reading, column = np.divmod(live, firsts.shape[1])
        places = rows[reading] * firsts.shape[1] + column
        tests, one, other = (each.take(places) for each in (causes[0], *effect(causes[0], causes[[2, 5]])))
        writers = (firsts.take(live), one), (seconds.take(live), other)
        holding = np.zeros(firsts.shape, bool)  # no test holds at the start
        holding.put(live, self.after_writes(trials[reading], steps[reading], tests, *writers))
        return holding

    def after_writes(self, trials: Array, steps: Array, tests: Array, *writers: tuple[Array, Array]) -> Array:
        """Whether tests hold, given the steps and effects of one writer or two. The last axis of each is by reading."""
        holds, after, _ = tables()
        (firsts, first_effects), (seconds, second_effects) = writers[0], writers[-1]
        starts, values = trials * self.pairs.shape[1], np.zeros(first_effects.shape, np.int16)
        going = np.flatnonzero(firsts | seconds)
        left: Array = (firsts | seconds)[going]
        while len(going):
            lowest = left & -left
            pairs = self.pairs.take(starts.take(going) + np.bitwise_count(lowest - 1))
            one, other = first_effects.take(going, axis=-1), second_effects.take(going, axis=-1)
            effects = np.where(firsts.take(going) & lowest, one, other)
            values[..., going] = after.take(pairs + effects + values.take(going, axis=-1))
            more = np.flatnonzero(left != lowest)
            going, left = going[more], left[more] - lowest[more]
        places = self.pairs.take(starts + steps) * holds.shape[1]
        return np.asarray(holds.take(places + place_of(tests) + values))
