"""Making a contrast task: three short programs that are much alike, and whose results show one rule at work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import count, islice, permutations, product
from random import Random
from typing import Any

from worldsmith.compile.code.program import Block, Expression, Literal, Operate, program_text, rewritten, walk
from worldsmith.compile.code.steps import ERROR, is_straight, stepper
from worldsmith.compile.code.values import read_values
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.dsl.code.terms import subterms
from worldsmith.forge.code.cause_tasks import Subject, cause_task
from worldsmith.forge.code.library import Unsuitable
from worldsmith.forge.code.prompts import contrast_prompt
from worldsmith.replies import last_answer
from worldsmith.verify.code.episodes import Episodes, joined
from worldsmith.verify.code.grading import split_results
from worldsmith.verify.code.snippets import Snippet
from worldsmith.world import Task

Pattern = tuple[bool, ...]
"""For each program, whether it prints something else than the usual result, which is the manual's if it can be."""

PROGRAMS = 3
PATTERNS: tuple[Pattern, ...] = tuple(product((False, True), repeat=PROGRAMS))[1:]
_EFFORTS = sorted([0, 1, 2, 3] * 6)
_MOST_BLANKS = 18
_KEY_DRAWS = 12
_SHORT = 7
_VARIANTS = 30
_LONGEST_RESULT = 60


def dealt_patterns(random: Random) -> Iterator[Pattern]:
    """All seven in turn. The one in which all three differ comes last, so that it never has more than its share."""
    while True:
        yield from random.sample(PATTERNS[:-1], len(PATTERNS) - 1)
        yield PATTERNS[-1]


@dataclass
class Contrasts:
    rules: Mapping[str, CodeRule]
    language: Language
    prompts: Container[str]
    """Those of the world's tasks so far. No task has the same programs as one of these, in any order."""
    blanks: Counter[tuple[CodeRule, int]] = field(default_factory=Counter)
    """For a rule and an effort, the attempts in a row in which no program showed the rule."""

    def task(self, focus: CodeRule, pattern: Pattern, random: Random) -> Task:
        """A task with no id yet, which requires `focus`. Raises Unsuitable."""
        language = self.language
        for attempt, effort in enumerate(_EFFORTS):
            if self.blanks[focus, effort] >= _MOST_BLANKS:
                continue
            draft = _ContrastDraft(Subject.of(focus, language, random, effort), focus, language)
            key = draft.key()
            self.blanks[focus, effort] = 0 if key else self.blanks[focus, effort] + 1
            programs = key and draft.programs(key, pattern, is_fussy=attempt == 0)
            sources = [program_text(program, language.names) for program in programs or ()]
            if programs and not any(contrast_prompt(order) in self.prompts for order in permutations(sources)):
                results = list(map(stepper(language).last_line, programs))
                details = {"kind": "contrast", "programs": sources, "results": results}
                prompt, reference = contrast_prompt(sources), f"ANSWER: {', '.join(results)}"
                return cause_task(prompt, reference, details, programs, draft.subject.target, self.rules, language)
        raise Unsuitable("no three programs were found that show it")


