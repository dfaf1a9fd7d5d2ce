"""Which scientist a manual calls for."""

from worldsmith.dsl.code.manual import read_manual
from worldsmith.explore.code.terms.surveyor import Surveyor
from worldsmith.world import Brief, Explorer


def make_scientist(brief: Brief) -> Explorer:
    if is_of_ladder(brief):
        from worldsmith.explore.code.causes.theorist import Theorist

        return Theorist(brief)
    return Surveyor(brief)


def is_of_ladder(brief: Brief) -> bool:
    """Whether the manual has the notice of a level, and operations such as that notice tells of."""
    additions = read_manual(brief.manual, brief.names).additions
    if not additions:
        return False
    from worldsmith.forge.code.law_grammar import RESULTS
    from worldsmith.forge.code.levels import IDLE_OPERATIONS, notice

    are_plain = all(rule.text() in [f"{rule.target}(a, b) -> {each}" for each in RESULTS] for rule in additions)
    level = len(additions) - IDLE_OPERATIONS
    return are_plain and level > 0 and notice(level) in brief.manual
