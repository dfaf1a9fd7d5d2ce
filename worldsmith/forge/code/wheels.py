"""The ladder's deep registers. What is written to a wheel passes through a train of gears, none of which has a reader.

Each gear is easy to apply, but only the last one's result is ever tested, so no experiment shows a gear alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

RATIOS = (29, 37, 43, 59)
"""With smaller ones, a small input would pass several gears with no remainder taken, and show their product alone."""
TEETH = (97, 101, 103, 107)
LENGTHS = (2, 3, 4)
HIGH = 50
"""A wheel's test holds from this value up."""
INPUTS = max(TEETH) + 99
"""How many values the first gear may be given: what a wheel holds, plus two digits."""


@cache
def _trains(length: int) -> NDArray[np.int16]:
    """By train and gear, the ratio and the teeth. Neighbours differ in teeth, or they would act as one gear."""
    teeth = [each for each in product(TEETH, repeat=length) if all(one != other for one, other in pairwise(each))]
    return np.array([*product(product(RATIOS, repeat=length), teeth)], np.int16).swapaxes(1, 2)


def trains_of(length: int) -> range:
    """Trains are numbered from the shortest."""
    start = sum(len(_trains(shorter)) for shorter in LENGTHS if shorter < length)
    return range(start, start + len(_trains(length)))


def update_of(train: int) -> str:
    length = next(length for length in LENGTHS if train in trains_of(length))
    return update_text(_trains(length)[train - trains_of(length).start].tolist())


def update_text(gears: Sequence[Sequence[object]]) -> str:
    """Only two digits get in. A fraction, or a number close to overflow, would measure the gears off one by one."""
    return "(x + int(10 * a + b) % 100)" + "".join(f" * {ratio} % {teeth}" for ratio, teeth in gears)


@cache
def outputs() -> NDArray[np.int16]:
    """By train and input. It is `update_text` again, which the interpreter is too slow for. A test compares them."""
    tables = []
    for length in LENGTHS:
        values = np.arange(INPUTS, dtype=np.int16)
        for ratio, teeth in _trains(length).transpose(1, 2, 0)[..., None]:
            values = values * ratio % teeth
        tables.append(values)
    return np.vstack(tables)
