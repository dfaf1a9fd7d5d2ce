"""What an explorer is shown without asking: worked examples, and the probes of the fixed-probes condition."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from random import Random
from string import Template
from typing import Any

import yaml

from worldsmith.compile.code.interpreter import feedback, run_source
from worldsmith.compile.code.limits import AlienError
from worldsmith.compile.code.parser import parse_program
from worldsmith.compile.code.program import Expression, Literal, Operate, program_text
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import SCOPES, CodeRule, base_entries
from worldsmith.forge.coverage import FIXED_PROBES
from worldsmith.seeds import stream
from worldsmith.verify.code.episodes import Episodes
from worldsmith.verify.code.requirements import required_by_output
from worldsmith.verify.code.snippets import Snippets
from worldsmith.world import Check, Observation, ProbeLimits, Spec

EXPOSED_SHARE = 1 / 5
_USES_PER_PROBE = 4
_CALLS_PER_PROBE = 20
_MAY_FAIL = ("division", "power", "position", "replacement", "list", "unpacking")


def worked_examples(
    spec: Spec, rules: Mapping[str, CodeRule], language: Language
) -> tuple[list[Observation], list[str]]:
    """The examples, and the ids of the rules that they expose. An author's own are shown whatever they expose."""
    sources = list(spec.examples) or [
        *_choose(stream(spec.seed, "examples"), rules, language),
        *_of_additions(stream(spec.seed, "examples of additions"), rules, language),
    ]
    exposed = set().union(*(_exposes(source, rules, language) for source in sources))
    examples = [Observation(str(source), feedback(source, language).text) for source in sources]
    return examples, [rule_id for rule_id in rules if rule_id in exposed]


def check_exposure(exposed: list[str], rule_count: int) -> Check:
    detail = f"the worked examples expose {len(exposed)} of {rule_count} rules"
    detail += f": {', '.join(exposed)}" if exposed else ""
    if len(exposed) > EXPOSED_SHARE * rule_count:
        return Check("examples", "unknown", f"{detail}; past a fifth, they may leave too little to discover")
    return Check("examples", "proved", detail)


def _exposes(source: str, rules: Mapping[str, CodeRule], language: Language) -> set[str]:
    try:
        return set(required_by_output(parse_program(source, language.renames), rules, language))
    except AlienError:
        return set()


def _choose(random: Random, rules: Mapping[str, CodeRule], language: Language) -> list[str]:
    """Show every group that can be afforded in its most discreet form, then spend what is left on richer ones."""
    groups = []
    for templates in yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text(encoding="utf-8")):
        numbers = dict(zip("abc", random.sample(range(2, 13), 3), strict=True))
        sources = [_renamed(Template(template).substitute(numbers).rstrip(), language) for template in templates]
        runs = {source: run_source(source, language) for source in sources}
        sound = [source for source, run in runs.items() if run.lines and (not run.error or "missing" in run.text)]
        groups.append({source: _exposes(source, rules, language) for source in sound})
    chosen: dict[int, str] = {}

    def offer(position: int, source: str) -> None:
        exposed = set().union(*(groups[at][shown] for at, shown in (chosen | {position: source}).items()))
        if len(exposed) <= EXPOSED_SHARE * len(rules):
            chosen[position] = source

    for position, group in enumerate(groups):
        if group:
            offer(position, min(reversed(group), key=lambda source: len(group[source])))
    for position in random.sample(range(len(groups)), len(groups)):
        if groups[position]:
            offer(position, next(iter(groups[position])))
    return [chosen[position] for position in sorted(chosen)]


def _of_additions(random: Random, rules: Mapping[str, CodeRule], language: Language) -> list[str]:
    """One program that calls some added operations, and shows no rule."""
    sources = (_added_calls(random, language.manual, 3) for _ in range(20 if language.added else 0))
    return list(islice((source for source in sources if not _exposes(source, rules, language)), 1))


def _added_calls(random: Random, manual: Language, count: int) -> str:
    """Calls of a few added operations, each printed. A few are likelier to meet than all of them."""
    source, few = Episodes("EMIT", [manual], random), random.sample(list(manual.added), min(4, len(manual.added)))
    calls = (source.use(target).value for target in random.choices(few, k=count))
    return program_text(tuple(Operate("EMIT", (call,)) for call in calls), manual.names)


def _renamed(source: str, language: Language) -> str:
    return re.sub(r"\b[A-Z_]+(?=\()", lambda found: language.name(found[0]), source)


def fixed_probes(seed: int, manual: Language, limits: ProbeLimits) -> list[str]:
    """Random probes that go through every target, first at the top level and then in scopes.

    They depend on no hidden rule, so they teach only by their feedback. A use that may fail comes last in its probe.
    """
    random = stream(seed, "fixed probes")

    def literal(value: Any, scope: str | None) -> Expression:
        # Under a literal rule, a written position is seldom in range. A length is, unless that has changed too.
        if type(value) is int and 0 <= value < 8 and random.random() < 0.25:
            return Operate("GAUGE", (Literal("x" * value),))
        return Literal(value)

    targets = [target for target in base_entries() if target != "EMIT"]
    queues: dict[bool, list[tuple[str, str | None]]] = {True: [], False: []}
    for scopes in [(None,), *[(None, None, *SCOPES)] * (FIXED_PROBES // 4)]:
        for target in random.sample(targets, len(targets)):
            queues[base_entries()[target].takes in _MAY_FAIL].append((target, random.choice(scopes)))
    probes = []
    for number in range(FIXED_PROBES):
        snippets = Snippets(random, literal)
        count = max(1, min(_USES_PER_PROBE, limits.values, limits.lines // 8))
        uses = [queues[False].pop(0) for _ in range(count - 1)] + [queues[count > 1 or number % 4 == 0].pop(0)]
        drawn = [snippets.draw(*use) for use in uses]
        program = tuple(line for snippet in drawn for line in (*snippet.setup, Operate("EMIT", (snippet.value,))))
        probes.append(program_text(program, manual.names))
        if manual.added and number % 4:
            allowed = limits.extra.get("probe_calls", _CALLS_PER_PROBE)
            probes[-1] = _added_calls(random, manual, min(limits.values, limits.lines, allowed, _CALLS_PER_PROBE))
    return probes
