"""Rule reports, graded by meaning: the reported world must give the true verdict on each separating probe."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from worldsmith.compile.logic.calculus import Calculus
from worldsmith.compile.logic.checker import check
from worldsmith.compile.logic.proofs import Proof
from worldsmith.compile.logic.separating import witness
from worldsmith.dsl.logic.base import Names
from worldsmith.dsl.logic.parser import parse_rule
from worldsmith.dsl.logic.rules import Patch
from worldsmith.errors import SpecError
from worldsmith.replies import last_block, visible
from worldsmith.world import Match, ReportGrade

MAX_REPORT_LINES = 200
_ORNAMENT = re.compile(
    r"^(?:[-*•]\s+|[0-9]+[.)]\s+)?(?:[\w-]+:\s+(?=\w+\s+(?:off|requires|allows|unchanged)\b))?", re.I
)
_LABELLED = re.compile(r"^(\w+):\s+")
_LOOKS_LIKE_RULE = re.compile(r"\w+\s+(?:off$|unchanged$|requires\s|allows\s)", re.IGNORECASE)
_NO_CLAIM = re.compile(r"(?:\w+\s+)?(?:\?+|unknown|none|\.\.\.)|rules:", re.IGNORECASE)


def read_report(reply: str, names: Names) -> tuple[list[Patch], list[str]]:
    """The rules that a reply claims, and a message for each line that is not in the DSL."""
    block = last_block(reply)
    lines = [_bare(line) for line in (visible(reply) if block is None else block).split("\n")]
    lines = [line for line in lines if line and not _NO_CLAIM.fullmatch(line)]
    if block is None:
        lines = [line for line in lines if _LOOKS_LIKE_RULE.match(line)]
    patches: dict[str, Patch] = {}
    unparsed = []
    for line in lines[:MAX_REPORT_LINES]:
        try:
            patch = parse_rule(line, names)
        except SpecError as error:
            problem = error.diagnostics[0]
            unparsed.append(f"`{line[:120]}`: {problem.message}" + (f"; {problem.fix}" if problem.fix else ""))
        else:
            if patch.kind != "unchanged":
                patches.setdefault(patch.meaning, patch)
    if len(lines) > MAX_REPORT_LINES:
        unparsed.append(f"only the first {MAX_REPORT_LINES} lines of a report are read")
    return list(patches.values()), unparsed


def _bare(line: str) -> str:
    text = _ORNAMENT.sub("", line.partition("#")[0].strip()).strip("` \t").removesuffix(".").strip("`")
    return _LABELLED.sub(r"\1 ", text)


def grade_report(calculus: Calculus, probes: Mapping[str, Sequence[Proof]], reply: str) -> ReportGrade:
    claimed, unparsed = read_report(reply, calculus.names)
    believed = Calculus({str(number): patch for number, patch in enumerate(claimed)}, calculus.names)
    true_meanings = {patch.meaning for patch in calculus.patches.values()}
    spare = [patch for patch in claimed if patch.meaning not in true_meanings]
    matches: dict[str, Match] = {}
    claims: dict[str, Patch] = {}
    for rule_id, patch in calculus.patches.items():
        if patch.kind == "unchanged":
            continue
        same = [other for other in claimed if other.meaning == patch.meaning]
        rivals = same or sorted((o for o in spare if _likeness(patch, o)), key=lambda o: -_likeness(patch, o))
        if rivals:
            claims[rule_id] = rivals[0]
        evidence = probes[rule_id]
        if evidence and all(_verdict(believed, proof) == _verdict(calculus, proof) for proof in evidence):
            matches[rule_id] = "exact"
        else:
            matches[rule_id] = "wrong" if rivals else "missing"
    attempts = [claims[rule_id] for rule_id, match in matches.items() if match == "wrong"]
    false_alarms = [patch for patch in spare if patch not in attempts and _changes(calculus, patch)]
    renamed = calculus.names.renamed
    return ReportGrade(
        matches,
        {rule_id: patch.text(renamed) for rule_id, patch in claims.items()},
        tuple(patch.text(renamed) for patch in false_alarms),
        tuple(unparsed),
    )


def _verdict(calculus: Calculus, proof: Proof) -> int | None:
    refusal = check(calculus, proof)
    return refusal.step if refusal else None


def _likeness(patch: Patch, claim: Patch) -> int:
    """How plainly a claim is an attempt at this rule; 0 if it is about something else."""
    if claim.target != patch.target or (claim.kind == "allows") != (patch.kind == "allows"):
        return 0
    shared = {guard.kind for guard in patch.guards} & {guard.kind for guard in claim.guards}
    return 1 + len(shared) + 9 * (claim.schema == patch.schema)


def _changes(calculus: Calculus, claim: Patch) -> bool:
    """Whether adding a claim to the true rules would change a verdict."""
    unused_id = max(calculus.patches, key=len, default="") + "+"
    return witness(calculus.with_rule(unused_id, claim), unused_id, distance=2) is not None
