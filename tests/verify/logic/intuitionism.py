"""Truth tables and Dyckhoff's contraction-free calculus G4ip. They share only the formula format with the engine."""

from functools import cache
from itertools import product

FALSE = ("BOT",)


def letters(formula):
    return {formula} if isinstance(formula, str) else set().union(*map(letters, formula[1:]))


def is_true(formula, row):
    match formula:
        case ("BOT",):
            return False
        case ("NOT", a):
            return not is_true(a, row)
        case ("AND", a, b):
            return is_true(a, row) and is_true(b, row)
        case ("OR", a, b):
            return is_true(a, row) or is_true(b, row)
        case ("IMPL", a, b):
            return not is_true(a, row) or is_true(b, row)
    return row[formula]


def classically_valid(sequent):
    names = sorted(set().union(*map(letters, sequent.formulas)))
    rows = (dict(zip(names, values, strict=True)) for values in product((False, True), repeat=len(names)))
    return all(is_true(sequent.goal, row) for row in rows if all(is_true(each, row) for each in sequent.premises))


def intuitionistically_valid(sequent):
    return _derives(frozenset(map(_without_not, sequent.premises)), _without_not(sequent.goal))


def _without_not(formula):
    if isinstance(formula, str):
        return formula
    parts = tuple(map(_without_not, formula[1:]))
    return ("IMPL", parts[0], FALSE) if formula[0] == "NOT" else (formula[0], *parts)


@cache
def _derives(given, goal):
    if goal in given or FALSE in given:
        return True
    match goal:
        case ("AND", a, b):
            return _derives(given, a) and _derives(given, b)
        case ("IMPL", a, b):
            return _derives(given | {a}, b)
    for formula in given:
        rest = given - {formula}
        match formula:
            case ("AND", a, b):
                return _derives(rest | {a, b}, goal)
            case ("OR", a, b):
                return _derives(rest | {a}, goal) and _derives(rest | {b}, goal)
            case ("IMPL", ("AND", a, b), c):
                return _derives(rest | {("IMPL", a, ("IMPL", b, c))}, goal)
            case ("IMPL", ("OR", a, b), c):
                return _derives(rest | {("IMPL", a, c), ("IMPL", b, c)}, goal)
            case ("IMPL", str(a), b) if a in given:
                return _derives(rest | {b}, goal)
    for formula in given:
        rest = given - {formula}
        match formula:
            case ("IMPL", ("IMPL", a, b), c) if _derives(rest | {a, ("IMPL", b, c)}, b):
                return _derives(rest | {c}, goal)
    return goal[0] == "OR" and (_derives(given, goal[1]) or _derives(given, goal[2]))
