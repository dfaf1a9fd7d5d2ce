"""Drawing a world of the ladder: at level k, k hidden causes in chains, behind k + 3 public operations."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator
from random import Random

import numpy as np

from worldsmith.errors import CheckFailed
from worldsmith.forge.code.cause_shapes import is_admitted
from worldsmith.forge.code.law_grammar import (
    ARGUMENT_GATES,
    FIRST_WHEEL,
    KINDS,
    PAIRS,
    PLAIN_TESTS,
    REACH,
    RESET,
    RESULTS,
    Cause,
    Registers,
    Theory,
    above,
    gate_on,
    kind_and_test,
    lineage,
    plainest,
    theory_lines,
    wheel,
)
from worldsmith.forge.code.names import invented_names
from worldsmith.forge.code.wheels import RATIOS, TEETH, trains_of, update_text
from worldsmith.seeds import digest, stream
from worldsmith.world import Spec, Split, TaskOptions

IDLE_OPERATIONS = 3
"""So many read no cause. They may still write one."""
_DEPTHS = {1: 1, 2: 2, 5: 3, 12: 4, 18: 5, 26: 6}
"""The length of a chain, from each level up."""
_LAST_PLAIN_LEVEL = 16
_GEARS = {1: 2, 21: 3, 25: 4}
"""The length of a wheel's train, from each level up."""
_LIMITS = {"probe_calls": 20, "probe_repeats": 100, "probe_lines": 100, "probe_values": 100, "feedback_chars": 10_000}
"""With no limit on repeats, a probe could run the search for a law, using closures for numbers and no call at all."""
_UNGATED = 0.15
_GATED_TWICE = 0.25
"""How often a cause's second writer is gated by a register of its chain too."""
_ATTEMPTS = 60
_DRAWS_PER_CAUSE = 200
_DRAWS_PER_TEST = 20
_PROGRAMS = 300
_CALLS = 8
_HOLDING = (0.15, 0.85)
"""The share of random calls at which a test must hold, late in a program over the operations that bear on it."""
_LEAST_EFFECT = 0.04
"""The share of those calls at which a test must change, if one of its laws or gates is taken away."""


def draw_level(seed: int, level: int, version: int, split: Split | None = None, excluded: Collection[str] = ()) -> Spec:
    for attempt in range(_ATTEMPTS):
        random = stream(seed, f"level {level}", attempt)
        if theory := _draw_theory(level, random, lambda cause: is_admitted(cause, split, excluded)):
            names = sorted(invented_names(random, level + IDLE_OPERATIONS))
            manual = [(name, random.choice(RESULTS[:4])) for name in names]
            results = {at: random.choice([each for each in RESULTS if each != manual[at][1]]) for at in sorted(theory)}
            rules = dict(zip(_line_ids(level), theory_lines(theory, results, manual), strict=True))
            return Spec(
                name=f"code-level{level}-{digest(seed, 'level name', json.dumps(rules))[:8]}",
                base="code",
                rules=rules,
                seed=int(digest(seed, "level seed", level)[:32], 16),
                description=f"Level {level} of the ladder.",
                tasks=TaskOptions(split=split),
                protocol={"rounds": 4, "probes": level + 4, **_LIMITS},
                extra={
                    "ladder": {"level": level, "version": version},
                    "notice": notice(level),
                    "operations": [f"{name}(a, b) -> {formula}" for name, formula in manual],
                },
            )
    raise CheckFailed(f"no world of level {level} was found in {_ATTEMPTS} draws; the causes left may be exhausted")


