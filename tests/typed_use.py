"""What a user's type checker sees of the API. mypy checks this file, and nothing runs it.

Under strict mypy an ignore that is not needed is an error, so each one asserts that a mistake is caught.
"""

from typing import assert_type

import worldsmith
import worldsmith.bench.runner
import worldsmith.build
import worldsmith.generate
import worldsmith.report
from worldsmith import bench, build, generate, report


class Guesser:
    def answer(self, evidence: worldsmith.Evidence, question: worldsmith.Question) -> str:
        return "ANSWER: 0"


def chat(turns: list[dict[str, str]]) -> str:
    return "ANSWER: 0"


def use() -> None:
    assert_type(worldsmith.load("aliencode").probe("EMIT(1)"), worldsmith.Feedback)
    assert_type(worldsmith.grade("aliencode", "T01", "ANSWER: 1"), worldsmith.Verdict)
    assert_type(worldsmith.build("aliencode"), worldsmith.LoadedWorld)
    assert_type(worldsmith.generate("code"), list[worldsmith.LoadedWorld])
    assert_type(worldsmith.report(worldsmith.bench("aliencode", chat)), worldsmith.Report)
    assert_type(report([bench([build("aliencode"), *generate("code")], Guesser(), preset="lean")]), worldsmith.Report)
    bench("aliencode", {"mine": Guesser, "chat": chat, "model": worldsmith.Model("openai:gpt-5")})
    bench("aliencode", repeats="three")  # type: ignore[arg-type]
    worldsmith.generate("code", difficulty="impossible")  # type: ignore[arg-type]
    worldsmith.lode("aliencode")  # type: ignore[attr-defined]
