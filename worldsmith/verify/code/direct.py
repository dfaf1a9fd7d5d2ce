"""A rule's body evaluated directly, with every type check spelt out. The compiled code is held to this."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any

from worldsmith.compile.code.limits import AlienError
from worldsmith.compile.code.runtime import Machine, checked, power
from worldsmith.compile.code.values import type_name
from worldsmith.dsl.code.terms import CONSTANTS, Term

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "^": operator.xor,
    "**": power,
    "neg": operator.neg,
    "abs": abs,
}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FREE: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "index": operator.getitem,
    "len": len,
    "type": type_name,
    "setitem": operator.setitem,
    "append": list.append,
    "[]": lambda *items: list(items),
    "()": lambda *items: items,
}
_ONE_PASS: dict[str, Callable[..., Any]] = {
    "any": any,
    "all": all,
    "list": list,
    "tuple": tuple,
    "reverse": lambda items: items[::-1],
}


def evaluate(term: Term, values: Mapping[str, Any], machine: Machine, depth: int = 0) -> Any:
    """Raises AlienError or one of NATIVE_ERRORS."""

    def value(part: Term) -> Any:
        return evaluate(part, values, machine, depth)

    op = term.op
    if op == "var":
        return values[term.value]
    if op in CONSTANTS:
        return term.value
    if op == "if":
        return value(term.args[1] if value(term.args[0]) else term.args[2])
    if op in ("and", "or"):
        return (all if op == "and" else any)(value(part) for part in term.args)
    args = [value(part) for part in term.args]
    if op in _ARITHMETIC:
        if not all(isinstance(argument, int | float) for argument in args):
            raise AlienError("TypeError")
        return checked(_ARITHMETIC[op](*args))
    if op in _COMPARISONS:
        return _COMPARISONS[op](machine.compared(*args), args[1])
    if op in ("min", "max"):
        return (min if op == "min" else max)(machine.weighed(args[0] if len(args) == 1 else args))
    if op in _ONE_PASS:
        return _ONE_PASS[op](machine.walked(args[0]))
    if op == "pop" and len(args) == 1:
        return list.pop(args[0])
    if op == "filter":
        return machine.filter(depth, *args)
    return (_FREE.get(op) or getattr(machine, op))(*args)
