from itertools import product

import pytest
import z3

from worldsmith.compile.code.interpreter import apply_rule
from worldsmith.dsl.code.rules import parse_rule
from worldsmith.verify.code.integers import Encoder, search_difference

CORPUS = [
    "a // b",
    "a % b",
    "-a * b + calls",
    "abs(a - b) ** 3",
    "a ** 0",
    "(a ^ 27) - (-6 ^ b)",
    "(a < b) ^ True",
    "a if b == 0 else a // b",
    "b != 0 and a % b",
    "b == 0 or a // b > 1",
    "not a",
    "min(a, b, 2)",
    "max(a > 0, b)",
    "a <= b < 3",
    "(a >= b) + 1",
]


def rule(body):
    return parse_rule(f"SHATTER(a, b) -> {body}")


@pytest.mark.parametrize("body", CORPUS)
def test_the_encoding_agrees_with_the_interpreter(body):
    context = z3.Context()
    for point in product((-7, -2, 0, 1, 7), repeat=2):
        numbers = [z3.IntVal(number, context) for number in (*point, 3)]
        number, is_bool, defined = map(z3.simplify, Encoder(context).rule(rule(body), numbers[:2], numbers[2]))
        run = apply_rule(rule(body), point, calls=3)
        assert z3.is_true(defined) == (run.error is None)
        if run.error is None:
            assert (number.as_long(), z3.is_true(is_bool)) == (run.value, type(run.value) is bool)


def test_a_search_proves_refutes_or_says_that_it_does_not_know():
    assert search_difference(rule("abs(a - b)"), rule("max(a, b) - min(a, b)")).status == "proved"
    assert search_difference(rule("a"), rule("a + (3 * a == 12726 and b == 1)")).point == (4242, 1)
    assert search_difference(rule("a / b"), rule("a / b + 0")).status == "unknown"


def test_a_search_gives_up_on_a_hard_problem():
    fermat = "a + (a > 0 and b > 0 and calls > 0 and a ** 3 + b ** 3 == calls ** 3)"
    assert search_difference(rule("a"), rule(fermat)).status == "unknown"
