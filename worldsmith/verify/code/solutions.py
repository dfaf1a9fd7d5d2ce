"""Re-checking a built code world by running what it stores. Nothing here searches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from worldsmith.compile.code.interpreter import feedback, run_source
from worldsmith.compile.code.parser import parse_program
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule
from worldsmith.replies import last_block
from worldsmith.verify.code.grading import cases_of, first_failure, grade
from worldsmith.verify.code.requirements import required_by_output, required_by_solution
from worldsmith.world import Check, Materials, Task


def check_materials(materials: Materials, rules: Mapping[str, CodeRule], language: Language) -> Iterator[Check]:
    tasks = (*materials.tasks, *materials.practice)
    faults = [f"{task.id}: {fault}" for task in tasks if (fault := _fault(task, rules, language))]
    if faults:
        yield Check("solutions", "failed", "; ".join(faults[:5]))
    else:
        claim = "the reference answer is right, the manual's answer is wrong, and `requires` is as computed"
        yield Check("solutions", "tested", f"on the inputs of each of {len(tasks)} tasks, {claim}")
    stale = [
        str(n)
        for n, shown in enumerate(materials.examples, 1)
        if feedback(shown.source, language).text != shown.feedback
    ]
    if stale:
        yield Check("feedback", "failed", f"worked example {', '.join(stale)} does not give the feedback shown")
    else:
        yield Check("feedback", "proved", f"each of {len(materials.examples)} worked examples gives the feedback shown")


def _fault(task: Task, rules: Mapping[str, CodeRule], language: Language) -> str | None:
    verdict = grade(task, task.reference, language)
    if verdict.outcome != "right":
        return f"the reference answer is not right: {verdict.reason}"
    if task.details["kind"] == "predict":
        source = task.details["program"]
        if run_source(source, language).text != task.details["result"] or source not in task.prompt:
            return "the program in the prompt does not print the stored result"
        by_manual = f"ANSWER: {run_source(source, language.manual).text}"
        requires = required_by_output(parse_program(source, language.renames), rules, language)
    else:
        function, cases = task.details["function"], list(cases_of(task))
        trusting = parse_program(task.details["manual_solution"], language.renames)
        if failure := first_failure(trusting, function, cases, language.manual):
            return f"the stored results are not those of the manual's solution: {failure}"
        by_manual = f"```\n{task.details['manual_solution']}\n```"
        solution = parse_program(last_block(task.reference) or "", language.renames)
        requires = required_by_solution(solution, function, cases, rules, language)
    if grade(task, by_manual, language).outcome == "right":
        return "the manual's answer is right"
    return None if requires == task.requires else f"it requires {', '.join(requires)}, and not what is stored"
