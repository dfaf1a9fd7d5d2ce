"""A small input for each kind of failure that fuzz/ or benchmarks/limits.py has found in a reader."""

import pytest

from worldsmith.bases import find_base
from worldsmith.build import load_semantics
from worldsmith.dsl.document import MAX_VALUES
from worldsmith.dsl.spec import MAX_RULES, parse_spec
from worldsmith.errors import SpecError
from worldsmith.verify.code.reports import MAX_REPORT_CHARACTERS


def compiled(base, rules):
    return find_base(base).compile(parse_spec(f"worldsmith: 1\nname: x\nbase: {base}\nrules: {rules}"))


@pytest.mark.parametrize(
    ("base", "rules", "message"),
    [
        ("logic", "[LEM off>]", "expected the end of the rule"),
        ("logic", f"[{'LEM off,' * (MAX_RULES + 1)}]", "has 201 rules"),
        # The bracket is never closed, so only a reader that stops early can give this message.
        ("code", f"[{'a,' * MAX_VALUES}", "more than 20,000 values"),
    ],
    ids=lambda text: text[:20],
)
def test_a_spec_is_refused_with_a_message(base, rules, message):
    with pytest.raises(SpecError, match=message):
        compiled(base, rules)


def test_only_the_end_of_a_huge_rule_report_is_read():
    filler = "# aside\n" * (MAX_REPORT_CHARACTERS // 8)
    report = load_semantics("aliencode").grade_report(f"```\nAPEX -> min\n{filler}SHATTER -> mul\n```")
    assert report.found == ("R02",)


def test_an_explorer_is_told_when_its_rule_report_was_cut(aliencode):
    reply = "```\n" + "# aside\n" * (MAX_REPORT_CHARACTERS // 8) + "SHATTER -> mul\n```"
    grade = aliencode.semantics.grade_report(reply)
    assert grade.found == ("R02",)
    assert "only the last 30,000 characters" in grade.unparsed[0]
