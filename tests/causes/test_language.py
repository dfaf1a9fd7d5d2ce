from pathlib import Path

import pytest
import yaml

from tests.causes.worlds import OPERATIONS, OVEN, semantics_of, spec_of
from worldsmith.bases import find_base
from worldsmith.compile.code import bodies
from worldsmith.dsl.code.manual import read_manual
from worldsmith.errors import SpecError
from worldsmith.verify.code.rules_check import check_rules

IDEAS = yaml.safe_load(Path(__file__).with_name("ideas.yaml").read_text(encoding="utf-8"))


def idea(name):
    return semantics_of(IDEAS[name]["rules"], operations=IDEAS[name].get("operations", []))


@pytest.mark.parametrize("name", IDEAS)
def test_an_authors_idea_does_what_it_says_and_its_text_reads_back(name):
    semantics = idea(name)
    assert semantics.probe(IDEAS[name]["probe"]).text == IDEAS[name]["prints"]
    again = semantics_of([rule.text for rule in semantics.rules.values()], operations=IDEAS[name].get("operations", []))
    assert again.language == semantics.language


@pytest.mark.parametrize("name", [name for name in IDEAS if idea(name).language.is_causal])
def test_the_compiler_agrees_with_a_plain_reading(name):
    assert [check.status for check in find_base("code").check(idea(name))] == ["proved", "tested"]


def test_the_plain_reading_catches_laws_that_write_one_after_another(monkeypatch):
    rules = ["state x = 1", "state y = 77", "after NEGATE(a) set x = y", "after NEGATE(a) set y = x"]
    semantics, real = semantics_of([*rules, "PARE(a, b) -> 100 * x + y"]), bodies.rule_function

    def in_turn(rule, laws=()):
        return lambda *given: [real(rule, (law,))(*given) for law in laws].pop() if laws else real(rule)(*given)

    for module in ("compiler", "steps"):
        monkeypatch.setattr(f"worldsmith.compile.code.{module}.rule_function", in_turn)
    assert find_base("code").check(semantics)[1].status == "failed"


@pytest.mark.parametrize(
    ("rules", "probe", "prints"),
    [
        (["state n = 0", "after PARE(a, b) set n = n + 1", "PARE(a, b) -> n"], "EMIT(PARE(0, 0), PARE(0, 0))", "0 1"),
        (["state n = 5", "PARE(a, b) -> n"], "SET n AS 1\nEMIT(PARE(0, 0), n)", "5 1"),
        (["state n = 5", "PARE(a, b) -> n"], "EMIT(n)", "[AlienError] NameError: n is not defined"),
        (["state s = [1]", "PARE(a, b) -> s"], "ANNEX(PARE(0, 0), 2)\nEMIT(PARE(0, 0))", "[1]"),
        (
            ["state s = []", "after GAUGE(seq) set s = seq", "PARE(a, b) -> s"],
            "SET xs AS STRAND(1)\nGAUGE(xs)\nANNEX(xs, 2)\nEMIT(PARE(0, 0))",
            "[1]",
        ),
        (["state n = 0", "after literal int k set n = n + k", "NEGATE(a) -> n"], "SET x AS 4\nEMIT(NEGATE(3))", "7"),
        (["state n = 0", "after UPON(c) set n = n + 1", "NEGATE(a) -> n"], "UPON NO: IDLE\nEMIT(NEGATE(3))", "1"),
        (
            ["state n = 0", "after PARE set n = n + 1 inside CRAFT", "NEGATE(a) -> n"],
            "CRAFT f(): PARE(1, 1)\nf()\nPARE(1, 1)\nEMIT(NEGATE(0))",
            "1",
        ),
        (
            ["let f(s) -> [x + s[0] for x in s]", "ORDER(s) -> [f([x]) for x in s]"],
            "EMIT(ORDER(KNOT(1, 2)))",
            "[[2], [4]]",
        ),
        (["PARE(depth, turn) -> depth - turn"], "EMIT(PARE(5, 3))", "2"),
        (["PARE(state, when) -> state | when << 2 & ~0"], "EMIT(PARE(1, 1))", "5"),
        (["state depth = 9", "PARE(a, b) -> depth"], "EMIT(PARE(5, 3))", "9"),
        (["PARE(a, b) -> turn"], "SET n AS 3\nWHILE n:\n SET n AS WEAVE(n, 1)\n EMIT(PARE(0, 0))\n BYPASS", "0\n1\n2"),
    ],
)
def test_what_a_run_shows(rules, probe, prints):
    semantics = semantics_of(rules)
    assert [semantics.probe(probe).text for _ in range(2)] == [prints] * 2


