"""The state of one run, and the core functions whose work grows with their arguments.

Each charges fuel before it works; docs/aliencode.md has the table of costs. Given values of the wrong type,
they raise one of NATIVE_ERRORS, as the inline arithmetic does. The busiest spell out `charge`, to save a call.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from worldsmith.compile.code.limits import (
    FUEL,
    INTEGER_BOUND,
    MAX_OUTPUT_CHARACTERS,
    MAX_VALUE_DEPTH,
    AlienError,
    out_of_fuel,
    past_limit,
    too_large,
)
from worldsmith.compile.code.values import copied, printed
from worldsmith.dsl.code.grammar import MAX_INTEGER_BITS

_HEAVY = frozenset((list, tuple, str))
_LONGEST_MESSAGE = 200
_PAST_ANY_FUEL = 2**53
MOVES_PER_FUEL = 64  # shifting a list's items is a block move, far cheaper than a step


class Machine:
    """One run's fuel, output and state: the hidden values that laws have written, and each target's count of uses.

    `values_left`, `calls_left` and `repeats_left` count down what a probe may have: EMIT arguments, calls of other
    operations, and turns of loops together with calls of its own functions.
    """

    __slots__ = ("calls_left", "fuel", "lines", "printed_size", "repeats_left", "state", "turn", "values_left")

    def __init__(
        self, fuel: int = FUEL, values: int | None = None, calls: int | None = None, repeats: int | None = None
    ) -> None:
        self.fuel = float(fuel)  # as exact as an integer at these sizes, and quicker for CPython to count down
        self.values_left = values
        self.calls_left = math.inf if calls is None else calls
        self.repeats_left = math.inf if repeats is None else repeats
        self.lines: list[str] = []
        self.printed_size = 0
        self.state: dict[str, Any] = {}
        self.turn = 0

    def charge(self, amount: int) -> None:
        self.fuel -= amount
        if self.fuel < 0.0:
            raise out_of_fuel()

    def count(self, target: str) -> int:
        """Note a use of `target`, and give the number of earlier ones."""
        earlier: int = self.state.get(target, 0)
        self.state[target] = earlier + 1
        return earlier

    def spend(self) -> None:
        self.calls_left -= 1
        if self.calls_left < 0:
            raise past_limit("the probe has made as many calls as it may")

    def repeat(self) -> None:
        self.repeats_left -= 1
        if self.repeats_left < 0:
            raise past_limit("the probe has had as many turns of loops and calls of functions as it may")

    def detached(self, value: Any) -> Any:
        """State is copied on its way in and out, so that no list of a program's is also the machine's."""
        return copied(self.weighed(value)) if type(value) in _HEAVY else value

    def weigh(self, value: Any, depth: int = 0) -> int:
        """Charge for every item and character in a value, as often as it is shared, and give that weight.

        After this, Python can compare or print the value in time and stack that the fuel has paid for.
        """
        if type(value) not in _HEAVY:
            return 0
        if type(value) is str:
            self.charge(len(value))
            return len(value)
        if depth >= MAX_VALUE_DEPTH:
            raise past_limit(f"a value is nested more than {MAX_VALUE_DEPTH} deep")
        weight = len(value) + 2
        self.charge(weight)
        for item in value:
            if type(item) in _HEAVY:
                weight += self.weigh(item, depth + 1)
        return weight

    def weighed(self, value: Any) -> Any:
        self.weigh(value)
        return value

    def compared(self, left: Any, right: Any) -> Any:
        if type(left) is str and type(right) is str:
            self.charge(len(left) + len(right))
        elif type(left) in _HEAVY and type(right) in _HEAVY:
            self.weigh(left)
            self.weigh(right)
        return left

    def walked(self, items: Any) -> Any:
        """Charge for one pass over a sequence."""
        self.fuel -= len(items)
        if self.fuel < 0.0:
            raise out_of_fuel()
        return items

    def slice(self, items: Any, start: Any, stop: Any, step: Any) -> Any:
        return self.walked(items[start:stop:step])  # it is no longer than a sequence that has been paid for

    def concat(self, first: Any, second: Any) -> Any:
        self.charge(len(first) + len(second))
        return first + second

    def sorted(self, items: Any) -> list[Any]:
        self.charge(self.weigh(items) * len(items).bit_length())
        return sorted(items)

    def range(self, start: Any, stop: Any, step: Any = 1) -> list[int]:
        numbers = range(start, stop, step)
        length = min(max(0, -((start - stop) // step)), _PAST_ANY_FUEL)
        self.charge(length * (1 + max(abs(start), abs(stop)).bit_length() // 64))
        return list(numbers)

    def enumerate(self, items: Any, start: Any = 0) -> list[tuple[int, Any]]:
        pairs = enumerate(items, start)
        self.charge(len(items) * (3 + abs(start).bit_length() // 64))
        checked(start + len(items))
        return list(pairs)

    def zip(self, first: Any, second: Any) -> list[tuple[Any, Any]]:
        self.charge(3 * min(len(first), len(second)))
        return list(zip(first, second, strict=False))

    def filter(self, depth: int, test: Any, items: Any) -> list[Any]:
        if not callable(test):
            raise TypeError
        kept = []  # a comprehension would add a Python frame to each level of a recursion
        for item in tuple(self.walked(items)):
            if test(depth, item):
                kept.append(item)
        return kept

    def each(self, items: Any, names: int, cost: int, element: Callable[..., Any], test: Callable[..., Any]) -> Any:
        """A comprehension that binds so many names, and whose element and test have `cost` parts."""
        self.charge(len(items) * cost)
        rows = [(item,) for item in items] if names == 1 else items
        return [element(*row) for row in rows if test(*row)]

    def within(self, item: Any, items: Any) -> bool:
        self.weigh(item)
        return item in self.weighed(items)

    def sum(self, items: Any) -> Any:
        total = 0  # Python's own `sum` rounds floats differently from 3.12 on
        for item in self.walked(items):
            total = checked(total + item)
        return total

    def number(self, kind: type, value: Any) -> Any:
        if type(value) is str and not self.walked(value).isascii():
            raise ValueError
        return checked(kind(value))

    def error(self, message: Any = "") -> None:
        raise AlienError("ValueError", " ".join(self.text(message)[:_LONGEST_MESSAGE].split()))

    def insert(self, items: Any, position: Any, item: Any) -> None:
        self.fuel -= len(items) // MOVES_PER_FUEL
        if self.fuel < 0.0:
            raise out_of_fuel()
        try:
            items.insert(position, item)
        except OverflowError:
            items.insert(0 if position < 0 else len(items), item)

    def pop(self, items: Any, position: Any) -> Any:
        self.charge(len(items) // MOVES_PER_FUEL)
        item = items[position]
        del items[position]
        return item

    def join(self, items: Any) -> str:
        return "".join([self.text(item) for item in self.walked(items)])

    def text(self, value: Any) -> str:
        """A value's printed form. A list's weight misses its floats, long integers and names, which cost more."""
        if type(value) in (list, tuple):
            self.weigh(value)
            self.charge(self._leaf_sizes(value))
        text = printed(value)
        self.charge(len(text))
        return text

    def _leaf_sizes(self, value: Any) -> int:
        if type(value) in (list, tuple):
            return sum(map(self._leaf_sizes, value))
        if type(value) is int:
            return value.bit_length() // 64 * 16
        if type(value) is float:
            return 8
        return len(value.__doc__ or "") if callable(value) else 0

    def emit(self, items: Any) -> None:
        allowed = len(items) if self.values_left is None else self.values_left
        stopped = len(items) > allowed
        if allowed or not stopped:
            self._print(" ".join([self.text(item) for item in self.walked(items[:allowed])]))
        if stopped:
            raise past_limit("the probe has printed as many values as it may")
        if self.values_left is not None:
            self.values_left -= len(items)

    def _print(self, line: str) -> None:
        room = MAX_OUTPUT_CHARACTERS - self.printed_size
        self.printed_size += len(line) + 1
        if room > 0:
            self.lines.append(line[:room])
        if len(line) > room:
            raise past_limit(f"the output is longer than {MAX_OUTPUT_CHARACTERS:,} characters")


def checked(number: Any) -> Any:
    """Let only a bounded integer or a finite float through."""
    if -INTEGER_BOUND < number < INTEGER_BOUND:
        return number
    raise too_large() if type(number) is int else ValueError


def shifted(number: Any, bits: Any) -> Any:
    return checked(number << min(bits, MAX_INTEGER_BITS))


def rounded(number: Any, places: Any = None) -> Any:
    return checked(round(number) if places is None else round(number, max(places, -MAX_INTEGER_BITS)))


def character(code: Any) -> str:
    if 0xD800 <= code < 0xE000:  # half of a surrogate pair cannot be printed
        raise ValueError
    return chr(code)


def power(base: Any, exponent: Any) -> Any:
    base, exponent = +base, +exponent
    if type(base) is int and type(exponent) is int and exponent > 0:
        if abs(base) <= 1:
            exponent = 2 - exponent % 2  # the same result, without a thousand squarings
        elif (abs(base).bit_length() - 1) * exponent >= MAX_INTEGER_BITS:
            raise too_large()
    result = base**exponent
    if type(result) is complex:
        raise ValueError
    return checked(result)
