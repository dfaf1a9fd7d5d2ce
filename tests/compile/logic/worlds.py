"""Small logic worlds for tests, compiled and not built."""

from worldsmith.bases.logic import BASE
from worldsmith.world import Spec


def spec_of(*rules, **options):
    return Spec("test", "logic", {f"R{number}": rule for number, rule in enumerate(rules, 1)}, **options)


def semantics_of(*rules, **options):
    return BASE.compile(spec_of(*rules, **options))


def calculus_of(*rules):
    return semantics_of(*rules).calculus
