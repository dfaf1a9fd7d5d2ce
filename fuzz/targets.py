"""What is fuzzed: for each reader, a claim that must hold on any text, and real inputs to start from."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from worldsmith.bases import find_base
from worldsmith.build import load_semantics, load_world
from worldsmith.compile.code.limits import AlienError
from worldsmith.compile.code.parser import parse_program
from worldsmith.compile.code.program import program_text
from worldsmith.dsl.spec import load_spec, parse_spec, shipped_specs
from worldsmith.errors import WorldsmithError
from worldsmith.replies import last_block
from worldsmith.world import ProbeLimits, Spec

_PROGRAMS = Path(__file__).parent.parent / "tests" / "compile" / "code" / "programs"
_ERROR = re.compile(r"\[AlienError\] (Syntax|Name|Type|Value|Index|ZeroDivision|Limit)Error: [ -~]+")
_FULL_SPEC = """\
worldsmith: 1
name: every-key
extends: aliencode
description: >
  folded text
names: {SHATTER: SMASH}
examples: [&shown "EMIT(1)", *shown]
protocol: {rounds: 2, probes: 3}
tasks: {count: 5, difficulty: hard, own: [{program: "EMIT(2)"}], emphasis: {rules: [R01], share: 0.5}}
rules: {R03: null, R40: "NEGATE unchanged"}
"""
_MORE_RULES = {
    "code": [
        "literal str s -> concat(s[::-1], 'x') inside SWEEP",
        "HALVE(a, b) -> a // b + calls % 2 if not 1 < a <= 2.5e3 or b else -a ** 2",
        "STRAIN(f, s) -> [filter(f, s), (type(s), None), zip(s, range(0, 9, 2))]",
        "UPON -> not",
        "STRAND unchanged",
    ],
    "logic": ["reit unchanged", "IMPL_I allows [A ... B], B ⊢ OR(A, BOT) when uses <= 2"],
}
_EVERY_USE = """\
CRAFT f(v):
    SWEEP w IN STRAND(v, 2):
        UPON w: DELIVER {0}(v, w)
SET a, b AS "ab", 2.5
EMIT(f(3), YES, {0}(STRAND(3, 1)))"""


@dataclass(frozen=True)
class Target:
    check: Callable[[str], None]
    seeds: Iterable[str]


def spec() -> Target:
    """A spec is read and its rules are compiled, or it is refused with a message."""

    def check(text: str) -> None:
        try:
            read = parse_spec(text)
            find_base(read.base).compile(read)
        except WorldsmithError as error:
            assert str(error)
        else:
            json.dumps(read.to_json())

    shipped = [path.read_text(encoding="utf-8") for path in shipped_specs().values()]
    small = ["\n".join(text.replace("R18, R19", "R01").split("\n")[:10]) for text in shipped]
    return Target(check, [*small, _FULL_SPEC, json.dumps(parse_spec(small[0]).to_json())])


def _rules(base: str) -> Target:
    def check(text: str) -> None:
        try:
            semantics = find_base(base).compile(Spec("fuzzed", base, {"R": text}))
        except WorldsmithError as error:
            assert str(error)
            return
        rule = semantics.rules["R"]
        assert rule.words
        with suppress(WorldsmithError):  # with its spaces put in, a rule may be too long
            assert find_base(base).compile(Spec("fuzzed", base, {"R": rule.text})).rules["R"] == rule
        if base == "code":
            semantics.probe(_EVERY_USE.format(re.split("[ (]", rule.text)[0] if rule.text[0] != "l" else "KNOT"))

    return Target(check, [*load_spec(f"alien{base}").rules.values(), *_MORE_RULES[base]])


def code_rules() -> Target:
    """A rule is refused with a message, or it runs and its canonical text means the same."""
    return _rules("code")


def logic_rules() -> Target:
    return _rules("logic")


def programs() -> Target:
    """A program ends in output or a known alien error, and its printed form parses to the same program."""
    semantics = load_semantics("aliencode")

    def check(text: str) -> None:
        for feedback in (semantics.probe(text), semantics.probe(text, ProbeLimits())):
            assert feedback.ok or _ERROR.fullmatch(feedback.text.split("\n")[-1])
        try:
            printed = program_text(parse_program(text))
        except AlienError:
            return
        assert program_text(parse_program(printed)) == printed

    files = [path.read_text(encoding="utf-8") for path in sorted(_PROGRAMS.glob("*.alien"))]
    return Target(check, [case for text in files for case in text.split("\n\n")])


def proofs() -> Target:
    """A proof gets a verdict, in JSON."""
    world = load_world("alienlogic")

    def check(text: str) -> None:
        feedback = world.semantics.probe(text)
        assert json.loads(feedback.text)["accepted"] is feedback.ok

    references = [last_block(task.reference) or task.reference for task in world.materials.tasks]
    return Target(check, [*world.materials.probes, *references])


def answers() -> Target:
    """A reply gets a verdict, as a function, a prediction, a proof and a decline."""
    graded = []
    for name, detail in (("aliencode", "kind"), ("alienlogic", "provable")):
        world = load_world(name)
        graded += [(world, task) for task in {task.details[detail]: task for task in world.materials.tasks}.values()]

    def check(text: str) -> None:
        for world, task in graded:
            assert world.semantics.grade(task, text).outcome in ("right", "wrong", "no_answer")

    frames = ("{}", "<think>ANSWER: 4</think>\n{}", "**Final answer:** `(1, 'a')`\n~~~text\n{}\n~~~")
    return Target(check, [frame.format(task.reference) for _, task in graded for frame in frames])


TARGETS = {target.__name__: target for target in (spec, code_rules, logic_rules, programs, proofs, answers)}
