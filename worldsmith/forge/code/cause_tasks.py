"""What contrast and steer tasks share. Both are made by running the world, so they need no solver."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any

from worldsmith.compile.code.bodies import state_key
from worldsmith.compile.code.program import Block, Expression, Literal
from worldsmith.compile.code.runtime import Machine
from worldsmith.compile.code.steps import STEP_FUEL, is_straight, stepper
from worldsmith.dsl.code.causes import chain_length, slice_for
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.dsl.code.terms import term_text
from worldsmith.seeds import stream
from worldsmith.verify.code.behaviour import readers_of
from worldsmith.verify.code.episodes import Episodes, joined, signature
from worldsmith.verify.code.requirements import required_by_results
from worldsmith.verify.code.spelling import spell
from worldsmith.verify.code.standard import Unrecoverable
from worldsmith.world import Task

# The most calls in a history, by effort. Only a rule that no short program shows gets a longer one.
_LONGEST = (5, 8, 14, 30)
_MANY_VALUES = 40
_SHOWING = 8
_SHOWING_TRIES = 500
_BASE_BYSTANDERS = ("SHATTER", "WEAVE", "PARE")


@dataclass(frozen=True)
class Subject:
    """The one target whose result a task asks about, and a source of programs for it."""

    target: str
    source: Episodes
    bystanders: Sequence[str]
    """Operations on integers that have no bearing on it, to be told from those that have."""
    effort: int
    showing: Sequence[tuple[Block, ...]]
    """Short histories after which the result may turn on the rule in focus. Chance finds none for a deep cause."""

    @classmethod
    def of(cls, focus: CodeRule, language: Language, random: Random, effort: int) -> Subject:
        """The reader nearest to `focus`. With more `effort`, up to 3: other readers, wider arguments, more calls."""
        readers = readers_of(language)[focus] if focus.writes else (focus.target,)
        target = random.choice(readers[: 1 + effort])

        def literal(value: Any, scope: str | None) -> Expression:
            """A constant is spelt so that its true value is ordinary, or most positions would be out of range."""
            with suppress(Unrecoverable):
                value = value if target.islower() else spell(value, language.tabular.rule(Literal(value).target))
            return Literal(value)

        cause = _slice(target, language)
        is_hidden = effort > 1 and not _showing(focus, readers[0], _slice(readers[0], language))
        wide, odd = is_hidden and random.random() < 0.7, is_hidden and effort > 2 and random.random() < 0.7
        source = Episodes(target, [cause], random, wide=wide, odd=odd, literal=literal)
        others = [name for name in language.added if set(signature(name, language)) <= {"i"}] or _BASE_BYSTANDERS
        bystanders = [name for name in others if name not in (target, *source.writers)]
        return cls(target, source, bystanders, effort, _showing(focus, target, cause))

    @property
    def has_many_values(self) -> bool:
        """Whether the states that the target reads take so many that each program can leave one of its own."""
        return _count_values(self.target, self.source.truth) >= _MANY_VALUES

    def left_by(self, history: Block) -> str:
        return _left_by(history, self.target, self.source.truth)

    def step(self) -> Block:
        is_idle = self.bystanders and self.source.random.random() < 0.15
        return self.source.step(self.source.random.choice(self.bystanders) if is_idle else None)

    def history(self) -> list[Block]:
        random = self.source.random
        if not self.source.writers:
            return []
        if self.showing and random.random() < (0.5 if self.effort else 0.1):
            steps = list(random.choice(self.showing))
            for _ in range(random.randint(1, 2)):
                steps.insert(random.randint(0, len(steps)), self.step())
            return steps
        if self.effort > 1 and random.random() < 0.5:
            known = _histories(self.target, self.source.truth, self.source.wide)
            return [*random.choice(known), *(self.step() for _ in range(random.randint(not known[1:], 2)))]
        return [self.step() for _ in range(random.randint(2, _LONGEST[self.effort]))]


_slice = lru_cache(maxsize=256)(slice_for)


@lru_cache(maxsize=64)
def _histories(target: str, cause: Language, wide: bool) -> list[tuple[Block, ...]]:
    found = Episodes(target, [cause], stream(0, "histories", target), wide=wide).novel_histories()
    return [history for history in found if len(history) <= _LONGEST[-1]]


def _left_by(history: Block, target: str, cause: Language) -> str:
    """What a history leaves in the states that a target reads. It must be only calls."""
    stepper(cause).advance(machine := Machine(STEP_FUEL), history)
    written = {key: repr(value) for key, value in machine.state.items()}
    return ", ".join(written.get(state_key(state), term_text(state.initial)) for state in cause.rule(target).reads)


@lru_cache(maxsize=256)
def _count_values(target: str, cause: Language) -> int:
    return len({_left_by(joined(history), target, cause) for history in _histories(target, cause, False)})


@lru_cache(maxsize=1024)
def _showing(focus: CodeRule, target: str, cause: Language) -> list[tuple[Block, ...]]:
    """Histories after which the result turned on the focus, each less every step that it can spare."""
    source = Episodes(target, [cause], stream(0, "showing", target))
    truth, without = stepper(cause).last_line, stepper(cause.minus(focus)).last_line

    def shows(*steps: Block) -> bool:
        return is_straight(program := joined(steps)) and truth(program) != without(program)

    found = []
    for steps in islice(source.close_histories(_histories(target, cause, False)), _SHOWING_TRIES):
        if not shows(*steps, ending := source.ending()):
            continue
        for at in reversed(range(len(steps))):
            steps = shorter if shows(*(shorter := (*steps[:at], *steps[at + 1 :])), ending) else steps
        found.append(steps)
        if len(found) == _SHOWING:
            break
    return [steps for steps in found if len(steps) <= min(map(len, found)) + 2]


def cause_task(
    prompt: str,
    reference: str,
    details: Mapping[str, Any],
    programs: Sequence[Block],
    target: str,
    rules: Mapping[str, CodeRule],
    language: Language,
) -> Task:
    requires = required_by_results(programs, rules, language)
    depth = chain_length([rules[rule_id] for rule_id in requires])
    more = {"toolkit": [], "about": language.name(target), "depth": depth}
    return Task("", "apply" if depth == 1 else "interact", prompt, requires, reference, {**details, **more})
