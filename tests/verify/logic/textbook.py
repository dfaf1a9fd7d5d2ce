"""Classically valid problems of 20 to 40 connectives, of the kinds that logic textbooks set."""

from functools import reduce
from itertools import combinations, pairwise

from worldsmith.dsl.logic.formulas import Sequent


def _iff(a, b):
    return ("AND", ("IMPL", a, b), ("IMPL", b, a))


def _joined(connective, formulas):
    return reduce(lambda a, b: (connective, a, b), formulas)


def _twice_denied(a):
    return _not(_not(a))


def _not(a):
    return ("NOT", a)


_CHAIN = [f"p{number}" for number in range(16)]
_FIVE, _EIGHT = _CHAIN[:5], _CHAIN[:8]
_SEATS = [[f"s{pigeon}{hole}" for hole in range(2)] for pigeon in range(3)]
_SHARED = [("AND", _SEATS[a][hole], _SEATS[b][hole]) for hole in range(2) for a, b in ((0, 1), (0, 2), (1, 2))]
_LINKS = [("IMPL", a, b) for a, b in pairwise(_CHAIN)]
_THREE = [("AND", "p", ("NOT", "q")), ("OR", "q", ("NOT", "r")), ("IMPL", "r", ("NOT", "s"))]
_SPREAD = ("AND", ("OR", "p", "q"), ("OR", "r", "s"))
_GATHERED = _joined("OR", [("AND", a, b) for a in "pq" for b in "rs"])

PROBLEMS = {
    "a long syllogism": Sequent((_joined("AND", _LINKS),), ("IMPL", _not(_CHAIN[-1]), _not(_CHAIN[0]))),
    "distribution": Sequent((), _iff(_SPREAD, _GATHERED)),
    "De Morgan for OR": Sequent((), _iff(_not(_joined("OR", _FIVE)), _joined("AND", map(_not, _FIVE)))),
    "De Morgan for AND": Sequent((), _iff(_not(_joined("AND", _FIVE)), _joined("OR", map(_not, _FIVE)))),
    "an eightfold dilemma": Sequent(
        (_joined("OR", _EIGHT), *(("IMPL", a, f"q{a}") for a in _EIGHT)), _joined("OR", [f"q{a}" for a in _EIGHT])
    ),
    "three pigeons in two holes": Sequent(
        (),
        (
            "IMPL",
            _joined("AND", [_joined("OR", seats) for seats in _SEATS]),
            _joined("OR", map(_twice_denied, _SHARED)),
        ),
    ),
    "equivalence is associative": Sequent((), _iff(_iff(_iff("p", "q"), "r"), _iff("p", _iff("q", "r")))),
    "two of three agree": Sequent((), _joined("OR", [_iff(a, b) for a, b in combinations(_THREE, 2)])),
    "contraposition of an equivalence": Sequent((), _iff(_iff("p", "q"), _iff(_not("q"), _not("p")))),
}
