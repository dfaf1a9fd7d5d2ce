"""An explorer that tries each move on a word with every pair, and keeps the rewrites that fit."""

from rewriting_base.puzzle import MANUAL, REWRITES, Moves, Rewrite, play, read_rule, routes, rule_text
from worldsmith.world import Evidence, Question

WORDS = ("aabacbbcca", "ccbcabbaac", "bbcbaccaab")


class Scientist:
    def probe(self, evidence: Evidence) -> str | None:
        tried = {observation.source for observation in evidence.observations}
        useful = (f"{word} {move}" for word in WORDS for move in MANUAL if len(_fitting(evidence, move)) > 1)
        return next((source for source in useful if source not in tried), None)

    def report(self, evidence: Evidence) -> str:
        return f"```\n{self.notes(evidence)}\n```"

    def answer(self, evidence: Evidence, question: Question) -> str:
        route = routes(_beliefs(evidence), question.aids["start"]).get(question.aids["goal"])
        return f"ANSWER: {route or 'none'}"

    def notes(self, evidence: Evidence) -> str:
        return "\n".join(rule_text(*move) for move in _beliefs(evidence).items())


def _fitting(evidence: Evidence, move: str) -> list[Rewrite]:
    seen = [(each.source[:-2], each.feedback) for each in evidence.observations if each.source.endswith(f" {move}")]
    return [rewrite for rewrite in REWRITES if all(play({move: rewrite}, word, move) == end for word, end in seen)]


def _beliefs(evidence: Evidence) -> Moves:
    """The manual stands until the evidence is against it."""
    told = dict(filter(None, map(read_rule, [*evidence.notes.split("\n"), *(evidence.disclosed or ())])))
    beliefs = {}
    for move, rewrite in MANUAL.items():
        fitting = _fitting(evidence, move)
        beliefs[move] = told.get(move) or (fitting[0] if fitting and rewrite not in fitting else rewrite)
    return beliefs
