"""Alien errors, and the limits that raise them. Changing a figure here changes verdicts."""

from worldsmith.dsl.code.grammar import MAX_INTEGER_BITS

FUEL = 1_000_000
MAX_SOURCE_BYTES = 32 * 1024
MAX_NESTING = 50
MAX_LOOP_NESTING = 16  # CPython refuses more than 20 nested loops
MAX_CALL_DEPTH = 200
MAX_VALUE_DEPTH = 50
MAX_OUTPUT_CHARACTERS = 20_000
INTEGER_BOUND = 1 << MAX_INTEGER_BITS

# One message for each kind, since a more exact one would tell what a hidden rule had tried to do.
_MESSAGES = {
    "TypeError": "a value has the wrong type, or a call has the wrong number of arguments",
    "ValueError": "a value cannot be used here",
    "IndexError": "a position is out of range",
    "ZeroDivisionError": "division by zero",
}
_NATIVE_KINDS = {
    TypeError: "TypeError",
    AttributeError: "TypeError",
    ValueError: "ValueError",
    OverflowError: "ValueError",
    IndexError: "IndexError",
    ZeroDivisionError: "ZeroDivisionError",
}
NATIVE_ERRORS: tuple[type[Exception], ...] = tuple(_NATIVE_KINDS)
"""What Python raises when compiled code, which leaves type checks to Python, is given the wrong values."""


class AlienError(Exception):
    """A program's own failure. It is feedback, never a fault of ours."""

    def __init__(self, kind: str, message: str = "") -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message or _MESSAGES[kind]

    def __str__(self) -> str:
        return f"[AlienError] {self.kind}: {self.message}"


RUN_ERRORS: tuple[type[Exception], ...] = (AlienError, *NATIVE_ERRORS)


def alien(error: Exception) -> AlienError:
    """The alien error that one of NATIVE_ERRORS stands for."""
    return AlienError(next(kind for native, kind in _NATIVE_KINDS.items() if isinstance(error, native)))


def past_limit(what: str) -> AlienError:
    return AlienError("LimitError", what)


def out_of_fuel() -> AlienError:
    return past_limit("the program did too much work")


def too_deep() -> AlienError:
    return past_limit(f"calls are nested more than {MAX_CALL_DEPTH} deep")


def too_large() -> AlienError:
    return past_limit(f"an integer needs more than {MAX_INTEGER_BITS:,} bits")


def undefined(name: str) -> AlienError:
    return AlienError("NameError", f"{name[:40]} is not defined")
