"""The language, as the cases in programs/. A case is a paragraph: its claim, any rules, and its feedback after `#>`."""

from pathlib import Path

import pytest

from tests.compile.code.randomness import require_agreement
from tests.compile.code.walker import walk_program
from worldsmith.compile.code.interpreter import feedback, run_program
from worldsmith.compile.code.parser import parse_program
from worldsmith.compile.code.program import program_text, tools
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import operations, parse_rule

pytestmark = pytest.mark.filterwarnings("error")

CASES = {
    f"{path.stem}: {source.splitlines()[0][2:]}": source
    for path in sorted(Path(__file__).with_name("programs").glob("*.alien"))
    for source in path.read_text(encoding="utf-8").split("\n\n")
}
PARSED = [claim for claim, source in CASES.items() if "SyntaxError" not in source]


def marked(source, mark):
    return [line.removeprefix(mark)[1:] for line in source.splitlines() if line.startswith(mark)]


def language_of(source):
    return Language.of(map(parse_rule, marked(source, "# rule:")))


@pytest.mark.parametrize("claim", CASES)
def test_a_program_gives_its_stated_feedback(claim):
    source = CASES[claim]
    given = feedback(source, language_of(source))
    assert given.text == "\n".join(marked(source, "#>"))
    assert given.ok == ("[AlienError]" not in source)


@pytest.mark.parametrize("claim", PARSED)
def test_the_walker_agrees_on_a_printed_copy(claim):
    program, language = parse_program(CASES[claim]), language_of(CASES[claim])
    walked = walk_program(parse_program(program_text(program)), language, fuel=30_000)
    require_agreement(run_program(program, language, fuel=30_000), walked)


def test_the_cases_use_every_operation_with_its_manual_meaning():
    plain = [CASES[claim] for claim in PARSED if "# rule:" not in CASES[claim]]
    assert set().union(*(tools(parse_program(source)) for source in plain)) == {*operations(), "SWEEP", "WHILE"}


@pytest.mark.parametrize(
    "source",
    [
        "UPON YES:\r\n\tEMIT(1)\r\n",
        "UPON YES:\r    EMIT(1)",
        "\ufeffUPON YES:\n\n  # aside\n    EMIT( 1 )  \n",
        "UPON\xa0YES:\n\xa0\xa0EMIT(1)",
        "UPON YES:\n\tIDLE\n    EMIT(1)",
    ],
)
def test_line_ends_and_kinds_of_space_do_not_matter(source):
    assert feedback(source, Language()).text == "1"


def test_a_renamed_operation_goes_only_by_its_new_name():
    language = Language.of([], {"SHATTER": "SMASH", "WEAVE": "PARE", "PARE": "WEAVE"})
    assert feedback("EMIT(SMASH(5, 2), WEAVE(5, 2), PARE(5, 2))", language).text == "7 10 3"
    assert "SHATTER is not defined" in feedback("SHATTER(5, 2)", language).text
