"""Random logic specs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice
from math import comb, prod
from random import Random

from worldsmith.compile.logic.calculus import Calculus
from worldsmith.compile.logic.checker import check
from worldsmith.compile.logic.separating import witness
from worldsmith.dsl.logic.parser import clash
from worldsmith.dsl.logic.rules import Patch
from worldsmith.errors import CheckFailed
from worldsmith.forge.logic.catalogue import Section, catalogue
from worldsmith.forge.logic.pool import Pool
from worldsmith.forge.logic.sequents import aimed_at, is_small, is_tight, random_valid
from worldsmith.forge.logic.shapes import side
from worldsmith.seeds import digest, stream
from worldsmith.verify.logic.prover import CHEAP_TIERS, prove, textbook_proof
from worldsmith.world import Difficulty, Spec, Split, TaskOptions

_RULES: dict[Difficulty, dict[Section, int]] = {
    "easy": {"mild": 7, "rare": 0, "forms": 1},
    "standard": {"mild": 12, "rare": 1, "forms": 3},
    "hard": {"mild": 17, "rare": 2, "forms": 5},
}
_ATTEMPTS = 200
_REPAIRS = 8
_PICKS = 200
_FIRST_LOOK = 30
_MOST_ABOUT_ONE_NAME = 3
# On this many random valid sequents, a usable world leaves few unknown, and certifies enough but not most.
_SURVEYED, _MAX_UNKNOWN, _CERTIFIED = 100, 7, range(18, 56)
# Of a sample of its unprovable theorems, no one rule is behind more than this share.
_SAMPLED, _MOST_BEHIND_ONE_RULE = 20, 0.6


def space_size(difficulty: Difficulty) -> int:
    """The number of ways to fill a world's slots from the catalogue, before clashes and the gate rule some out."""
    return prod(
        comb(sum(len(template.patches) for template in catalogue() if template.section == section), count)
        for section, count in _RULES[difficulty].items()
    )


def draw_spec(seed: int, difficulty: Difficulty, split: Split | None, excluded: Collection[str]) -> Spec:
    """A spec whose rules pass a quick gate. `excluded` are meanings that no rule may have."""
    shelves = {
        section: [
            patches
            for template in catalogue()
            if template.section == section and split in (None, side(template.family))
            if (patches := [patch for patch in template.patches if patch.meaning not in excluded])
        ]
        for section in _RULES[difficulty]
    }
    slots = [shelves[section] for section, count in _RULES[difficulty].items() for _ in range(count)]
    for attempt in range(_ATTEMPTS):
        if drawn := _draw_rules(stream(seed, f"logic {difficulty} rules", attempt), slots, split):
            rules = {f"L{number:02}": patch.text() for number, patch in enumerate(sorted(drawn, key=_order), 1)}
            return Spec(
                name=f"logic-{difficulty}-{digest(seed, 'logic name', json.dumps(rules))[:8]}",
                base="logic",
                rules=rules,
                seed=int(digest(seed, "logic seed", difficulty)[:32], 16),
                description=f"Natural deduction with {len(rules)} hidden rules, drawn from the catalogue.",
                tasks=TaskOptions(difficulty=difficulty, split=split),
            )
    raise CheckFailed(
        f"no usable {difficulty} logic world was found in {_ATTEMPTS} draws; "
        "the rules that the split and the known worlds leave may be exhausted"
    )


def _order(patch: Patch) -> tuple[bool, str]:
    return patch.kind == "allows", patch.text()


def _calculus(patches: Sequence[Patch]) -> Calculus:
    return Calculus({str(number): patch for number, patch in enumerate(patches)})


def _draw_rules(random: Random, slots: Sequence[list[list[Patch]]], split: Split | None) -> list[Patch] | None:
    """Fill every slot from its shelf of templates, then replace each rule that no theorem exercises."""
    chosen: dict[int, Patch] = {}
    for repair in range(_REPAIRS):
        fresh = [slot for slot in range(len(slots)) if slot not in chosen]
        for slot in fresh:
            picks = (random.choice(random.choice(slots[slot])) for _ in range(_PICKS if slots[slot] else 0))
            if (patch := next((each for each in picks if _fits(each, list(chosen.values()))), None)) is None:
                return None
            chosen[slot] = patch
        calculus = Calculus({str(slot): patch for slot, patch in chosen.items()})
        pool = Pool(calculus, split, spare_unprovable=_SAMPLED)
        if _is_too_mild(calculus, random) or not _is_usable(pool, random):
            return None
        idle = [slot for slot in fresh if not _is_exercised(pool, str(slot), random)]
        if repair == 0 and max(pool.blockers().values(), default=0) > _MOST_BEHIND_ONE_RULE * pool.certified:
            return None
        if not idle:
            return list(chosen.values())
        for slot in idle:
            del chosen[slot]
    return None


def _is_too_mild(calculus: Calculus, random: Random) -> bool:
    """Most draws fail for this, so it is worth a cheap first look."""
    unproved = (prove(calculus, random_valid(random), CHEAP_TIERS) is None for _ in range(_FIRST_LOOK))
    return sum(unproved) * _SURVEYED < _CERTIFIED.start * _FIRST_LOOK


def _is_usable(pool: Pool, random: Random) -> bool:
    verdicts: Counter[str] = Counter()
    # An unknown sequent is the dearest kind, so stop as soon as there are plainly too many.
    while verdicts.total() < _SURVEYED:
        verdicts += pool.survey(random, 5)
        if verdicts["unknown"] > min(_MAX_UNKNOWN, 3 + verdicts.total() // 10):
            return False
    return verdicts["certified"] in _CERTIFIED


def _fits(patch: Patch, others: Sequence[Patch]) -> bool:
    related = [other for other in others if other.target == patch.target]
    if len(related) >= _MOST_ABOUT_ONE_NAME or any(clash(patch, other) for other in related):
        return False
    if patch.kind == "allows" and any(other.kind == "allows" and other.schema == patch.schema for other in others):
        return False
    if patch.kind != "allows" and not _spoils_a_textbook_proof(patch):
        return False
    together = _calculus([*others, patch])
    affected = [rule_id for rule_id, other in together.patches.items() if other.target == patch.target]
    return all(witness(together, rule_id, distance=2) for rule_id in affected)


@cache
def _spoils_a_textbook_proof(patch: Patch) -> bool:
    """A restriction that textbook proofs hardly ever break would be found idle later, and at far greater cost."""
    random, alone = stream(0, "logic effect", patch.meaning), _calculus([patch])
    sequents = (aimed_at(random, patch) for _ in range(_PICKS))
    proofs = (textbook_proof(sequent) for sequent in sequents if is_tight(sequent) and is_small(sequent))
    return any(proof and check(alone, proof) for proof in islice(proofs, 30))


def _is_exercised(pool: Pool, rule_id: str, random: Random) -> bool:
    pool.aim(random, rule_id, 2 - pool.requiring(rule_id), tries=15)
    return pool.requiring(rule_id) > 0
