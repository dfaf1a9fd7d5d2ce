from collections import Counter

import pytest

from tests.compile.code.randomness import run_both
from worldsmith.compile.code import compiler

pytestmark = pytest.mark.filterwarnings("error")


def test_the_compiler_and_the_walker_give_the_same_output_and_fuel():
    runs = [run_both(seed) for seed in range(400)]
    endings = Counter(run.error.kind if run.error else "none" for run in runs)
    assert set(endings) == {
        "none",
        *(f"{kind}Error" for kind in ("Type", "Value", "Index", "ZeroDivision", "Name", "Limit")),
    }
    assert endings["none"] > 40
    assert sum(len(run.lines) >= 3 for run in runs) > 100


@pytest.mark.parametrize("room", [0, 40])
def test_they_agree_when_rules_are_called_and_not_expanded(monkeypatch, room):
    monkeypatch.setattr(compiler, "_INLINE_PROGRAM_CHARACTERS", room)
    assert sum(run_both(seed).error is None for seed in range(1_000, 1_060)) > 3


def test_a_difference_of_one_unit_of_fuel_is_caught(monkeypatch):
    monkeypatch.setattr(compiler, "FUNCTION_PARTS_PER_FUEL", 9)
    with pytest.raises(AssertionError, match="walked"):
        for seed in range(50):
            run_both(seed)
