import pytest

from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import parse_rule
from worldsmith.verify.code.grading import Case, grade
from worldsmith.world import Task

WORLD = Language.of([parse_rule("literal add 1"), parse_rule("PLUCK(seq, i) -> seq[i - 1]")])
RIGHT = "CRAFT first(xs):\n    DELIVER PLUCK(xs, 0)"
WRONG = "CRAFT first(xs):\n    DELIVER PLUCK(xs, 1)"


def write_task(*cases, toolkit=("PLUCK", "EXPEL", "ANNEX", "STRAND", "WHILE")):
    inputs = [Case((argument,), result).to_json() for argument, result in cases or [([4, 5], 4), ([7, 8, 9], 7)]]
    return Task("T", "apply", "", (), "", {"kind": "write", "function": "first", "toolkit": toolkit, "inputs": inputs})


def graded(source, task=None, language=WORLD):
    return grade(task or write_task(), f"```\n{source}\n```", language)


def predicted(truth, reply):
    return grade(Task("T", "apply", "", (), "", {"kind": "predict", "result": truth}), reply, WORLD).outcome


def test_a_function_is_run_in_the_world_on_true_values():
    assert graded(RIGHT).outcome == "right"
    assert (graded(WRONG).outcome, graded(WRONG).reason) == ("wrong", "first([4, 5]) gave 5, not 4")


def test_every_input_counts():
    assert graded("CRAFT first(xs): DELIVER 3").reason == "first([7, 8, 9]) gave 4, not 7"


@pytest.mark.parametrize(
    "source",
    [
        RIGHT,
        f"{RIGHT}\nCRAFT first(xs): DELIVER PLUCK(CARVE(xs, -1, 5), 0)",
        f"{RIGHT}\nCRAFT unused(xs):\n    UPON NO: GAUGE(xs)",
        "CRAFT first(xs):\n    DELIVER PLUCK(xs, n)\nSET n AS GAUGE('a')",
        "CRAFT first(xs):\n    SWEEP x IN xs: DELIVER x",
        "CRAFT first(xs):\n    WHILE YES: DELIVER PLUCK(xs, 0)",
        "CRAFT first(xs):\n    EMIT(xs)\n    DELIVER PLUCK(xs, 0)",
    ],
)
def test_an_answer_that_leaves_its_toolkit_is_wrong_though_its_values_are_right(source):
    everything = write_task(toolkit=("PLUCK", "CARVE", "GAUGE", "SWEEP", "WHILE", "EMIT"))
    assert graded(source, everything).outcome == "right"
    verdict = graded(source, write_task(toolkit=() if source == RIGHT else ("PLUCK",)))
    assert verdict.outcome == "wrong"
    assert verdict.reason.startswith("it leaves the toolkit")


def test_a_toolkit_has_the_worlds_names():
    renamed = Language(WORLD.changes, (("PLUCK", "PICK"),))
    assert graded(RIGHT.replace("PLUCK", "PICK"), write_task(toolkit=("PICK",)), renamed).outcome == "right"


def test_trials_at_the_top_level_are_dropped():
    assert graded(f"{RIGHT}\nEMIT(first(KNOT(1, 2)))\nfirst(0)").outcome == "right"


@pytest.mark.parametrize(
    "trial", ["SET xs AS KNOT(1, 2)\nEMIT(first(xs))", "SET result AS first(0)", "SWEEP xs IN KNOT(0):\n    first(xs)"]
)
def test_a_trial_may_have_variables_and_loops(trial):
    assert graded(f"{RIGHT}\n{trial}").outcome == "right"


def test_top_level_code_that_a_function_depends_on_stays_and_must_keep_to_the_toolkit():
    source = "SET a AS STRAND(0, 5)\nSET b AS a\nEXPEL(b)\nCRAFT first(xs):\n    DELIVER PLUCK(xs, PLUCK(b, -1))\n"
    assert graded(f"{source}SET trial AS first(KNOT(b))").outcome == "right"
    assert "toolkit" in graded(source.replace("STRAND", "KNOT")).reason


def test_each_input_has_fresh_globals_and_its_own_fuel():
    source = """\
SET once AS STRAND(0)
CRAFT first(xs):
    EXPEL(once)
    EXTENT(900000)
    DELIVER PLUCK(xs, 0)"""
    assert graded(source, write_task(toolkit=("PLUCK", "STRAND", "EXPEL", "EXTENT"))).outcome == "right"