@pytest.mark.parametrize("name", ["STATE", "LET", "AFTER", "VARIABLE", "WHEN", "FOR"])
def test_an_operation_may_still_have_a_new_keywords_name(name):
    semantics = semantics_of([f"{name}(a, b) -> a * b", f"{name} unchanged inside CRAFT"], names={"SHATTER": name})
    assert semantics.probe(f"EMIT({name}(3, 4))").text == "12"


@pytest.mark.parametrize("growth", ["concat(s, s)", "[s]", "[s, s]", "[s[0] * s[0] + 1]", "[str(s)]", "[s[0] << s[0]]"])
def test_state_is_bound_as_any_value_is(growth):
    semantics = semantics_of(["state s = [2]", f"after NEGATE(a) set s = {growth}", "PARE(a, b) -> s"])
    assert semantics.probe("WHILE YES: NEGATE(0)").text.startswith("[AlienError] LimitError")


@pytest.mark.parametrize(
    ("rules", "message", "line"),
    [
        (["PARE(a, b) -> a + heat"], "heat is not a parameter", 0),
        (["state heat = 0", "after PARE(a, b) set haet = 1", "PARE(a, b) -> heat"], "haet is not a declared state", 1),
        (["PARE -> add", "state heat = 0"], "heat is unused", 1),
        (["state n = 0", "after PARE(a, b) set n = n + 1"], "n is unused", 0),
        (["state n = 0", "PARE(a, b) -> n", "after PARE set n = 1", "after PARE set n = 2 when a"], "both write n", 3),
        (["let f(x) -> f(x - 1)", "PARE(a, b) -> f(a)"], "calls itself", 0),
        (["PARE(a, b) -> f(a)", "let f(x) -> g(x)", "let g(x) -> f(x)"], "calls itself", 1),
        (["state n = 0", "state n = 1", "PARE(a, b) -> n"], "already taken", 1),
        (["state n = 2 ** 9999", "PARE(a, b) -> n"], "must be written out", 0),
        (["state s = []", "PARE(a, b) -> append(s, a)"], "cannot change a state", 1),
        (["state s = 0", "after GAUGE(q) set s = pop(q)", "PARE(a, b) -> s"], "a law cannot call", 1),
        (["state s = 0", "after PARE(a) set s = 1", "PARE(a, b) -> s"], "not the parameters", 1),
        (["PARE(a, b) -> result"], "result is not a parameter", 0),
        (["let f(x) -> x * x * x * x", "PARE(a, b) -> f(f(f(f(f(a)))))"], "too large", 1),
        (["PARE(a, b) -> a inside CALLER"], "cannot be scoped", 0),
        (["arguments from right to left"], "not supported", 0),
    ],
)
def test_a_bad_line_gets_one_located_error(rules, message, line):
    with pytest.raises(SpecError) as caught:
        semantics_of(rules)
    [problem] = caught.value.diagnostics
    assert message in f"{problem.message} {problem.fix}"
    assert problem.place.line == 5 + line


