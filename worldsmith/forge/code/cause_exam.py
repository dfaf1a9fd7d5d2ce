"""Filling a set of tasks with contrast and steer tasks, each about the rule that the fewest tasks require so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.forge.code.contrast_tasks import PATTERNS, Contrasts, Pattern, dealt_patterns
from worldsmith.forge.code.library import Unsuitable
from worldsmith.forge.code.steer_tasks import steer_task
from worldsmith.verify.code.behaviour import readers_of
from worldsmith.verify.code.guessing import too_alike
from worldsmith.verify.code.solutions import solution_faults
from worldsmith.world import Emphasis, Task

STEER_SHARE = 1 / 5
"""Few, since half a theory has far better odds on them. Of 70 tasks, that leaves eight contrasts of each pattern."""
_FAILURES = 3
"""A rule is passed over for a form of task after failing this many times in a row."""
_CROWDED = 0.27
"""Once this share of a set requires a rule, what depends on it waits, so that no mistake costs over a third."""

Form = Pattern | None
"""A contrast's pattern, or None for a steer task."""


@dataclass
class CauseExam:
    rules: Mapping[str, CodeRule]
    language: Language
    emphasis: Emphasis | None
    prompts: set[str]
    """Those of the world's tasks so far, to which this adds."""
    failures: Counter[tuple[Form, str]] = field(default_factory=Counter)
    made: set[tuple[Form, str]] = field(default_factory=set)

    def tasks(self, count: int, beside: Sequence[Task], random: Random) -> list[Task]:
        """Up to `count` tasks to go with those `beside`, in an order that tells nothing of their patterns."""
        tasks = list(beside)
        full, contrasts = len(tasks) + count, Contrasts(self.rules, self.language, self.prompts)
        while len(tasks) - len(beside) < round(count * STEER_SHARE):
            if not self.add(None, tasks, full, random, contrasts):
                break
        patterns, misses = dealt_patterns(random), 0
        while len(tasks) < full and misses < len(PATTERNS):
            pattern = next(patterns)
            # A pattern that cannot be had ends its round, or the last one would get more than its share.
            if not self.add(pattern, tasks, full, random, contrasts):
                patterns, misses = dealt_patterns(random), misses + 1
                self.failures -= Counter((pattern, rule_id) for rule_id in self.rules)
        # Patterns are dealt over all the rules, so those with a history may get too many whose results are all alike.
        others = (pattern for pattern in patterns if not all(pattern))
        while surplus := too_alike(tasks, self.language):
            tasks.remove(surplus)
            for pattern in islice(others, len(PATTERNS)):
                if self.add(pattern, tasks, full, random, contrasts):
                    break
        return random.sample(tasks[len(beside) :], len(tasks) - len(beside))

    def one_by_one(self, count: int, random: Random, accepts: Callable[[Task], bool]) -> Iterator[Task]:
        """A set of up to `count` tasks with its forms shuffled, of which any beginning is itself a fair exam."""
        rules, language, steers = self.rules, self.language, round(count * STEER_SHARE)
        contrasts, patterns = Contrasts(rules, language, self.prompts), dealt_patterns(random)
        forms: list[Form] = [*[None] * steers, *islice(patterns, count - steers)]
        tasks: list[Task] = []
        # More contrasts follow, to stand in for the forms that could not be had.
        for form in (*random.sample(forms, count), *islice(patterns, count)):
            if len(tasks) == count or not self.add(form, tasks, count, random, contrasts):
                continue
            task = tasks[-1]
            if too_alike(tasks, language) or any(solution_faults(task, rules, language)) or not accepts(task):
                tasks.pop()
            else:
                yield task

    def add(self, form: Form, tasks: list[Task], full: int, random: Random, contrasts: Contrasts) -> bool:
        required = Counter(rule_id for task in tasks for rule_id in task.requires)
        stressed = set(self.emphasis.rules) if self.emphasis else set()
        emphasised = sum(not stressed.isdisjoint(task.requires) for task in tasks)
        lagging = stressed if self.emphasis and emphasised < self.emphasis.share * (len(tasks) + 1) else set()
        readers = readers_of(self.language)
        crowded = {at for key, rule in self.rules.items() if required[key] >= _CROWDED * full for at in readers[rule]}

        def turn(rule_id: str) -> tuple[bool, bool, int]:
            waits = required[rule_id] > 1 and not crowded.isdisjoint(readers[self.rules[rule_id]][:1])
            return rule_id not in lagging, waits, required[rule_id]

        order = random.sample(list(self.rules), len(self.rules))
        while left := [rule_id for rule_id in order if self.failures[form, rule_id] < _FAILURES]:
            focus = min(left, key=turn)
            self.failures[form, focus] += 1
            try:
                if form:
                    task = contrasts.task(self.rules[focus], form, random)
                else:
                    task = steer_task(self.rules[focus], self.rules, self.language, random)
            except Unsuitable:
                # Some forms cannot suit some rules: no goal needs a reset, nor can one show in three departures.
                if (form, focus) not in self.made and any(form == other for other, _ in self.made):
                    self.failures[form, focus] = _FAILURES
                continue
            if task.prompt not in self.prompts:
                self.prompts.add(task.prompt)
                self.failures[form, focus] = 0
                self.made.add((form, focus))
                tasks.append(task)
                return True
        return False
