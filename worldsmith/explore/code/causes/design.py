"""Designing the probe on whose outcome the rivals disagree most.

A probe climbs by small edits towards the greatest entropy of the outcomes that a sample of each reader's rivals
predict. Every call is a reading of one register and may write others, so a good probe runs many experiments at once.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from worldsmith.explore.code.causes.record import Move
from worldsmith.explore.code.causes.runs import Runs
from worldsmith.explore.code.causes.theories import Theories, weights
from worldsmith.forge.code.law_grammar import PAIRS, RESET, Array, Cause, Registers, gate_on, parent_of, tables
from worldsmith.seeds import stream

# With these, a probe takes under a fifth of a second to design. A larger sample saves no probes.
_SAMPLE = 32
_EDITS = 48
_GENERATIONS = 16
_LEAST_DOUBT = 4
"""Bits added to each reader's doubt, so that one that is nearly settled still gets the spare calls."""
_WRITES = (1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 6)
"""How many an episode makes. It takes four to tell some dials apart."""
_MORE_WRITES = (5, 6, 7, 8, 10, 12)
"""For a last try before giving up. Dials of 3 and of 4 that only step up agree until the fifth step."""
_MILLIBITS = np.round(1000 * np.log2(np.arange(_SAMPLE + 1).clip(1)) / _SAMPLE * np.arange(_SAMPLE + 1)).astype(int)
"""What a group of so many rivals with one outcome leaves untold. In integers, so that ties fall alike everywhere."""

Calls = list[int]
"""Each is `PAIRS` times its operation, plus its pair."""


def design(theories: Theories, length: int) -> list[Move]:
    """No calls, if none were found on which any rivals disagree."""
    readers = [reader for reader in theories.suspects if len(theories.rivals[reader].causes) > 1]
    if not readers:
        return []
    drafts = (_Draft(theories, readers, lengths) for lengths in (_WRITES, _MORE_WRITES))
    calls: Calls = next(filter(None, (_climbed(draft, length) for draft in drafts)), [])
    return [Move(*divmod(call, PAIRS)) for call in calls]


