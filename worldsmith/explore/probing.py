"""Letting an explorer probe outside any conversation, as a build does to see whether its rules can be found."""

from collections.abc import Callable

from worldsmith.world import Budget, Evidence, Explorer, Observation


def probe_to_the_end(explorer: Explorer, feedback_on: Callable[[str], str], budget: Budget) -> Evidence:
    """All that an explorer sees if it probes until it stops or the budget is spent."""
    evidence = Evidence()
    while len(evidence.observations) < budget.rounds * budget.probes and (source := explorer.probe(evidence)):
        evidence = Evidence((*evidence.observations, Observation(source, feedback_on(source))))
    return evidence