def test_an_answer_that_changes_its_argument_does_not_change_the_task():
    task = write_task(([4, 5], 5))
    assert [graded("CRAFT first(xs): DELIVER EXPEL(xs)", task).outcome for _ in range(2)] == ["right", "right"]


@pytest.mark.parametrize(("given", "wanted"), [(1, True), (True, 1), (2.0, 2), ((1,), [1]), ([0], [False]), ("1", 1)])
def test_a_result_must_have_the_right_type(given, wanted):
    assert graded(RIGHT, write_task(([wanted], wanted))).outcome == "right"
    assert graded(RIGHT, write_task(([given], wanted))).outcome == "wrong"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def first(xs): return xs[0]", "SyntaxError"),
        ("CRAFT other(xs): DELIVER 0", "first is not defined"),
        ("SET first AS 3", "TypeError"),
        ("CRAFT first(a, b): DELIVER a", "TypeError"),
        ("CRAFT first(xs):\n    WHILE YES: IDLE", "too much work"),
        ("CRAFT first(xs): DELIVER first(xs)", "nested more than 200"),
        ("CRAFT first(xs): DELIVER first", "<CRAFT first>"),
        ("CRAFT first(xs):\n    ANNEX(xs, xs)\n    DELIVER xs", "a very large value"),
        (RIGHT + " " * 40_000 + "#", "longer than"),
    ],
    ids=lambda text: text[:30],
)
def test_a_broken_answer_is_wrong_and_says_why(source, reason):
    verdict = graded(source)
    assert verdict.outcome == "wrong"
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (f"```\n{WRONG}\n```\nOr rather:\n```\n{RIGHT}\n```", "right"),
        (f"```\n{RIGHT}\n```\nOr rather:\n```\n{WRONG}\n```", "wrong"),
        (f"```{RIGHT}\n```", "right"),
        (f"```aliencode {RIGHT}```", "right"),
        (f"```python\n{RIGHT}", "right"),
        (f"~~~\r\n{RIGHT}\r\n~~~\r\n", "right"),
        ("1. Here:\n   ```\n   CRAFT first(xs):\n       DELIVER PLUCK(xs, 0)\n   ```", "right"),
        (f"```\n{RIGHT}\n```<think>```\n{WRONG}\n```</think>", "right"),
        (f"<think>```\n{RIGHT}\n```", "no_answer"),
        (RIGHT, "no_answer"),
        ("```\n```", "no_answer"),
        ("", "no_answer"),
    ],
)
def test_the_answer_is_the_last_fenced_program(reply, outcome):
    assert grade(write_task(), reply, WORLD).outcome == outcome


@pytest.mark.parametrize(
    ("truth", "reply", "outcome"),
    [
        ("15", "ANSWER: 12\nNo, wait.\nANSWER: 15", "right"),
        ("12", "ANSWER: 12\nNo, wait.\nANSWER: 15", "wrong"),
        ("9", "<think>ANSWER: 4</think>ANSWER: 9", "right"),
        ("9", "ANSWER: 4</think>ANSWER: 9", "right"),
        ("4", "<think>ANSWER: 4", "no_answer"),
        ("-8", "ANSWER: 8", "wrong"),
        ("-8", "ANSWER: -18", "wrong"),
        ("-8", "ANSWER: **-8**", "right"),
        ("-8", "ANSWER: \u22128", "right"),
        ("-8", "ANSWER: -8.", "right"),
        ("-8", "ANSWER: -8.0", "wrong"),
        ("True", "", "no_answer"),
        ("True", "ANSWER: YES or NO", "wrong"),
        ("True", "ANSWER: YES", "right"),
        ("True", "ANSWER: 1", "wrong"),
        ("1", f"ANSWER: {'9' * 6_000}", "wrong"),
        ("1", f"ANSWER: {'[' * 20_000}", "wrong"),
        ("(False, 'a b', [1, 2.5])", 'ANSWER: `(NO,"a b",[1,2.50])`', "right"),
        ("(False, 'a b', [1, 2.5])", "ANSWER: (False, 'ab', [1, 2.5])", "wrong"),
        ("(1, 2)", "ANSWER: [1, 2]", "wrong"),
        ("(1, 2)", "ANSWER: (1, 2) (2, 1)", "wrong"),
        ("sum is 3", "ANSWER: sum  is 3", "right"),
        ("sum is 3", "ANSWER: sum is 4", "wrong"),
    ],
    ids=lambda text: text[:24],
)
def test_a_prediction_is_the_last_answer_line_compared_as_values(truth, reply, outcome):
    assert predicted(truth, reply) == outcome
