"""An answer without its author's trials, which would otherwise fail it by an error or a tool outside the toolkit."""

from __future__ import annotations

from collections.abc import Iterable

from worldsmith.compile.code.program import Block, Call, Craft, Name, Operate, Set, Statement, Sweep, children


def without_trials(program: Block, function: str) -> Block:
    """The functions, and of the other top-level statements only those that make or change a value that one reads."""
    others = [node for node in program if not isinstance(node, Craft)]
    variables = _assigned(others)
    needed = variables & {function, *_read(node for node in program if isinstance(node, Craft))}
    while True:
        kept = tuple(node for node in program if isinstance(node, Craft) or _touches(node, needed))
        more = variables & _read(kept) - needed
        if not more:
            return kept
        needed |= more


def _touches(node: Statement, needed: set[str]) -> bool:
    if isinstance(node, Operate) and node.target == "EMIT":
        return False
    # A rule can make any operation change a list, so whatever is not a plain assignment counts if it reads one.
    return not needed.isdisjoint(_assigned([node]) | (set() if isinstance(node, Set) else _read([node])))


def _assigned(nodes: Iterable[Statement]) -> set[str]:
    """The names that these statements bind in their own scope."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, Craft):
            names.add(node.name)
        else:
            names |= _assigned(children(node)) | set(node.names if isinstance(node, Set | Sweep) else ())
    return names


def _read(nodes: Iterable[Statement]) -> set[str]:
    """The names that these statements take from the scope that they stand in."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, Craft):
            names |= _read(node.body) - _assigned(node.body) - set(node.parameters)
        else:
            names |= _read(children(node)) | ({node.name} if isinstance(node, Name | Call) else set())
    return names
