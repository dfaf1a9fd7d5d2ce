"""Checks on a world's rules alone: that each changes something, and works on some ordinary input."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product

from worldsmith.compile.code.values import written
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.dsl.code.terms import subterms
from worldsmith.verify.code.domains import Point, behaviour, first_difference, ordinary_points, wide_points
from worldsmith.world import Check


def witnesses(rules: Mapping[str, CodeRule], language: Language) -> dict[str, str | None]:
    """For each rule but the decoys, the smallest input on the grid where it differs from what it replaces."""
    found: dict[str, str | None] = {}
    for rule_id, rule in rules.items():
        if rule.is_decoy:
            continue
        replaced = [language.minus(rule).rule(rule.target, scopes) for scopes in _places(rule)]
        cases = (first_difference(rule, other, _points(rule)) for other in replaced)
        case = next(filter(None, cases), None)
        found[rule_id] = case and ", ".join(map(written, case[0])) + (f" after {case[1]} calls" if case[1] else "")
    return found


def _places(rule: CodeRule) -> list[tuple[str, ...]]:
    return [(rule.scope,), ("CRAFT", "SWEEP", rule.scope)] if rule.scope else [()]


def _points(rule: CodeRule) -> Iterator[Point]:
    """The grid, then its simplest points with each of the rule's own integers put in, for a rule on a magic number."""
    yield from wide_points(rule.target)
    numbers = [term.value for term in subterms(rule.body) if term.op == "int"]
    for point, number, shift in product(ordinary_points(rule.target)[:20], numbers, (0, 1, -1)):
        for position, sign in product(range(len(point)), (1, -1)):
            yield (*point[:position], sign * number + shift, *point[position + 1 :])


def check_rules(rules: Mapping[str, CodeRule], language: Language) -> Check:
    found = witnesses(rules, language)
    idle = [rule_id for rule_id, witness in found.items() if witness is None]
    broken = [
        rule_id
        for rule_id, rule in rules.items()
        if all(
            behaviour(rule, point, calls).startswith("!") for point in ordinary_points(rule.target) for calls in (0, 1)
        )
    ]
    if idle:
        fix = "mend it, or write `NAME unchanged` for a decoy"
        return Check("rules", "failed", f"no input was found on which {', '.join(idle)} changes anything; {fix}")
    if broken:
        return Check("rules", "unknown", f"{', '.join(broken)} gives an error on every ordinary input")
    return Check("rules", "proved", f"each of {len(found)} rules differs from the manual on some input")
