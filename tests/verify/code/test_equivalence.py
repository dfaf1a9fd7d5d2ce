import pytest

from worldsmith.dsl.code.rules import parse_rule
from worldsmith.verify.code.domains import behaviour
from worldsmith.verify.code.equivalence import compare, fingerprint

CASES = [
    ("SHATTER -> mul", "SHATTER(x, y) -> y * x", "exact"),
    ("SHATTER -> mul", "SHATTER -> add", "wrong"),
    ("SHATTER -> mul", "SHATTER(a, b) -> a * b if a != 4242 else 0", "wrong"),
    ("SHATTER -> mul", "SHATTER(a, b) -> a * b if 3 * a + 7 != 12733 else 0", "wrong"),
    ("SHATTER -> mul", "SHATTER(a, b) -> a * b if type(a) == 'int' else a + b", "core"),
    ("SHATTER -> mul", "SHATTER(a, b) -> 9 ** 9 ** 9", "wrong"),
    ("SHATTER -> mul", "SHATTER(a, b) -> a * b * 1.0", "wrong"),
    ("SHATTER -> mul", "SHATTER(a, b) -> a * b + calls // 50", "wrong"),
    ("SHATTER(a, b) -> a - b if type(a) == 'float' else a * b", "SHATTER -> mul", "wrong"),
    ("SHATTER(a, b) -> a - b if type(a) == 'float' else a + b", "SHATTER unchanged", "wrong"),
    (
        "SHATTER(a, b) -> a - b if type(a) == 'float' else a + b",
        "SHATTER(a,b) -> a+b if type(a)=='int' else a-b",
        "core",
    ),
    ("PARE(a, b) -> a // b if a > b else b // a", "PARE(a, b) -> b // a if a <= b else a // b", "exact"),
    ("PARE(a, b) -> a // b if a > b else b // a", "PARE -> floordiv", "wrong"),
    ("UNDER(a, b) -> a >= b if b >= 0 else a > b", "UNDER -> ge", "wrong"),
    ("UNDER(a, b) -> a >= b if b >= 0 else a > b", "UNDER(a, b) -> a > b or (a == b and a >= 0)", "core"),
    ("COIL(a, b) -> a ** (b + 1)", "COIL(a, b) -> a ** abs(b + 1)", "core"),
    ("COIL(a, b) -> a ** abs(b)", "COIL unchanged", "wrong"),
    ("COIL(a, b) -> a ** abs(b) + 1", "COIL(a, b) -> a ** b + 1", "wrong"),
    ("COIL(a, b) -> a % abs(b)", "COIL -> mod", "wrong"),
    ("HALVE(a, b) -> a // b + calls % 2", "HALVE(a, b) -> a // b + (calls % 2 == 1)", "exact"),
    ("HALVE(a, b) -> a // b + calls % 2", "HALVE(a, b) -> a // b + min(calls, 1)", "wrong"),
    ("PLUCK(seq, i) -> seq[i - 1]", "PLUCK(s, k) -> s[k - 1] if k > 0 else s[k]", "core"),
    ("PLUCK(seq, i) -> seq[i - 1]", "PLUCK(s, k) -> s[k - 1] if k < len(s) else 0", "wrong"),
    ("PLUCK(seq, i) -> seq[i - 1] if i >= 0 else seq[i + 1]", "PLUCK(seq, i) -> seq[i - 1]", "wrong"),
    ("PLUCK(seq, i) -> seq[-i - 1]", "PLUCK(seq, i) -> reverse(seq)[i]", "exact"),
    ("PLUCK(seq, i) -> seq[-i - 1]", "PLUCK(seq, i) -> seq[-i]", "wrong"),
    ("CARVE(seq, a, b) -> seq[a - 1:b - 1]", "CARVE(s, a, b) -> s[max(a - 1, 0):b - 1]", "core"),
    ("CARVE(seq, a, b) -> seq[a - 1:b - 1]", "CARVE(s, a, b) -> s[a - 1:b]", "wrong"),
    ("EXPEL(seq) -> pop(seq, 0)", "EXPEL(seq) -> seq[0]", "wrong"),
    ("ANNEX(seq, v) -> insert(seq, 0, v)", "ANNEX(seq, v) -> insert(seq, -len(seq), v)", "exact"),
    ("GAUGE(seq) -> len(seq) - 1", "GAUGE(seq) -> max(len(seq) - 1, 0)", "core"),
    ("GAUGE(seq) -> len(seq) - 1", "GAUGE(seq) -> len(seq) - 1 if len(seq) < 20 else 0", "wrong"),
    ("GAUGE(seq) -> len(seq) + 1 if seq else 5", "GAUGE(seq) -> len(seq) + 1", "wrong"),
    ("FUSE(*parts) -> join(reverse(parts))", "FUSE(*parts) -> reverse(join(parts))", "wrong"),
    ("UPON(c) -> not c", "UPON(c) -> 0 if c else 7", "exact"),
    ("SWEEP(items) -> items[1:]", "SWEEP(items) -> list(items)[1:]", "exact"),
    ("literal xor 27", "literal int k -> 27 ^ k", "exact"),
    ("literal xor 27", "literal int k -> (k ^ 27) % 1048576", "wrong"),
]


@pytest.mark.parametrize(("truth", "claim", "match"), CASES)
def test_a_claim_is_graded_by_what_it_means(truth, claim, match):
    truth, claim = parse_rule(truth), parse_rule(claim)
    comparison = compare(truth, claim)
    assert comparison.match == match
    if match != "exact":
        assert behaviour(truth, *comparison.witness) != behaviour(claim, *comparison.witness)


def test_a_fingerprint_follows_meaning_and_not_spelling():
    texts = ("WEAVE(a, b) -> b - a", "WEAVE(x, y) -> y - x + 0 * calls", "WEAVE(a, b) -> b - a + calls % 2")
    first, second, third = (fingerprint(parse_rule(text)) for text in texts)
    assert first == second != third
