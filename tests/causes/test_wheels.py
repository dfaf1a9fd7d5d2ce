"""The deep registers of the upper levels, in a world that is small enough for a test."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest

import worldsmith
from tests.practice import little_practice
from worldsmith.bases.code import BASE
from worldsmith.explore.code.causes.fitting import Readings
from worldsmith.explore.code.causes.runs import Runs
from worldsmith.explore.code.causes.wheel_fitting import search_wheels
from worldsmith.forge.code import law_grammar, levels, wheels
from worldsmith.generate import generate

GEARS = re.compile(r"(?: \* \d+ % \d+){4}")


@pytest.fixture(scope="module")
def world():
    """Level 2, with the registers of level 32."""
    with pytest.MonkeyPatch.context() as patch, little_practice():
        patch.setattr(levels, "_wheel_rows", lambda level: level + levels.IDLE_OPERATIONS)
        patch.setattr(levels, "_GEARS", {1: 4})
        [one] = generate("code", seed=1, level=2)
    return one.world


@pytest.mark.parametrize("length", wheels.LENGTHS)
def test_the_table_has_what_the_interpreter_gives_for_each_train_and_no_two_are_alike(length):
    trains = wheels.trains_of(length)
    for train in (trains[0], Random(length).choice(trains), trains[-1]):
        update = wheels.update_of(train)
        spec = worldsmith.Spec("w", "code", {}, extra={"operations": [f"TURN(x, a, b) -> {update}"]})
        inputs = [(0, *divmod(pair, 10)) for pair in range(99)] + [(x, 9, 9) for x in range(max(wheels.TEETH))]
        printed = BASE.compile(spec).probe("\n".join(f"EMIT(TURN{each})" for each in inputs)).text
        assert update.count("%") == 1 + length
        assert list(map(int, printed.split())) == wheels.outputs()[train].tolist()
    assert len(np.unique(wheels.outputs()[trains], axis=0)) == len(trains) == 4**length * 4 * 3 ** (length - 1)


def test_a_sample_of_wheels_fits_and_says_about_how_many_do():
    tests, gates = levels.tests_of(0, 32), np.arange(11)
    # Only operation 0 was called before the test held, so it is one writer. The other is any of 34, with any gate.
    runs = Runs.of([[37, 100]], law_grammar.Registers({}, 35))
    readings = Readings(runs, np.array([0]), np.array([1]), np.array([True]))
    found, scale = search_wheels(readings, tests, gates, 5)
    count = (wheels.outputs()[wheels.trains_of(4), 37] >= 50).sum() * law_grammar.tables().opens[37].sum() * 34 * 11
    assert len(readings.fitting(found)) == len(np.unique(found, axis=0)) == len(found) > 1000
    assert len(found) * scale == pytest.approx(count, rel=0.01)


def test_a_result_with_no_call_before_it_fits_no_wheel():
    runs = Runs.of([[100]], law_grammar.Registers({}, 35))
    readings = Readings(runs, np.array([0]), np.array([0]), np.array([True]))
    found, scale = search_wheels(readings, levels.tests_of(0, 32), np.arange(11), 0)
    assert (found.shape, scale) == ((0, 7), 1)


def test_the_scientist_finds_trains_of_four_gears(world):
    [check] = [check for check in world.materials.checks if check.name == "identifiable"]
    assert check.status == "tested"
    assert sum(bool(GEARS.search(line)) for line in world.semantics.spec.rules.values()) == 4


def test_no_fraction_or_huge_argument_tells_more_than_two_digits_do(world):
    semantics = world.semantics
    calls = [f"EMIT({rule.target}(3, 4))" for rule in semantics.language.changes if not rule.writes]
    ungated = [line.partition(" when ")[0] for line in semantics.spec.rules.values()]
    semantics = BASE.compile(replace(semantics.spec, rules=dict(zip(semantics.spec.rules, ungated, strict=True))))
    for law, b in product(semantics.language.laws, (0.5, 7.25, 31.9, 250, -3, 2**1023)):
        given, digits = (semantics.probe("\n".join([f"{law.target}(0, {each})", *calls])) for each in (b, int(b) % 100))
        assert (given.ok, given.text) == (True, digits.text)


def test_the_programs_of_a_contrast_leave_three_new_values(world):
    spec = world.semantics.spec
    rules = {key: re.sub(r"-> .* if (h\d) >= 50 else .*", r"-> \1", line) for key, line in spec.rules.items()}
    showing = BASE.compile(replace(spec, rules=rules))
    contrasts = [task.details for task in world.materials.tasks if task.details["kind"] == "contrast"]
    left = [{showing.probe(text).text for text in each["programs"]} - {"0"} for each in contrasts]
    assert np.mean([len(values) == 3 for values in left]) > 0.9


def test_knowing_all_but_the_gears_does_little_better_than_a_guess(world):
    spec, random = world.semantics.spec, Random(0)
    contrasts = [task.details for task in world.materials.tasks if task.details["kind"] == "contrast"]
    votes = [Counter() for _ in contrasts]
    for _ in range(20):
        trains = {gears: random.choice(wheels.trains_of(4)) for gears in GEARS.findall("\n".join(spec.rules.values()))}
        guessed = {gears: GEARS.search(wheels.update_of(train))[0] for gears, train in trains.items()}
        rules = {key: GEARS.sub(lambda found, by=guessed: by[found[0]], line) for key, line in spec.rules.items()}
        rival = BASE.compile(replace(spec, rules=rules))
        for vote, each in zip(votes, contrasts, strict=True):
            vote[tuple(rival.probe(text).text for text in each["programs"])] += 1
    manual, right = world.semantics.without(*world.semantics.rules), []
    for vote, each in zip(votes, contrasts, strict=True):
        del vote[tuple(manual.probe(text).text for text in each["programs"])]  # which is never the answer
        right.append(max(vote, key=vote.get, default=()) == tuple(each["results"]))
    assert 0.05 < np.mean(right) < 0.25
