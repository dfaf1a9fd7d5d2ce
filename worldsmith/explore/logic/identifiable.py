"""Whether a world's rules can be found within its budget."""

from __future__ import annotations

from worldsmith.compile.logic.semantics import LogicSemantics
from worldsmith.explore.logic.scientist import Scientist
from worldsmith.explore.probing import probe_to_the_end
from worldsmith.world import Brief, Budget, Check, Evidence, Explorer, Observation


def explore(explorer: Explorer, semantics: LogicSemantics, budget: Budget) -> Evidence:
    return probe_to_the_end(explorer, lambda source: semantics.probe(source, budget.limits).text, budget)


def identifiable(semantics: LogicSemantics, examples: tuple[Observation, ...], budget: Budget) -> Check:
    """The world's own rules join the scientist's candidates, unmarked; it still has to single them out by probing."""
    brief = Brief(semantics.wording.manual, semantics.spec.names, examples, budget)
    scientist = Scientist(brief, sorted(semantics.calculus.patches.values(), key=lambda patch: patch.meaning))
    evidence = explore(scientist, semantics, budget)
    grade = semantics.grade_report(scientist.report(evidence))
    spent = f"{len(evidence.observations)} of {budget.rounds * budget.probes} probes"
    if ambiguous := [rule_id for rule_id in grade.matches if rule_id not in grade.found]:
        return Check("identifiable", "unknown", f"after {spent}, these rules stay ambiguous: {', '.join(ambiguous)}")
    return Check("identifiable", "tested", f"the scientist finds all {len(grade.matches)} rules with {spent}")