class _ContrastDraft:
    def __init__(self, subject: Subject, focus: CodeRule, language: Language) -> None:
        self.subject, self.source, self.random = subject, subject.source, subject.source.random
        self.truth, self.manual = stepper(language).last_line, cache(stepper(language.manual).last_line)
        self.without = stepper(language.minus(focus)).last_line
        self.may_fail = any(term.op == "error" for rule in self.source.truth.changes for term in subterms(rule.body))
        self.varies_alone = not (self.source.writers or self.source.scopes or subject.target == "variable")

    def key(self) -> list[Block]:
        """The steps of a program whose result turns on the focus. A long one is cut down to what that takes."""
        key = next((steps for steps in islice(self.draws(), _KEY_DRAWS) if self.shows_focus(joined(steps))), [])
        for at in reversed(range(len(key) - 1)):
            shorter = [*key[:at], *key[at + 1 :]]
            key = shorter if len(key) > _SHORT and self.shows_focus(joined(shorter)) else key
        return key

    def programs(self, key: list[Block], pattern: Pattern, *, is_fussy: bool) -> list[Block] | None:
        results: dict[Block, str] = {}
        texts: set[str] = set()
        variants = self.respelt(joined(key)) if self.varies_alone else map(joined, self.edited(key))
        variants = islice(variants, _VARIANTS)
        if self.subject.effort == 0 and self.subject.has_many_values:
            variants = self.unlike(variants)
        for program in variants:
            if (text := program_text(program)) not in texts and self.is_fair(program, result := self.truth(program)):
                texts.add(text)
                results[program] = result
                if chosen := self.fitted(pattern, results, self.manual):
                    return chosen
        if self.varies_alone or any(result == self.manual(program) for program, result in results.items()):
            # With no history, nothing but knowing the rule gives a result, so the pattern is only a preference.
            is_last_resort = not (self.source.writers or is_fussy) and len(results) >= PROGRAMS
            return self.random.sample(list(results)[:PROGRAMS], PROGRAMS) if is_last_resort else None
        usual = Counter(results.values()).most_common(1)[0][0]
        return self.fitted(pattern, results, lambda program: usual)

    def unlike(self, programs: Iterator[Block]) -> Iterator[Block]:
        """The first, and those that leave a new value. Else to know which calls write is half the answer."""
        seen = {self.subject.left_by(())}
        for number, program in enumerate(programs):
            if not is_straight(program):
                yield program
            elif (value := self.subject.left_by(program[:-1])) not in seen or number == 0:
                seen.add(value)
                yield program

    def fitted(self, pattern: Pattern, results: Mapping[Block, str], usual: Any) -> list[Block] | None:
        """The first program, which shows the focus, and the next that fit the pattern, each in a suitable place."""
        sides: dict[bool, list[Block]] = {True: [], False: []}
        for program, result in results.items():
            sides[result != usual(program)].append(program)
        sides = {side: programs[: pattern.count(side)] for side, programs in sides.items()}
        chosen = [*sides[True], *sides[False]]
        if len(chosen) < PROGRAMS or next(iter(results)) not in chosen:
            return None
        if all(results[program] == self.manual(program) for program in chosen):
            return None
        if self.source.writers and len({results[program] for program in chosen}) == 1 and not all(pattern):
            return None
        return [sides[side].pop(self.random.randrange(len(sides[side]))) for side in pattern]

    def shows_focus(self, program: Block) -> bool:
        result = self.truth(program)
        return result != self.without(program) and self.is_fair(program, result)

    def is_fair(self, program: Block, result: str) -> bool:
        """Whether a person could work the result out, and write it down in a list."""
        if result == ERROR:
            return self.may_fail and self.manual(program) != ERROR
        is_plain = result.isascii() and result.isprintable() and split_results(result) == [result]
        return is_plain and 0 < len(result) <= _LONGEST_RESULT and _is_exact(result) and _reads_back(result)

    def draws(self) -> Iterator[list[Block]]:
        """Histories, each with the ending last."""
        while True:
            self.snippet = self.source.use(self.subject.target)
            if (
                self.varies_alone
                and self.subject.effort > 1
                and not self.snippet.setup
                and self.subject.target != "EMIT"
            ):
                # A target with few arguments has few programs, so several uses are printed together.
                others = [self.source.use(self.subject.target).value for _ in range(self.subject.effort + 1)]
                self.snippet = Snippet((), Operate("STRAND", (self.snippet.value, *others)))
            yield [*self.subject.history(), self.source.ending(self.snippet)]

    def edited(self, key: list[Block]) -> Iterator[list[Block]]:
        """The key, and then others with its last call. At first they have its length, which so tells nothing."""
        yield key
        *history, ending = key
        for number in count():
            steps = history.copy()
            for _ in range(self.random.randint(1, 1 + number // 5) if history else 0):
                steps[self.random.randrange(len(steps))] = self.subject.step()
            if steps and number > _VARIANTS // 2 and self.random.random() < 0.5:
                at = self.random.randrange(len(steps))
                steps[at : at + 1] = self.random.choice(([], [steps[at], self.subject.step()]))
            yield [*steps, self.source.ending(self.snippet) if self.source.scopes or not history else ending]

    def respelt(self, key: Block) -> Iterator[Block]:
        """The key, and then others that differ from it in one literal: at first, the same one."""
        yield key
        literals = [node for node in walk(key) if isinstance(node, Literal)]
        place = self.random.choice(literals or [Literal(0)])
        for number in count():
            place = self.random.choice(literals or [place]) if number > _VARIANTS // 2 else place
            yield _with_literal(key, place, _other(place.value, self.source))


def _with_literal(program: Block, old: Literal, value: Any) -> Block:
    def change(node: Expression) -> Expression:
        return Literal(value) if node is old else node

    return rewritten(program, change)


def _other(value: Any, source: Episodes) -> Any:
    if type(value) is int and source.random.random() < 0.5:
        return value + source.random.choice((-2, -1, 1, 2))
    return source.drawn(type(value).__name__[0])


def _reads_back(result: str) -> bool:
    """No text that the reader of replies would take for Markdown."""
    return last_answer(f"ANSWER: {result}") == result.strip()


def _is_exact(result: str) -> bool:
    """No float with more places than a person would write."""

    def is_exact(value: Any) -> bool:
        if type(value) in (list, tuple):
            return all(map(is_exact, value))
        return abs(value) <= 10**6 and value * 16 % 1 == 0 if type(value) in (int, float) else True

    try:
        return is_exact(read_values(result))
    except ValueError:
        return True
