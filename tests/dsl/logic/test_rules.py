import pytest

from tests.compile.logic.worlds import semantics_of
from worldsmith.bases.logic import BASE
from worldsmith.dsl.logic.base import Names, base_rules
from worldsmith.dsl.logic.parser import parse_rule
from worldsmith.dsl.spec import parse_spec
from worldsmith.errors import SpecError
from worldsmith.world import TaskOptions


def parsed(text):
    return parse_rule(text, Names())


@pytest.mark.parametrize(
    "text",
    [
        "LEM off",
        "LEM unchanged",
        "DNE requires A is atom and depth <= 0 and uses <= 1",
        "DNE requires A is NOT",
        "DNE requires A is not NOT",
        "AND_I requires A is NOT and B is not AND and cites ascending",
        "AND_I requires A is not AND and B is atom",
        "IMPL_E requires cites IMPL(A, B) first and cites local",
        "LEM allows |- IMPL(A, A)",
        "BOT_E allows [NOT(A) ... BOT] |- A when depth <= 1",
        "OR_E allows OR(A, B) |- A when cites premise",
        "proof requires citations <= 2 and assumptions cited",
    ],
)
def test_every_form_and_guard_reads_back_as_written_in_any_letter_case(text):
    assert {parsed(each).text() for each in (text, text.lower(), text.upper())} == {text}


def test_every_alias_names_its_own_rule():
    for name, rule in base_rules().items():
        assert {Names().in_proof(alias) for alias in (name, *rule.aliases)} == {name}


def test_a_meaning_ignores_letters_symbols_and_the_order_of_guards():
    one = parsed("reit allows AND(A, B) |- AND(B, A) when A is atom and depth <= 1")
    assert one.meaning == parsed("copy allows AND(Y, X) ⊢ AND(X, Y) when depth ≤ 1 and Y is atom").meaning
    assert one.meaning != parsed("reit allows AND(A, B) |- AND(B, A) when B is atom and depth <= 1").meaning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LEMM off", "did you mean LEM?"),
        ("LEM", "the rule ends too soon"),
        ("DNE requires B is atom", "this form has no metavariable B"),
        ("DNE requires A is atm", "did you mean atom?"),
        ("DNE requires A is atom and A is OR", "no step can meet all of these guards"),
        ("DNE requires depth <= 4", "between 0 and 3"),
        ("DNE requires citations <= 2", "about whole proofs"),
        ("proof requires depth <= 1", "about one inference rule"),
        ("proof off", "takes only `requires`"),
        ("OR_E requires cites premise", "cites lines and no subproof"),
        ("LEM requires cites premise", "cites lines and no subproof"),
        ("IMPL_E requires cites B first", "this form cites no line B"),
        ("AND_I requires cites B first", "cited only in the order written"),
        ("reit allows p |- NOT(NOT(p))", "p is not a metavariable"),
        ("reit allows AND(A) |- A", "AND takes 2"),
        ("reit allows XOR(A, B) |- A", "unknown connective XOR"),
        ("reit allows AND(A, B), AND(C, D) |- E", "at most 4 metavariables"),
        ("reit allows " + "NOT(" * 500 + "A |- A", "at most 400 characters"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_gets_a_message_that_names_it(text, message):
    with pytest.raises(SpecError) as refused:
        parsed(text)
    assert message in str(refused.value)


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (("LEM off", "em OFF"), "they mean the same"),
        (("LEM off", "LEM requires A is atom"), "a form that is off cannot have a side condition"),
        (("LEM requires A is OR", "LEM requires A is atom"), "no step can meet both"),
        (("LEM unchanged", "LEM off"), "one changes what the other calls unchanged"),
    ],
)
def test_a_clash_names_both_rules(rules, reason):
    with pytest.raises(SpecError, match=f"R2 clashes with R1: {reason}"):
        semantics_of(*rules)


def test_every_mistake_of_a_spec_is_reported_at_once_with_its_place():
    text = "worldsmith: 1\nname: x\nbase: logic\nrules:\n  A: LEMM off\n  B: DNE requires C is OR\ntasks:\n  own: [p]\n"
    with pytest.raises(SpecError) as refused:
        BASE.compile(parse_spec(text))
    assert [(each.place.line, each.place.column) for each in refused.value.diagnostics] == [(5, 6), (6, 19), (8, 9)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": {"LEM": "DNE"}}, "the name DNE is taken"),
        ({"names": {"LEM": "assume"}}, "the name assume is taken"),
        ({"names": {"LEM": "a b"}}, "cannot be a rule's name"),
        ({"names": {"LIM": "X"}}, "no rule LIM to rename"),
        ({"tasks": TaskOptions(count=5, unprovable=6)}, "tasks.count is 5"),
    ],
)
def test_bad_names_and_counts_are_refused(options, message):
    with pytest.raises(SpecError, match=message):
        semantics_of(**options)
