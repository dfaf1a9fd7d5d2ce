"""Finding the proof or the decline in a reply, and grading it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from worldsmith.compile.logic.calculus import Calculus
from worldsmith.compile.logic.checker import check
from worldsmith.compile.logic.proofs import CLOSING, FENCE, HEADER, OPENING, STEP, Refusal, parse_proof
from worldsmith.dsl.logic.formulas import Sequent, parse_formula, show, show_all
from worldsmith.replies import last_answer, visible
from worldsmith.world import Task, Verdict

DECLINE = "ANSWER: UNPROVABLE"
_DECLINES = re.compile(r"[*_`\"' ]*(?:unprovable|not provable)(?![^\W_])", re.IGNORECASE)
_BEFORE_OPENING = re.compile(r"^[*_#\s]*+(?:(?:final )?answer[*_ ]*+:[*_\s]*+)?(?:`{3,}+\s*+)?(?=proof\s*+$)", re.I)


def theorem_of(task: Task) -> Sequent:
    return theorem_in(task.details)


def theorem_in(fields: Mapping[str, Any]) -> Sequent:
    """From a task's details, or a question's aids."""
    return Sequent(tuple(map(parse_formula, fields["premises"])), parse_formula(fields["goal"]))


def prompt_for(sequent: Sequent) -> str:
    return (
        "Prove this theorem, or say that it is unprovable in this system.\n\n"
        f"premises: {show_all(sequent.premises) or '(none)'}\ngoal: {show(sequent.goal)}"
    )


def grade_answer(calculus: Calculus, task: Task, reply: str) -> Verdict:
    text, after = last_proof(visible(reply))
    if _DECLINES.match(last_answer(after) or ""):
        if task.details["provable"]:
            return Verdict("wrong", "declined a theorem that has a proof", declined=True)
        return Verdict("right", declined=True)
    if text is None:
        return Verdict("no_answer", "the reply holds no proof and no decline")
    theorem = theorem_of(task)
    try:
        proof = parse_proof(text, calculus.names)
    except Refusal as refusal:
        return _refused(refusal)
    if proof.sequent.goal != theorem.goal:
        return Verdict("wrong", "the proof has another goal")
    if Counter(proof.sequent.premises) - Counter(theorem.premises):
        return Verdict("wrong", "the proof declares a premise that the task does not give, or declares one twice")
    failure = check(calculus, proof)
    return _refused(failure) if failure else Verdict("right")


def _refused(refusal: Refusal) -> Verdict:
    where = f"step {refusal.step}" if refusal.step else "the proof"
    return Verdict("wrong", f"{where} is refused: {refusal.reason_class} ({refusal.reason})")


def last_proof(text: str) -> tuple[str | None, str]:
    """The last proof, which is a heading with at least one numbered step below it, and the text that follows it."""
    lines = [_BEFORE_OPENING.sub("", line) for line in text.split("\n")]
    found: tuple[int, int] | None = None
    start: int | None = None
    in_heading = False
    for at, line in enumerate(lines):
        if OPENING.fullmatch(line):
            start, in_heading = at, True
        elif HEADER.fullmatch(line):
            start, in_heading = start if in_heading else at, True
        elif start is not None and STEP.fullmatch(line.rstrip("`")):
            found, in_heading = (start, at + 1), False
        elif start is not None and (CLOSING.fullmatch(line) or FENCE.fullmatch(line)):
            # Whatever stands between the last step and END belongs to the proof, and may spoil it.
            if found and found[0] == start and CLOSING.fullmatch(line):
                found = (start, at)
            start, in_heading = None, False
        elif line.strip() and not line.lstrip().startswith(("#", "//")):
            in_heading = False
    if found is None:
        return None, text
    return "\n".join(lines[found[0] : found[1]]).rstrip("`"), "\n".join(lines[found[1] :])
