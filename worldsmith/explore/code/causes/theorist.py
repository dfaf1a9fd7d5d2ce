"""The scientist for a world of the ladder. It is given the notice's grammar, and learns the laws only from evidence."""

from __future__ import annotations

from functools import lru_cache

from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.lines import read_lines
from worldsmith.dsl.code.manual import read_manual
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.explore.code.answers import answer
from worldsmith.explore.code.causes.design import design
from worldsmith.explore.code.causes.record import MOST_CALLS, Bench
from worldsmith.explore.code.causes.theories import Theories
from worldsmith.forge.code.law_grammar import RESULTS, Cause, above, kind_and_test
from worldsmith.forge.code.levels import IDLE_OPERATIONS, tests_of
from worldsmith.world import Brief, Evidence, Observation, Question

_RESULT_CHARACTERS = 4
_NOTES_HEAD = "By row of the manual: reader, result, test, and each writer's row, update and gate."


class Theorist:
    def __init__(self, brief: Brief) -> None:
        manual, limits = read_manual(brief.manual, brief.names), brief.budget.limits
        self._bench, self._examples = Bench(manual, len(manual.additions) - IDLE_OPERATIONS), brief.examples
        calls = limits.extra.get("probe_calls", MOST_CALLS)
        self._length = min(MOST_CALLS, calls, limits.lines, limits.values, limits.feedback_chars // _RESULT_CHARACTERS)
        self._start = lru_cache(maxsize=16)(self._from_notes)
        self._after = lru_cache(maxsize=1024)(self._read)
        self._design = lru_cache(maxsize=1024)(design)
        self._language = lru_cache(maxsize=64)(self._believed)

    def probe(self, evidence: Evidence) -> str | None:
        if evidence.disclosed is not None:
            return None
        return self._bench.source(self._design(self.theories(evidence), self._length)) or None

    def report(self, evidence: Evidence) -> str:
        return "\n".join(["```", *(self._lines(evidence) or ["# no rule differs from the manual"]), "```"])

    def answer(self, evidence: Evidence, question: Question) -> str:
        return answer(self._language(self._lines(evidence)), question)

    def notes(self, evidence: Evidence) -> str:
        theories = self.theories(evidence)
        rows = [(at, RESULTS.index(theories.results[at][0]), *cause) for at, cause in theories.favourites.items()]
        return "\n".join([_NOTES_HEAD, *(" ".join(map(str, row)) for row in sorted(rows))])

    def theories(self, evidence: Evidence) -> Theories:
        theories = self._start(evidence.notes)
        for observation in evidence.observations:
            theories = self._after(theories, observation)
        return theories

    def _read(self, theories: Theories, observation: Observation) -> Theories:
        return theories.after([self._bench.trial(observation)])

    def _from_notes(self, notes: str) -> Theories:
        """A noted cause is the favourite for as long as it fits. Anything else in the notes is passed over."""
        favourites: dict[int, Cause] = {}
        results = {}
        for words in map(str.split, notes.split("\n")):
            numbers = [int(word[:9]) for word in words if word.isdecimal()]
            if len(words) == len(numbers) == 2 + len(Cause._fields):
                reader, result, cause = numbers[0], numbers[1], Cause(*numbers[2:])
                if result < len(RESULTS) and self._is_possible(reader, cause):
                    favourites[reader], results[reader] = cause, (RESULTS[result],)
        blank = Theories(self._bench, favourites=favourites, results=results, noted=favourites)
        return blank.after([self._bench.trial(example) for example in self._examples])

    def _is_possible(self, reader: int, cause: Cause) -> bool:
        rows = len(self._bench.rows)
        return (
            max(reader, cause.first, cause.second) < rows
            and cause.first != cause.second
            and cause.test in tests_of(reader, self._bench.causes)
            and max(cause.first_update, cause.second_update) < len(kind_and_test(cause.test)[0].updates)
            and all(parent in above(reader) for parent in cause.parents)
        )

    def _lines(self, evidence: Evidence) -> tuple[str, ...]:
        return tuple(self.theories(evidence).lines if evidence.disclosed is None else evidence.disclosed)

    def _believed(self, texts: tuple[str, ...]) -> Language:
        lines, _ = read_lines({text: text for text in texts}, self._bench.manual)
        return self._bench.manual.plus(*(line for line in lines.values() if isinstance(line, CodeRule)))
