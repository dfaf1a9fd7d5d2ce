"""Which rules something depends on, found by reverting each in turn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from worldsmith.compile.code.interpreter import run_program
from worldsmith.compile.code.limits import AlienError
from worldsmith.compile.code.parser import parse_program
from worldsmith.compile.code.program import Block, Craft, Sweep, targets, walk
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.verify.code.grading import Case, first_failure


def required_by_solution(
    solution: Block, function: str, cases: Sequence[Case], rules: Mapping[str, CodeRule], language: Language
) -> tuple[str, ...]:
    """The rules whose reversal breaks a solution."""
    reverted = _reversals(solution, rules, language)
    return tuple(rule_id for rule_id, other in reverted.items() if first_failure(solution, function, cases, other))


def required_by_output(program: Block, rules: Mapping[str, CodeRule], language: Language) -> tuple[str, ...]:
    """The rules whose reversal changes a program's feedback."""
    truth = run_program(program, language).text
    reverted = _reversals(program, rules, language)
    return tuple(rule_id for rule_id, other in reverted.items() if run_program(program, other).text != truth)


def rules_in(source: str, rules: Mapping[str, CodeRule], language: Language) -> tuple[str, ...]:
    """The rules for the operations and keywords that a program holds. None can matter to one that does not parse."""
    try:
        used = targets(parse_program(source, language.renames))
    except AlienError:
        return ()
    return tuple(rule_id for rule_id, rule in rules.items() if rule.target in used)


def _reversals(program: Block, rules: Mapping[str, CodeRule], language: Language) -> dict[str, Language]:
    used: dict[str | None, set[str]] = {None: targets(program), "CRAFT": set(), "SWEEP": set()}
    for node in walk(program):
        if isinstance(node, Craft | Sweep):
            used["CRAFT" if isinstance(node, Craft) else "SWEEP"] |= targets((node,))
    return {rule_id: language.minus(rule) for rule_id, rule in rules.items() if rule.target in used[rule.scope]}