def _climbed(draft: _Draft, length: int) -> Calls:
    calls: Calls = []
    best, price = (0, calls), 0
    for _ in range(_GENERATIONS + len(draft.readers) // 2):
        probes = [calls, *(draft.edited(calls, length) for _ in range(_EDITS))]
        told = draft.told(probes)
        best = max(best, (told.max(), probes[told.argmax()]), key=lambda each: each[0])
        lengths = np.array([*map(len, probes)])
        price = price or (told // (lengths + 1)).max() * 2 // 3
        calls = probes[(told - price * lengths).argmax()]
        # The price falls until the probe is full, and then rises until its idlest calls make room for better.
        price = price * 5 // 4 if len(calls) >= length - 1 else price * 4 // 5
    return best[1]


def _worth(theories: Theories, reader: int) -> int:
    """The chance in tenths that the truth is among an operation's rivals, times a measure of the doubt that is left.

    One probe can tell only so much of one cause, so those that lag are served first, or they would be left to the end.
    """
    rivals, found = theories.rivals[reader], len(theories.results)
    if rivals.is_refuted:
        return 2 * _LEAST_DOUBT
    chance = 10
    if reader not in theories.results:
        chance = 1 + 9 * (theories.bench.causes - found) // (len(theories.suspects) - found)
    return chance * (_LEAST_DOUBT + (len(rivals.causes) * rivals.scale).bit_length())


class _Draft:
    def __init__(self, theories: Theories, readers: list[int], lengths: Sequence[int]) -> None:
        self.theories, self.readers, self.lengths = theories, readers, lengths
        self.random = stream(len(theories.trials), "design")
        self.operations = len(theories.bench.rows)
        self.registers = Registers(theories.favourites, self.operations)
        self.samples = np.zeros((7, self.operations, _SAMPLE), np.int32)
        self.worth = np.zeros(self.operations + 1, int)
        for reader in readers:
            self.samples[:, reader], self.worth[reader] = self.sampled(reader).T, _worth(theories, reader)
        # Episodes are made from another sample than judges them, or each would suit one rival and tell of no other.
        self.prompts = {reader: self.sampled(reader).tolist() for reader in readers}
        self.clear = [np.flatnonzero(row).tolist() for row in theories.clear]
        self.opening = [np.flatnonzero(column).tolist() for column in tables().opens.T]

    def sampled(self, reader: int) -> Array:
        """By weight, at even steps, so that each of a few rivals is sure to be there."""
        causes = self.theories.rivals[reader].causes
        ends = np.cumsum(weights(causes, reader, self.theories.favourites))
        marks = (np.arange(_SAMPLE) * ends[-1] + self.random.randrange(ends[-1])) // _SAMPLE
        return np.asarray(causes[np.searchsorted(ends, marks, side="right")])

    def told(self, probes: list[Calls]) -> Array:
        """For each probe, the entropy of each reader's outcomes times its worth, in all."""
        runs = Runs.of(probes, self.registers)
        trials, steps = np.nonzero(self.worth[runs.calls] * self.theories.clear[runs.calls, runs.pairs])
        readers = runs.calls[trials, steps]
        bits = runs.holding(trials, steps, self.samples, readers) << steps[:, None]
        order = np.argsort(groups := trials * self.operations + readers, kind="stable")
        firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
        told = np.zeros(len(probes), int)
        if len(firsts):
            entropy = _MILLIBITS[-1] - _untold(np.add.reduceat(bits[order], firsts))
            np.add.at(told, trials[order[firsts]], entropy * self.worth[readers[order[firsts]]])
        return told

    def edited(self, calls: Calls, length: int) -> Calls:
        """With an episode or a reading woven in, or with one call given other arguments, moved or dropped."""
        random, calls, luck = self.random, calls.copy(), self.random.random()
        if not calls or luck < 0.4:
            more = self.episode()[-length:]
        elif luck < 0.6:
            more = [self.call(random.choice(self.readers))]
        else:
            call = calls.pop(at := random.randrange(len(calls)))
            if luck < 0.75:
                return [*calls[:at], self.call(call // PAIRS), *calls[at:]]
            more = [call] * (luck < 0.88)
        while len(calls) + len(more) > length:
            del calls[random.randrange(len(calls))]
        places = sorted(random.choice((0, len(calls), random.randint(0, len(calls)))) for _ in more)
        for place, call in zip(places[::-1], more[::-1], strict=True):
            calls.insert(place, call)
        return calls

    def episode(self) -> Calls:
        """A try of one rival's writers, and then a reading."""
        reader = self.random.choice(self.readers)
        cause = Cause(*self.random.choice(self.prompts[reader]))
        return [*self.writes(cause, self.random.choice(self.lengths)), self.call(reader)]

    def writes(self, cause: Cause, count: int) -> Calls:
        """Calls of a cause's writers, most of them with a try at opening the gate. The first is no reset."""
        random, favourites, calls = self.random, self.theories.favourites, []
        leading = [writer for writer in cause.writers if writer[1] != RESET] or cause.writers
        for number in range(count):
            operation, _, gate = random.choice(cause.writers if number else leading)
            if (parent := parent_of(gate)) is not None and parent in favourites:
                is_stirred = random.random() < (0.25 if gate == gate_on(parent, True) else 0.8)
                calls += self.writes(favourites[parent], random.choice((1, 1, 2)) * is_stirred)
            is_aimed = parent is None and random.random() < 0.8
            calls.append(PAIRS * operation + random.choice(self.opening[gate]) if is_aimed else self.call(operation))
        return calls

    def call(self, operation: int) -> int:
        return PAIRS * operation + self.random.choice(self.clear[operation])


def _untold(outcomes: Array) -> Array:
    """For each row of outcomes, the doubt that is left once the outcome is known."""
    ordered = np.sort(outcomes)
    is_first = np.ones(ordered.shape, bool)
    is_first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(is_first)
    return np.add.reduceat(_MILLIBITS[np.diff(starts, append=ordered.size)], np.flatnonzero(starts % _SAMPLE == 0))