def _wheel_rows(level: int) -> int:
    """So many of the last operations read a wheel, if they read anything. Their share grows to all, at level 32."""
    return max(0, (level + IDLE_OPERATIONS) * (level - _LAST_PLAIN_LEVEL) // _LAST_PLAIN_LEVEL)


def _at_level(steps: dict[int, int], level: int) -> int:
    return max(value for least, value in steps.items() if least <= level)


def tests_of(reader: int, level: int) -> range:
    """The tests that an operation may read, as the notice has it."""
    if reader < level + IDLE_OPERATIONS - _wheel_rows(level):
        return range(FIRST_WHEEL)
    trains = trains_of(_at_level(_GEARS, level))
    return range(FIRST_WHEEL + trains.start, FIRST_WHEEL + trains.stop)


def notice(level: int) -> str:
    """It gives the whole grammar, so that a level tests the finding of laws, and not the guessing of our tastes."""

    def listed(texts: tuple[str, ...]) -> str:
        return ", ".join(f"`{text}`" for text in texts)

    operations, wheels = level + IDLE_OPERATIONS, _wheel_rows(level)
    gears = [(f"m{number + 1}", f"n{number + 1}") for number in range(_at_level(_GEARS, level))]
    kinds = [*KINDS * (wheels < operations), *[wheel(update_text(gears))[0]] * (wheels > 0)]
    rows = "\n".join(f"| {kind.name} | {listed(kind.updates)} | {listed(kind.tests)} |" for kind in kinds)
    if wheels:
        rows += f"\n\nA register is a wheel just when its reader is among the last {wheels} operations in the table."
        rows += f" The two writers of one wheel have the same constants. Each m is one of {RATIOS}, and each n"
        rows += f" is one of {TEETH} but never the same as the n before it. `*` and `%` are worked from left to right."
    return f"""\
The machine remembers. It has {level} hidden register{"s" * (level > 1)}, which every run starts at 0. Only the last \
{operations} operations in the table of operations have to do with them, and all else is as this manual says. Tasks \
give these operations arguments from 0 to 9.

- Each register x has one test, and one reader that no other register has: an operation that gives another \
result than the manual's whenever the test holds just before the call. That result is one of {listed(RESULTS)}.
- Each register has two writers: any two of those operations, either of which may be its reader. After a call of a \
writer, x takes that writer's update, if that writer's gate was open just before the call. An operation may write \
several registers.
- A gate is always open, or is one of {listed(ARGUMENT_GATES[1:])}, or is the test of another register, or is the \
opposite of such a test. That other register's reader stands 1 to {REACH} rows above x's reader in the table of \
operations.
- a and b are always the arguments of the call that is being made.

| Kind of register | Each writer's update is one of | The test is one of |
|---|---|---|
{rows}"""


def _line_ids(level: int) -> Iterator[str]:
    for number in range(1, level + 1):
        yield from (f"h{number}", f"W{number:02}a", f"W{number:02}b", f"R{number:02}")


def _draw_theory(level: int, random: Random, admits: Callable[[Cause], bool]) -> Theory | None:
    theory: dict[int, Cause] = {}
    for reader, chain in _chains(level, random):
        for draw in range(_DRAWS_PER_CAUSE):
            if draw % _DRAWS_PER_TEST == 0:
                test = _draw_test(tests_of(reader, level), random)
            cause = plainest(_draw_cause(test, level + IDLE_OPERATIONS, chain, random))
            if cause and admits(cause) and _is_lively(reader, theory | {reader: cause}, level, random):
                theory[reader] = cause
                break
        else:
            return None
    return theory


def _chains(level: int, random: Random) -> Iterator[tuple[int, list[int]]]:
    """Each reader, with the earlier ones of its chain that are in reach. Two chains at a time run down the manual."""
    length = _at_level(_DEPTHS, level)
    chains: list[list[int]] = []
    for reader in sorted(random.sample(range(level + IDLE_OPERATIONS), level)):
        growing = [chain for chain in chains if len(chain) < length and chain[-1] in above(reader)]
        may_start = not growing or (len(growing) < 2 and len(chains) * length < level)
        chain = random.choice([*growing, []] if may_start else growing)
        yield reader, [row for row in chain if row in above(reader)]
        if not chain:
            chains.append(chain)
        chain.append(reader)


def _draw_test(tests: range, random: Random) -> int:
    """Each kind is as likely as another, however many tests it has."""
    if tests.start >= FIRST_WHEEL:
        return random.choice(tests)
    return random.choices(tests, [6 // len(kind.tests) for kind, _ in PLAIN_TESTS])[0]


def _draw_cause(test: int, operations: int, chain: list[int], random: Random) -> Cause:
    """The last cause of its chain gates a writer that is no reset."""

    def on_arguments() -> int:
        return 0 if random.random() < _UNGATED else random.randrange(1, len(ARGUMENT_GATES))

    def on_one_of(readers: list[int]) -> int:
        return gate_on(random.choice(readers), random.random() < 0.5)

    first, second = random.sample(range(operations), 2)
    leading = on_one_of(chain[-1:]) if chain else on_arguments()
    gate = on_one_of(chain) if chain and random.random() < _GATED_TWICE else on_arguments()
    updates = len(kind_and_test(test)[0].updates)
    return Cause(test, first, random.randrange(min(updates, RESET)), leading, second, random.randrange(updates), gate)


def _is_lively(reader: int, theory: Theory, level: int, random: Random) -> bool:
    """Whether short random programs show a cause's test both ways, and each of its laws and gates at work."""
    cause, operations = theory[reader], level + IDLE_OPERATIONS
    lesser = [cause._replace(first=-1), cause._replace(second=-1)]
    lesser += [cause._replace(**{gate: 0}) for gate in ("first_gate", "second_gate") if getattr(cause, gate)]
    # Nearer causes get more of the calls, as they would from someone who studied this one.
    bearing = [
        operation
        for distance, each in enumerate(lineage(reader, theory)[:3])
        for operation, _, _ in theory[each].writers * (3 - distance)
    ]
    numbers = np.random.RandomState(random.getrandbits(32))  # unlike a Generator's, its stream is frozen
    calls, pairs = numbers.choice(bearing, (_PROGRAMS, _CALLS)), numbers.randint(PAIRS, size=(_PROGRAMS, _CALLS))
    late = Registers(theory, operations, np.array(lesser)).run(calls, pairs)[:, -_CALLS // 2 :]
    effects = (late[:, :, operations:] != late[:, :, reader, None]).mean(axis=(0, 1))
    return bool(_HOLDING[0] <= late[:, :, reader].mean() <= _HOLDING[1] and effects.min() >= _LEAST_EFFECT)
