"""The code base, AlienCode. Each stage is imported where it is used, so that a probe loads only the interpreter."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from worldsmith.bases.shipped import ShippedBase
from worldsmith.compile.code.interpreter import feedback
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.lines import Line
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.dsl.code.spec import read_spec
from worldsmith.dsl.spec import shipped_keys
from worldsmith.world import (
    Brief,
    Check,
    Difficulty,
    Explorer,
    Feedback,
    Materials,
    Observation,
    ProbeLimits,
    ReportGrade,
    Rule,
    Spec,
    Split,
    Task,
    Verdict,
    Wording,
)

HARD_LEVEL = 16
"""The level of the ladder that the difficulty `hard` stands for."""


@dataclass(frozen=True)
class CodeSemantics:
    spec: Spec
    parsed: Mapping[str, Line]
    manual: Language
    reverted: bool = False
    """It lacks some of the rules under which its world's tasks were made."""
    origin: Language | None = field(default=None, compare=False, repr=False)
    """The language that `without` started from."""

    @cached_property
    def language(self) -> Language:
        return self.manual.plus(*self.changes.values())

    @cached_property
    def changes(self) -> Mapping[str, CodeRule]:
        """The parsed rules, without the decoys and the declarations."""
        return {key: line for key, line in self.parsed.items() if isinstance(line, CodeRule) and not line.is_decoy}

    @cached_property
    def rules(self) -> Mapping[str, Rule]:
        from worldsmith.dsl.code.words import line_words

        return {
            key: Rule(key, line.text(self.manual.names), line_words(line, self.language), line.is_decoy)
            if isinstance(line, CodeRule)
            else Rule(key, line.text(), line_words(line, self.language), decoy=True, declaration=True)
            for key, line in self.parsed.items()
        }

    @cached_property
    def wording(self) -> Wording:
        from worldsmith.dsl.code.manual import legend, manual, probing, wording_text
        from worldsmith.verify.code.reports import report_form

        return Wording(
            manual=manual(self.language, self.spec.extra.get("notice", "")),
            probing=probing(self.language, self.spec.protocol),
            answering=wording_text("answering"),
            reporting=report_form(self.language),
            reminder="I found no answer. Give a function or calls in a fenced block, or a prediction after `ANSWER: `.",
            legend=legend(self.language),
        )

    def probe(self, source: str, limits: ProbeLimits | None = None) -> Feedback:
        return feedback(source, self.language, limits, self.origin)

    def grade(self, task: Task, reply: str) -> Verdict:
        from worldsmith.verify.code.grading import grade, last_line

        if self.reverted and task.details["kind"] == "predict":
            task = replace(task, details={**task.details, "result": _output(task.details["program"], self.language)})
        if self.reverted and task.details["kind"] == "contrast":
            results = [last_line(source, self.language) for source in task.details["programs"]]
            task = replace(task, details={**task.details, "results": results})
        return grade(task, reply, self.language)

    def grade_report(self, reply: str) -> ReportGrade:
        from worldsmith.verify.code.reports import grade_report

        return grade_report(reply, self.changes, self.language)

    def without(self, *rule_ids: str) -> CodeSemantics:
        kept = {rule_id: rule for rule_id, rule in self.parsed.items() if rule_id not in rule_ids}
        reverted, origin = self.reverted or bool(rule_ids), self.origin or self.language
        return CodeSemantics(self.spec.without(*rule_ids), kept, self.manual, reverted, origin)


@lru_cache(maxsize=1024)
def _output(program: str, language: Language) -> str:
    return feedback(program, language).text


