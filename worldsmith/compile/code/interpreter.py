"""Running programs, functions and single rules, and the feedback that an explorer gets."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from worldsmith.compile.code.bodies import rule_function as rule_function
from worldsmith.compile.code.compiler import Compiled, compile_program
from worldsmith.compile.code.garbage import reclaim
from worldsmith.compile.code.lexer import physical_lines
from worldsmith.compile.code.limits import FUEL, NATIVE_ERRORS, AlienError, alien, past_limit, undefined
from worldsmith.compile.code.parser import CACHED_CHARACTERS, parse_program
from worldsmith.compile.code.program import Block
from worldsmith.compile.code.runtime import Machine
from worldsmith.compile.code.sockets import SHORT_RUN, Socketed
from worldsmith.compile.code.values import copied
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.world import Feedback, ProbeLimits

_VARIABLE = re.compile(r"'v([0-9]+)'")


@dataclass(slots=True)
class Execution:
    """How a run ended. `value` is what a called function or rule gave."""

    lines: Sequence[str]
    error: AlienError | None
    value: Any = None
    fuel_used: int = 0

    @property
    def text(self) -> str:
        """The output, then any error."""
        return "\n".join([*self.lines, str(self.error)] if self.error else self.lines)


def run_program(
    program: Block,
    language: Language,
    *,
    values: int | None = None,
    calls: int | None = None,
    repeats: int | None = None,
    fuel: int = FUEL,
) -> Execution:
    compiled = compile_program(program, language, metered=(calls, repeats) != (None, None))
    return _run(compiled.start, Machine(fuel, values, calls, repeats), compiled.variables)


def run_compiled(compiled: Compiled, *, fuel: int = FUEL) -> Execution:
    return _run(compiled.start, Machine(fuel), compiled.variables)


def run_source(
    source: str,
    language: Language,
    *,
    values: int | None = None,
    calls: int | None = None,
    repeats: int | None = None,
    origin: Language | None = None,
) -> Execution:
    """If `language` is `origin` less some rules, saying so lets all such languages share one compilation."""
    try:
        program = parse_program(source, language.renames)
    except AlienError as error:
        return Execution((), error)
    if origin and calls is None and repeats is None and len(source) <= CACHED_CHARACTERS:
        compiled = _socketed(source, origin).under(language)
        run = _run(compiled.start, Machine(SHORT_RUN, values), compiled.variables)
        if run.fuel_used < SHORT_RUN:
            return run
    return run_program(program, language, values=values, calls=calls, repeats=repeats)


@lru_cache(maxsize=128)
def _socketed(source: str, language: Language) -> Socketed:
    return Socketed(parse_program(source, language.renames), language)


def call_entry(compiled: Compiled, arguments: Sequence[Any], *, fuel: int = FUEL) -> Execution:
    """Call a program's entry function with fresh globals, copied arguments and its own fuel."""
    return _run(lambda m: compiled.start(m)(0, *map(copied, arguments)), Machine(fuel), compiled.variables)


def apply_rule(rule: CodeRule, arguments: Sequence[Any], *, calls: int = 0, fuel: int = FUEL) -> Execution:
    """Evaluate a rule's body on values, one for each parameter. The rule may change a list among them."""
    return _run(lambda m: rule_function(rule)(m, 0, calls, *arguments), Machine(fuel), ())


def feedback(
    source: str, language: Language, limits: ProbeLimits | None = None, origin: Language | None = None
) -> Feedback:
    """Run a probe. Without `limits`, only the interpreter's own apply."""
    if limits is None:
        run = run_source(source, language, origin=origin)
        return Feedback(run.text, run.error is None)
    if sum(1 for line in physical_lines(source) if line.strip()) > limits.lines:
        return Feedback(str(past_limit(f"a probe may have at most {limits.lines} lines")), False)
    calls, repeats = map(limits.extra.get, ("probe_calls", "probe_repeats"))
    run = run_source(source, language, values=limits.values, calls=calls, repeats=repeats, origin=origin)
    return Feedback(shown(run, limits), run.error is None)


def shown(run: Execution, limits: ProbeLimits) -> str:
    """A run's text, with its output cut to what a probe may show."""
    output = "\n".join(run.lines)
    if len(output) <= limits.feedback_chars:
        return run.text
    notice = f"[output cut at {limits.feedback_chars} characters]"
    return Execution((output[: limits.feedback_chars], notice), run.error).text


def _run(action: Callable[[Machine], Any], machine: Machine, variables: tuple[str, ...]) -> Execution:
    fuel, value, error = machine.fuel, None, None
    try:
        value = action(machine)
    except AlienError as raised:
        error = raised.with_traceback(None)
    except NameError as raised:
        found = _VARIABLE.search(str(raised))
        if found is None:
            raise
        error = undefined(variables[int(found[1])])
    except NATIVE_ERRORS as raised:
        error = alien(raised)
    used = int(min(fuel, fuel - machine.fuel))
    reclaim(used)
    return Execution(machine.lines, error, value, used)
