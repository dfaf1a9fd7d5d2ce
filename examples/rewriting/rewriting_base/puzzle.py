"""The puzzle: each move rewrites the first place where a word has some pair of letters."""

import re
from collections.abc import Iterable, Mapping
from itertools import product

Rewrite = tuple[str, str]
Moves = Mapping[str, Rewrite]

MANUAL: Moves = {"P": ("ab", "ba"), "Q": ("bc", "ca"), "R": ("ca", "bb"), "S": ("aa", "bc")}
PAIRS = tuple(map("".join, product("abc", repeat=2)))
REWRITES = tuple((old, new) for old, new in product(PAIRS, repeat=2) if old != new)
MAX_MOVES = 4

_RULE = re.compile(r"([P-S]) +([abc]{2}) *(?:->|→) *([abc]{2})")


def read_rule(text: str) -> tuple[str, Rewrite] | None:
    found = _RULE.fullmatch(text.strip())
    return (found[1], (found[2], found[3])) if found and found[2] != found[3] else None


def rule_text(move: str, rewrite: Rewrite) -> str:
    return f"{move} {rewrite[0]} -> {rewrite[1]}"


def play(moves: Moves, word: str, route: Iterable[str]) -> str:
    for move in route:
        word = word.replace(*moves[move], 1)
    return word


def routes(moves: Moves, start: str) -> dict[str, str]:
    """A shortest route to each word that is within reach."""
    found = {start: ""}
    for _ in range(MAX_MOVES):
        for (word, route), move in product(list(found.items()), moves):
            found.setdefault(play(moves, word, move), route + move)
    return found
