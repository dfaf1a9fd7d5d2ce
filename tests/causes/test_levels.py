"""The ladder's worlds, and the scientist that is their gate."""

import re
import subprocess
import sys
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest

import worldsmith
from tests.practice import little_practice
from worldsmith.bases.code import BASE
from worldsmith.dsl.code.causes import chain_length
from worldsmith.dsl.spec import parse_spec
from worldsmith.errors import InputError
from worldsmith.explore.code.causes import design
from worldsmith.explore.code.causes.fitting import Readings
from worldsmith.explore.code.causes.record import Bench
from worldsmith.explore.code.causes.runs import Runs
from worldsmith.explore.code.causes.theories import Rivals, Theories
from worldsmith.explore.code.causes.wheel_fitting import search_wheels
from worldsmith.explore.code.explorers import is_of_ladder
from worldsmith.explore.identifiable import explored
from worldsmith.forge.code import law_grammar, levels
from worldsmith.forge.code.examples import fixed_probes
from worldsmith.generate import generate
from worldsmith.verify.code.stakes import check_stakes
from worldsmith.world import NOTES_LIMIT, Evidence, Ladder, Materials, Observation


def drawn(level, seed=1):
    return BASE.compile(BASE.draw_level(seed, level))


def brief_of(semantics):
    return BASE.brief(semantics, Materials((), (), (), ()))


@pytest.fixture(scope="module")
@little_practice()
def generated():
    [one] = generate("code", seed=5, level=3)
    return one


@pytest.fixture(scope="module")
def world(generated):
    return generated.world


@pytest.fixture(scope="module")
def scientist(world):
    return BASE.explorer("scientist", world.brief())


@pytest.fixture(scope="module")
def evidence(world, scientist):
    return explored(scientist, world.semantics, world.budget)


def score(world, explorer, evidence):
    tasks = world.materials.tasks[::3]
    replies = [explorer.answer(evidence, world.question(task)) for task in tasks]
    return sum(world.semantics.grade(*each).outcome == "right" for each in zip(tasks, replies, strict=True)) / len(
        tasks
    )


@pytest.mark.parametrize(("level", "depth"), [(1, 1), (2, 2), (8, 3), (16, 4), (32, 6)])
def test_a_level_has_so_many_causes_in_chains_that_deepen(level, depth):
    semantics = drawn(level)
    language, budget = semantics.language, brief_of(semantics).budget
    assert (len(language.added), len(language.laws), len(language.changes)) == (level + 3, 2 * level, 3 * level)
    assert chain_length(language.changes) == depth
    assert (budget.rounds, budget.probes, budget.limits.extra) == (
        4,
        level + 4,
        {"probe_calls": 20, "probe_repeats": 100},
    )
    assert isinstance(BASE, Ladder)
    assert semantics.spec.extra["ladder"] == {"level": level, "version": BASE.ladder_version}


def test_the_notice_is_true_of_where_gates_and_wheels_lie():
    semantics = drawn(24)
    language = semantics.language
    rows = list(language.added)
    readers = {rule.reads[0]: rows.index(rule.target) for rule in language.changes if not rule.writes}
    assert len(set(readers.values())) == 24
    assert "its reader is among the last 13 operations" in semantics.wording.manual
    assert "* m3 % n3`" in semantics.wording.manual
    for law in language.laws:
        assert all(0 <= readers[law.writes] - readers[state] <= law_grammar.REACH for state in law.reads)
        assert len(re.findall(r" \* \d+ % \d+", law.text())) == 3 * (readers[law.writes] >= 27 - 13)


def test_the_tables_run_a_theory_as_the_interpreter_runs_its_lines():
    random = Random(1)
    theory = next(filter(None, (levels._draw_theory(24, random, lambda cause: True) for _ in range(20))))
    manual = [(f"OP{row}", "0") for row in range(27)]
    lines = law_grammar.theory_lines(theory, dict.fromkeys(theory, "1"), manual)
    extra = {"operations": [f"{name}(a, b) -> 0" for name, _ in manual]}
    semantics = BASE.compile(worldsmith.Spec("w", "code", {f"R{n}": line for n, line in enumerate(lines)}, extra=extra))
    calls, pairs = (np.array([random.choices(range(top), k=400)]) for top in (27, 100))
    source = "\n".join(f"EMIT(OP{call}({pair // 10}, {pair % 10}))" for call, pair in zip(*calls, *pairs, strict=True))
    passing = law_grammar.Registers(theory, 27).run(calls, pairs)[0, range(400), calls[0]]
    assert semantics.probe(source).text.split() == [str(int(each)) for each in passing]
    assert len(set(calls[0, passing])) > 20


