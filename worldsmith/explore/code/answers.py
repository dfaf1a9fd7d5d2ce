"""Answering a task as someone would who believed in a given language."""

from __future__ import annotations

from contextlib import suppress

from worldsmith.compile.code.interpreter import run_source
from worldsmith.compile.code.parser import parse_program
from worldsmith.compile.code.program import program_text
from worldsmith.dsl.code.language import Language
from worldsmith.verify.code.solver import solve
from worldsmith.verify.code.standard import Unrecoverable
from worldsmith.world import Question


def answer(language: Language, question: Question) -> str:
    """A whole reply. Where the beliefs yield no solution in the toolkit, it is the manual's."""
    if question.aids["kind"] == "predict":
        run = run_source(question.aids["program"], language)
        return f"ANSWER: {run.error or ' '.join(run.lines) or 'nothing'}"
    source = question.aids["manual_solution"]
    if language.changes:
        base_names = {new: old for old, new in language.renames}
        toolkit = [base_names.get(name, name) for name in question.aids["toolkit"]]
        with suppress(Unrecoverable):
            source = program_text(solve(parse_program(source, language.renames), language, toolkit), language.names)
    return f"```\n{source}\n```"
