"""Listing the causes that fit all that one reader was seen to give.

A cause has two writers, and so there are millions. But each writer must fit alone wherever the other had not yet been
called, and few pairs are left once each has been tried so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from worldsmith.explore.code.causes.record import MOST_CALLS
from worldsmith.explore.code.causes.runs import Runs
from worldsmith.forge.code.law_grammar import UPDATES, Array, effect, is_plainest

ENOUGH = 400
_BATCHES = (1_500, 10_000, 60_000)
_FIRST_READINGS = 12
"""So many are tried before the rest, those at which the test held first. They refute most of what will fail."""
_STRIDE = 2_147_483_647  # a prime, so that its multiples visit every pair once, in no simple order


def scattered(total: int, start: int, sizes: Sequence[int]) -> Iterator[Array]:
    """Batches of the numbers below `total`, each an even sample of them, until either run out."""
    for first, last in pairwise(accumulate(sizes, initial=0)):
        if first < total:
            yield np.sort((start + np.arange(first, min(total, last)) * _STRIDE) % total)


class Readings(NamedTuple):
    """The calls that showed one reader's test: the trial and step of each, and whether it held."""

    runs: Runs
    trials: Array
    steps: Array
    seen: Array

    def fitting(self, causes: Array) -> Array:
        """Those of the causes, one to a row, that predict every reading."""
        for part in np.split(np.argsort(~self.seen, kind="stable"), [_FIRST_READINGS]):
            holding = self.runs.holding(self.trials[part], self.steps[part], causes.T[:, None], 0 * part)
            causes = causes[(holding == self.seen[part, None]).all(axis=0)]
        return causes

    def search(self, tests: Sequence[int], gates: Array, start: int) -> tuple[Array, int]:
        """Plain causes that fit, and how many each stands for: 1, if no others do. `start` decides the sample."""
        allowed = self._lone_writers(tests, gates)
        # Number all the writers that are allowed. A group has two operations and a test, and pairs off two stretches.
        numbered = np.flatnonzero(allowed)
        bounds = np.searchsorted(numbered, np.arange(0, allowed.size + 1, len(gates) * UPDATES))
        offsets, counts = (each.reshape(allowed.shape[:3]) for each in (bounds[:-1], np.diff(bounds)))
        ones, others = np.triu_indices(len(allowed), 1)
        sizes = (counts[others, ones] * counts[ones, others]).ravel()
        ends, total = np.cumsum(sizes), int(sizes.sum())
        found, tried = np.empty((0, 7), np.int16), 0
        for numbers in scattered(total, start, _BATCHES):
            if len(found) >= ENOUGH:
                break
            tried += len(numbers)
            group = np.searchsorted(ends, numbers, side="right")
            pair, test = np.divmod(group, len(tests))
            one, other = ones[pair], others[pair]
            ranks = np.divmod(numbers - ends[group] + sizes[group], counts[one, other, test])
            columns = [np.take(tests, test)]
            for operation, partner, rank in ((one, other, ranks[0]), (other, one, ranks[1])):
                gate, update = np.divmod(numbered[offsets[partner, operation, test] + rank], UPDATES)
                columns += [operation, update, gates[gate % len(gates)]]
            causes = np.column_stack(columns).astype(np.int16)
            found = np.vstack([found, self.fitting(causes[is_plainest(causes)])])
        return found, -(-total // tried) if total else 1

    def _lone_writers(self, tests: Sequence[int], gates: Array) -> Array:
        """By partner, operation, test, gate and update, whether a writer is right until the partner is called."""
        runs, trials, steps, seen = self
        operations = runs.called.shape[1]
        writes = runs.writes(trials, steps, np.arange(operations).repeat(len(gates)), np.tile(gates, operations))
        # Most writers wrote at the same steps as some other, so each set of steps is run once.
        keys, places = np.unique(np.arange(len(seen))[:, None] << MOST_CALLS | writes, return_inverse=True)
        reading, written = np.divmod(keys, 1 << MOST_CALLS)
        each_test, updates = np.repeat(tests, UPDATES)[:, None], np.tile(np.arange(UPDATES), len(tests))[:, None]
        effects = effect(each_test, updates).repeat(len(keys), axis=1)
        right = (runs.after_writes(trials[reading], steps[reading], each_test, (written, effects)) == seen[reading]).T
        bits = np.packbits(right.reshape(len(keys), len(tests), UPDATES), axis=2)[places.reshape(writes.shape)]
        uncalled = runs.writes(trials, steps, np.arange(operations), np.zeros(1, int)).T == 0
        allowed = np.array([np.bitwise_and.reduce(bits[readings], axis=0) for readings in uncalled])
        allowed = allowed.reshape(operations, operations, len(gates), len(tests), 1).swapaxes(2, 3)
        return np.unpackbits(allowed, axis=-1, count=UPDATES)