@pytest.mark.parametrize("is_wheel", [False, True], ids=["plain", "wheel"])
def test_the_search_lists_just_the_causes_that_a_plain_run_finds_to_fit(is_wheel):
    random, gates = np.random.RandomState(3), np.array([3, 8])
    tests, search = levels.tests_of(22 * is_wheel, 20), search_wheels if is_wheel else Readings.search
    writers = list(product(range(3), range(1 if is_wheel else 3), gates))
    causes = np.array(
        [(test, *one, *other) for test, one, other in product(tests, writers, writers) if one[0] < other[0]]
    )
    causes = causes if is_wheel else causes[law_grammar.is_plainest(causes)]
    calls, pairs = random.randint(3, size=(12, 5)), random.randint(100, size=(12, 5))
    passing = law_grammar.Registers({}, 3, causes).run(calls, pairs)[:, :, 3:]
    trials, steps = np.nonzero(calls == 1)
    shown = passing[trials, steps].T
    seen = next(each for each in shown[len(causes) // 2 :] if each.sum() == 2)
    expected = causes[(shown == seen).all(axis=1)]

    runs = Runs.of((100 * calls + pairs).tolist(), law_grammar.Registers({}, 3))
    found, scale = search(Readings(runs, trials, steps, seen), tests, gates, 7)
    assert len(expected) > scale == 1
    assert sorted(found.tolist()) == sorted(expected.tolist())


def test_a_level_tells_nothing_of_its_seed_and_depends_on_it_alone():
    seed = 123456789123456789
    spec = BASE.draw_level(seed, 2)
    assert spec == BASE.draw_level(seed, 2) != BASE.draw_level(seed + 1, 2)
    assert not any(text in str(spec.to_json()) for text in (str(seed), f"{seed:x}"[:8]))


def test_a_world_that_extends_a_level_is_not_of_that_level(generated, tmp_path):
    path = generated.save(tmp_path)
    assert "ladder" in parse_spec(path.read_text()).extra
    assert "ladder" not in parse_spec(f"worldsmith: 1\nextends: {path.name}", tmp_path / "child.yaml").extra


@pytest.mark.parametrize(
    ("base", "level", "message"), [("code", 0, "1 to 32"), ("code", 33, "1 to 32"), ("logic", 1, "no levels")]
)
def test_a_level_that_does_not_exist_is_refused(base, level, message):
    with pytest.raises(InputError, match=message):
        worldsmith.generate(base, level=level)


def test_tasks_keep_to_digits_and_a_full_probe_is_shown_whole(world):
    programs = [text for task in world.materials.tasks for text in task.details.get("programs", ())]
    assert programs
    assert not re.search(r"-\d|\d\d", "".join(programs))
    name = next(iter(world.semantics.language.added))
    shown = world.semantics.probe(f"EMIT({name}(-999999, 999999))\n" * 20, world.budget.limits)
    assert shown.ok
    assert len(shown.text.split()) == 20


def test_stakes_fails_for_a_rule_that_no_task_needs_or_that_a_third_do(world):
    rules, language, tasks = world.semantics.changes, world.semantics.language, world.materials.tasks
    assert check_stakes(tasks, rules, language, 3).status == "tested"
    assert "over a third" in check_stakes(tasks, rules, language, 8).detail
    fewer = [task for task in tasks if "R02" not in task.requires]
    assert re.match("no task requires .*R02", check_stakes(fewer, rules, language, 3).detail)


def test_the_scientist_goes_from_nothing_to_every_rule_and_then_stops(world, scientist, evidence):
    assert score(world, scientist, Evidence()) == 0
    assert score(world, scientist, evidence) == 1
    grade = world.semantics.grade_report(scientist.report(evidence))
    assert (len(grade.found), grade.false_alarms, grade.unparsed) == (9, (), ())
    assert scientist.probe(evidence) is None


def test_the_scientist_sees_nothing_but_the_manual_and_feedback(world, scientist, evidence):
    """Another process, which never has the world, makes the same probes and report from the same texts."""
    script = """
import ast, sys
from worldsmith.bases.code import BASE
from worldsmith.world import Brief, Evidence, Observation
manual, examples, protocol, feedbacks = ast.literal_eval(sys.stdin.read())
brief = Brief(manual, {}, tuple(Observation(*each) for each in examples), BASE.budget.under(protocol))
scientist, evidence = BASE.explorer("scientist", brief), Evidence()
for feedback in feedbacks:
    evidence = Evidence((*evidence.observations, Observation(scientist.probe(evidence), feedback)))
print(ascii(([each.source for each in evidence.observations], scientist.report(evidence))))
"""
    examples = [(each.source, each.feedback) for each in world.materials.examples]
    protocol = {str(key): value for key, value in world.semantics.spec.protocol.items()}
    given = ascii((world.manual, examples, protocol, [each.feedback for each in evidence.observations]))
    done = subprocess.run([sys.executable, "-c", script], input=given, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ascii(([each.source for each in evidence.observations], scientist.report(evidence)))


def test_one_manual_with_other_laws_behind_it_leads_the_scientist_to_those(world):
    spec = world.semantics.spec
    names = dict(zip(drawn(3, 9).language.added, world.semantics.language.added, strict=True))
    formulas = dict(line.split("(a, b) -> ") for line in spec.extra["operations"])
    rules = {
        key: re.sub(r"[A-Z]+", lambda found: names[found[0]], line) for key, line in drawn(3, 9).spec.rules.items()
    }
    for key in ("R01", "R02", "R03"):
        name, test = re.fullmatch(r"(\w+).* if (.*) else .*", rules[key]).groups()
        rules[key] = f"{name}(a, b) -> a + b + 10 if {test} else {formulas[name]}"
    other = BASE.compile(replace(spec, rules=rules))
    assert other.wording == world.semantics.wording
    scientist = BASE.explorer("scientist", brief_of(world.semantics))
    report = scientist.report(explored(scientist, other, world.budget))
    assert len(other.grade_report(report).found) == 9
    assert not world.semantics.grade_report(report).found


def test_a_result_that_no_cause_explains_costs_only_that_cause_though_no_search_is_complete(monkeypatch):
    search = Readings.search
    monkeypatch.setattr(Readings, "search", lambda *given: (search(*given)[0], 2))
    spec = drawn(3).spec
    rules = {**spec.rules, "R03": spec.rules["R03"].replace(" if ", " if (a * b) % 3 == 0 and ")}
    odd = BASE.compile(replace(spec, rules=rules))
    scientist = BASE.explorer("scientist", brief := brief_of(odd))
    found = odd.grade_report(scientist.report(explored(scientist, odd, brief.budget))).found
    assert [key for key in found if key.startswith("R")] == ["R01", "R02"]


def test_the_scientist_tells_apart_dials_that_agree_until_the_fifth_step(monkeypatch):
    monkeypatch.setattr(design, "_WRITES", (1,))
    dials = np.array([(test, 0, 0, 1, 1, law_grammar.RESET, 0) for test in (1, 3)])
    bench = Bench(drawn(1).language.manual, 1)
    theories = Theories(bench, rivals={2: Rivals(dials, 1)}, results={2: ("a + b + 10",)})
    calls, pairs = np.array([move[:2] for move in design.design(theories, 8)]).T
    passing = law_grammar.Registers({}, 4, dials).run(calls[None], pairs[None])[0, calls == 2]
    assert (passing[:, 4] != passing[:, 5]).any()


def test_the_scientist_needs_no_probe_with_its_notes_or_the_open_book(world, scientist, evidence):
    successor = BASE.explorer("scientist", world.brief())
    assert score(world, successor, Evidence(notes=scientist.notes(evidence))) == 1
    disclosed = Evidence(disclosed=tuple(rule.text for rule in world.semantics.rules.values()))
    assert (score(world, successor, disclosed), successor.probe(disclosed)) == (1, None)
    assert score(world, successor, Evidence(notes="9 9 9\n0 0 0 0 0 11 0 0 0\n" + "7" * 5000)) == 0


def test_notes_hold_the_highest_level():
    scientist = BASE.explorer("scientist", brief_of(drawn(32)))
    rows = [f"{row} 7 30000 {row} 0 10 {row + 1} 0 {9 + 2 * row}" for row in range(2, 34)]
    notes = scientist.notes(Evidence(notes="\n".join(rows)))
    assert notes.split("\n")[1:] == rows
    assert len(notes) <= NOTES_LIMIT


def test_the_scientist_learns_from_the_fixed_probes_and_passes_over_what_it_cannot_read(world):
    name, limits = next(iter(world.semantics.language.added)), world.budget.limits
    odd = ["EMIT(", f"EMIT({name}(1))", f"EMIT({name}(-4, 12))", f"SET n AS {name}(1, 2)\nEMIT({name}(n, n))"]
    sources = [*odd, f"EMIT({name}(1, 2))\n" * 25, *fixed_probes(1, world.semantics.language.manual, limits)]
    seen = tuple(Observation(source, world.semantics.probe(source, limits).text) for source in sources)
    assert score(world, BASE.explorer("scientist", world.brief()), Evidence(seen)) >= 0.5


def test_a_limit_on_repeats_takes_no_call_from_the_fixed_probes(world):
    manual, limits = world.semantics.language.manual, world.budget.limits
    strict = replace(limits, extra={**limits.extra, "probe_repeats": 0})
    assert fixed_probes(1, manual, strict) == fixed_probes(1, manual, limits)


def test_with_too_few_probes_the_gate_names_a_rival_and_a_probe_that_refutes_it(world):
    starved = BASE.compile(replace(world.semantics.spec, protocol={**world.semantics.spec.protocol, "rounds": 0}))
    check = BASE.identifiable(starved, Materials((), (), (), ()))
    rival, probe = re.search(r"A rival is `(.*)`, and .*:\n((?s:.*))", check.detail).groups()
    assert (check.status, rival.split()[1]) == ("unknown", "unchanged")
    manual = starved.without(*starved.rules)
    assert starved.probe(probe.replace("    ", "")).text != manual.probe(probe.replace("    ", "")).text


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_world_with_a_few_plain_operations_is_no_level(count):
    spec = worldsmith.Spec("w", "code", {}, extra={"operations": [f"OP{row}(a, b) -> a + b" for row in range(count)]})
    assert not is_of_ladder(brief_of(BASE.compile(spec)))


def test_a_table_world_does_not_load_numpy():
    script = "import sys; from worldsmith.bases.code import BASE; from worldsmith.world import Brief;"
    script += "BASE.explorer('scientist', Brief('', {}, (), BASE.budget)); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
