"""Listing the wheels that fit all that one reader was seen to give.

Two writers and their gates settle what a wheel was fed before each reading, whatever its train. So all the trains are
tried at once, as the bits of one row, and pairs of writers that have fed it alike so far share a row.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from worldsmith.explore.code.causes.fitting import Readings, scattered
from worldsmith.explore.code.causes.record import MOST_CALLS
from worldsmith.forge.code.law_grammar import FIRST_WHEEL, Array
from worldsmith.forge.code.wheels import HIGH, INPUTS, outputs

_BATCHES = (1_000, 3_000, *[6_000] * 8)
_ENOUGH_PAIRS = 200
"""A sample is drawn once so many pairs of writers fit."""
_KEPT = 3_000


def search_wheels(readings: Readings, tests: range, gates: Array, start: int) -> tuple[Array, int]:
    """As `Readings.search` does for the plain kinds."""
    runs, trials, steps, seen = readings
    operations, their_gates = np.arange(runs.called.shape[1]).repeat(len(gates)), np.tile(gates, runs.called.shape[1])
    writes = runs.writes(trials, steps, operations, their_gates)
    # The test does not hold at the start, so wherever it held, one writer or the other had written.
    idle = writes[seen] == 0
    ones, others = np.nonzero(~(idle.T @ idle) & (operations[:, None] < operations))
    fits: list[tuple[int, Array]] = []
    tried = 0
    for batch in scattered(len(ones), start, _BATCHES):
        if len(fits) >= _ENOUGH_PAIRS:
            break
        columns, trains = _fitting_trains(readings, writes[:, ones[batch]] | writes[:, others[batch]], tests)
        fits += zip(batch[columns].tolist(), trains, strict=True)
        tried += len(batch)
    counts = [int(np.bitwise_count(trains).sum()) for _, trains in fits]
    stride, found, passed = 1 + sum(counts) // _KEPT, [np.empty((0, 7), int)], start
    for (pair, trains), count in zip(fits, counts, strict=True):
        if len(ranks := np.arange(-passed % stride, count, stride)):
            kept = tests.start + np.flatnonzero(np.unpackbits(trains.view(np.uint8)).view(bool))[ranks]
            writers = [part for at in (ones[pair], others[pair]) for part in (operations[at], 0, their_gates[at])]
            found.append(np.column_stack([kept, np.tile(writers, (len(kept), 1))]))
        passed += count
    return np.vstack(found).astype(np.int32), -(-stride * len(ones) // tried) if tried else 1


def _fitting_trains(readings: Readings, writes: Array, tests: range) -> tuple[Array, Array]:
    """Given a column of writes for each pair of writers: the columns that some train fits, and the trains of each."""
    runs, trials, _, seen = readings
    columns, rows, trains = np.arange(writes.shape[1]), np.zeros(writes.shape[1], int), ~_high(tests, ())[None]
    for reading in np.argsort(~seen, kind="stable"):
        if not (written := writes[reading, columns]).any():
            continue
        keys, rows = np.unique(rows << MOST_CALLS | written, return_inverse=True)
        earlier, steps = np.divmod(keys, 1 << MOST_CALLS)
        steps, places = np.unique(steps, return_inverse=True)
        pairs = runs.pairs[trials[reading]].tolist()
        fed = [tuple(pair for step, pair in enumerate(pairs) if each >> step & 1) for each in steps.tolist()]
        high = np.array([_high(tests, each) for each in fed])
        trains = trains[earlier] & (high if seen[reading] else ~high)[places]
        is_left = trains.any(axis=1)[rows]
        columns, rows = columns[is_left], rows[is_left]
    return columns, trains[rows]


@lru_cache(maxsize=8192)
def _high(tests: range, fed: tuple[int, ...]) -> Array:
    """A bit for each train: whether the test holds once a wheel has been fed these pairs. Trains come in 64s."""
    starts, values = INPUTS * np.arange(tests.start - FIRST_WHEEL, tests.stop - FIRST_WHEEL), np.zeros(len(tests), int)
    for pair in fed:
        values = outputs().take(starts + pair + values)
    return np.packbits(values >= HIGH).view(np.uint64)