class CodeBase(ShippedBase):
    name = folder = "code"
    semantics = CodeSemantics
    semantics_version = 1
    semantics_read = (1,)
    aids = (
        *("kind", "toolkit", "manual_solution", "program", "programs"),
        *("operations", "max_calls", "arguments", "line", "goal"),
    )
    spec_keys = shipped_keys("code")
    top_level = 32
    ladder_version = 2

    def compile(self, spec: Spec, facts: Mapping[str, Any] | None = None) -> CodeSemantics:
        lines, manual = read_spec(spec)
        names = {old: new for old, new in manual.renames if old not in manual.added}
        return CodeSemantics(replace(spec, names=names), {str(key): line for key, line in lines.items()}, manual)

    def check(self, semantics: CodeSemantics) -> list[Check]:
        from worldsmith.forge.code.catalogue import is_from_catalogue
        from worldsmith.forge.code.tasks import read_own
        from worldsmith.verify.code.consistency_check import check_consistency
        from worldsmith.verify.code.rules_check import check_rules

        read_own(semantics.spec, semantics.language)
        vetted = [rule_id for rule_id, rule in semantics.changes.items() if is_from_catalogue(rule)]
        return [
            check_rules(semantics.changes, semantics.language),
            check_consistency(semantics.changes, semantics.spec.seed, semantics.language, vetted),
        ]

    def forge(self, semantics: CodeSemantics) -> Materials:
        from worldsmith.forge.code.balanced_exam import BalancedForge
        from worldsmith.forge.code.examples import check_exposure, fixed_probes, worked_examples
        from worldsmith.forge.code.tasks import TaskForge, exam_of
        from worldsmith.verify.code.rules_check import witnesses

        spec, rules, language = semantics.spec, semantics.changes, semantics.language
        examples, exposed = worked_examples(spec, rules, language)
        if exam_of(spec) == 1:
            tasks, practice, checks = TaskForge(spec, rules, language).forge()
        else:
            tasks, practice, checks = BalancedForge(spec, rules, language, exposed=exposed).forge()
        probes = fixed_probes(spec.seed, language.manual, self.budget_of(semantics).limits)
        facts = {"exposed_by_examples": exposed, "differs_from_manual_on": witnesses(rules, language)}
        checks.append(check_exposure(exposed, len(rules)))
        return Materials(tuple(examples), tasks, practice, tuple(probes), tuple(checks), facts)

    def examples(self, semantics: CodeSemantics) -> tuple[Observation, ...]:
        from worldsmith.forge.code.examples import worked_examples

        return tuple(worked_examples(semantics.spec, semantics.changes, semantics.language)[0])

    def improvise(self, semantics: CodeSemantics, sample: int, accepts: Callable[[Task], bool]) -> Iterator[Task]:
        from worldsmith.forge.code.cause_exam import CauseExam
        from worldsmith.seeds import stream

        spec, exam = semantics.spec, CauseExam(semantics.changes, semantics.language, None, set())
        return exam.one_by_one(spec.tasks.count, stream(spec.seed, "episode", sample), accepts)

    def verify(self, semantics: CodeSemantics, materials: Materials) -> list[Check]:
        from worldsmith.verify.code.solutions import check_materials
        from worldsmith.verify.code.stakes import check_stakes

        checks = check_materials(materials, semantics.changes, semantics.language)
        if ladder := semantics.spec.extra.get("ladder"):
            checks.append(check_stakes(materials.tasks, semantics.changes, semantics.language, ladder["level"]))
        return checks

    def audit(self, semantics: CodeSemantics, materials: Materials) -> list[Check]:
        from worldsmith.forge.code.audit import audit_materials

        limits = self.budget_of(semantics).limits
        return audit_materials(semantics.spec, materials, semantics.changes, semantics.language, limits)

    def explorer(self, name: str, brief: Brief) -> Explorer:
        from worldsmith.explore.code.explorers import make_scientist

        return make_scientist(brief) if name == "scientist" else super().explorer(name, brief)

    def draw_without(self, seed: int, difficulty: Difficulty, split: Split | None, excluded: Collection[str]) -> Spec:
        from worldsmith.forge.code.draw import draw_spec

        if difficulty == "hard":
            return self.draw_level(seed, HARD_LEVEL, split, excluded)
        return draw_spec(seed, difficulty, split, excluded)

    def draw_level(self, seed: int, level: int, split: Split | None = None, excluded: Collection[str] = ()) -> Spec:
        from worldsmith.forge.code.levels import draw_level

        return draw_level(seed, level, self.ladder_version, split, excluded)

    def meanings(self, semantics: CodeSemantics) -> Mapping[str, str]:
        from worldsmith.forge.code.catalogue import meaning

        meanings = {rule_id: meaning(rule) for rule_id, rule in semantics.changes.items()}
        if "ladder" in semantics.spec.extra:
            from worldsmith.forge.code.cause_shapes import shapes_in

            meanings |= shapes_in(semantics.changes)
        return meanings

    def identifiable(self, semantics: CodeSemantics, materials: Materials) -> Check:
        from worldsmith.explore.code.identifiable import identifiable

        return identifiable(semantics, semantics.changes, semantics.language, self.brief(semantics, materials))

    def rules_at_play(self, semantics: CodeSemantics, text: str, task: Task | None = None) -> Sequence[str]:
        from worldsmith.verify.code.requirements import rules_in

        return rules_in(text, task, semantics.changes, semantics.language)


BASE = CodeBase()