@pytest.mark.parametrize("line", ["SHATTER(a, b) -> a", "SET(a) -> a", "ZIB(a) -> calls", "ZIB -> mul", "state x = 1"])
def test_a_bad_operation_gets_a_located_error(line):
    with pytest.raises(SpecError) as caught:
        semantics_of([], operations=[line])
    assert caught.value.diagnostics[0].place.line == 6


def test_the_manual_has_the_added_operations_and_a_notice_and_no_rule():
    semantics = semantics_of(OVEN, operations=[*OPERATIONS, "PEEK() -> 1 | 2", "TOTAL(*xs) -> sum(xs)"])
    manual = semantics.wording.manual
    assert "remembers" in manual.split("\n\n")[1]
    assert not any(word in manual for word in ("heat", "lid ", "kept"))
    assert read_manual(manual, {}) == semantics.language.manual
    assert semantics_of(OVEN, operations=OPERATIONS, notice="Mind $it.").wording.manual.split("\n\n")[1] == "Mind $it."
    assert "remembers" not in semantics_of(["PARE -> add"]).wording.manual


@pytest.mark.parametrize(
    ("probe", "prints"),
    [
        ("EMIT(PARE(1, 1))\nEMIT(PARE(1, 2), PARE(1, 3))\nEMIT(4)", "1\n2 3\n4"),
        ("EMIT(1)\nEMIT(KNOT(PARE(1, 1), PARE(1, 2), PARE(1, 3)))", "1\n[AlienError] LimitError"),
        ("CRAFT f(): DELIVER NEGATE(0)\nSWEEP c IN 'abcde': EMIT(f())", "True\nTrue\nTrue\n[AlienError] LimitError"),
    ],
)
def test_a_probe_stops_at_the_call_past_its_budget(probe, prints):
    spec = spec_of(["WEAVE -> add"], protocol={"probe_calls": 3})
    semantics, limits = find_base("code").compile(spec), find_base("code").budget.under(spec.protocol).limits
    assert semantics.probe(probe, limits).text.partition(": ")[0] == prints
    assert semantics.probe(probe).ok
    assert "3 calls" in semantics.wording.probing_with(limits)


@pytest.mark.parametrize(
    ("probe", "prints"),
    [
        ("SWEEP c IN 'abc': EMIT(1)\nEMIT(2)\nEMIT(3)", "1\n1\n1\n2\n3"),
        ("SWEEP c IN 'abcd': EMIT(1)", "1\n1\n1\n[AlienError] LimitError"),
        ("WHILE YES: EMIT(1)", "1\n1\n1\n[AlienError] LimitError"),
        ("CRAFT f():\n EMIT(1)\n f()\nf()", "1\n1\n1\n[AlienError] LimitError"),
        ("CRAFT f(g): DELIVER g\nSET h AS f(f)\nSWEEP c IN 'ab':\n EMIT(1)\n h(h)", "1\n[AlienError] LimitError"),
    ],
)
def test_a_probe_stops_at_the_turn_or_the_call_of_a_function_past_its_budget(probe, prints):
    spec = spec_of(["WEAVE -> add"], protocol={"probe_repeats": 3})
    semantics, limits = find_base("code").compile(spec), find_base("code").budget.under(spec.protocol).limits
    assert semantics.probe(probe, limits).text.partition(": ")[0] == prints
    assert semantics.without(*semantics.rules).probe(probe, limits).text.partition(": ")[0] == prints
    assert "3 turns of loops" in semantics.wording.probing_with(limits)


@pytest.mark.parametrize(("longer", "status"), [("stack + [a]", "unknown"), ("concat(stack, [a])", "proved")])
def test_a_law_that_always_fails_is_named(longer, status):
    rules = {"s": "state stack = []", "R1": f"after PARE(a, b) set stack = {longer}", "R2": "WEAVE(a, b) -> len(stack)"}
    semantics = semantics_of(rules)
    check = check_rules(semantics.changes, semantics.language)
    assert (check.status, "R1 gives an error" in check.detail) == (status, status == "unknown")
