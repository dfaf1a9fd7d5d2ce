"""Code rules: what each form means, and the base language's own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

import yaml
from lark import Token, Tree

from worldsmith.dsl.code.grammar import MAX_RULE_CHARACTERS, NAMED_CONSTANTS, BodyReader, mistake, parse_tree, too_long
from worldsmith.dsl.code.terms import Term, subterms, term_text, term_words, variable
from worldsmith.errors import suggest

SCOPES = ("CRAFT", "SWEEP")
NO_NAMES: Mapping[str, str] = MappingProxyType({})

_BINARY_SHORTHAND = {"add": "+", "sub": "-", "mul": "*", "div": "/", "floordiv": "//", "mod": "%", "pow": "**"}
_BINARY_SHORTHAND |= {"xor": "^", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BINARY_SHORTHAND |= {word: word for word in ("and", "or", "min", "max")}
_SHORTHAND = {1: {word: word for word in ("not", "min", "max", "any", "all")}, 2: _BINARY_SHORTHAND}
_LITERAL_SHORTHAND = ("xor", "add", "sub", "mul")


@dataclass(frozen=True)
class CodeRule:
    """The meaning of one target: an operation (by its base name), a control keyword, or `literal KIND`.

    With `gathers`, the one parameter is a list of all the arguments.
    """

    target: str
    parameters: tuple[str, ...]
    body: Term
    gathers: bool = False
    scope: str | None = None
    short: str = field(default="", compare=False)
    """What followed the name, where the rule was written without a body: `-> mul`, `xor 27` or `unchanged`."""

    @cached_property
    def reads_calls(self) -> bool:
        return variable("calls") in subterms(self.body)

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in subterms(self.body))

    @cached_property
    def length(self) -> int:
        """The body's length in characters."""
        return len(term_text(self.body))

    @cached_property
    def surplus(self) -> int:
        """The parts of the body beyond one operator on the parameters. Each use pays a unit of fuel for each."""
        return max(0, self.size - 1 - len(self.parameters))

    @property
    def is_decoy(self) -> bool:
        return self.short == "unchanged" and self.scope is None

    def head(self, names: Mapping[str, str] = NO_NAMES) -> str:
        if self.target.startswith("literal"):
            return f"{self.target} {self.parameters[0]}"
        return f"{names.get(self.target, self.target)}({'*' * self.gathers}{', '.join(self.parameters)})"

    def text(self, names: Mapping[str, str] = NO_NAMES) -> str:
        """The rule's canonical line, in a world that renames operations by `names`."""
        name = names.get(self.target, self.target)
        if self.target == "literal int" and self.short != "unchanged":
            name = "literal"
        line = f"{name} {self.short}" if self.short else f"{self.head(names)} -> {term_text(self.body)}"
        return f"{line} inside {self.scope}" if self.scope else line

    def words(self, names: Mapping[str, str] = NO_NAMES) -> str:
        entry, result, given = base_entries()[self.target], term_words(self.body), self.parameters[0]
        if self.short == "unchanged":
            sentence = f"{names.get(self.target, self.target)} does what the manual says."
        elif entry.kind == "literal":
            sentence = f"Where the program's text has {entry.note}, {given}, its value is {result}."
        elif entry.kind == "control":
            sentence = f"Where the manual says that {entry.note} {given}, in truth {entry.note} {result}."
        else:
            gathered = f", where {given} is the list of its arguments" if self.gathers else ""
            sentence = f"{self.head(names)} gives {result}{gathered}."
        if "position " in result:
            sentence += " Positions count from 0, and negative ones from the end."
        if self.reads_calls:
            sentence += " Here calls is the number of times that it has been used before in the same run."
        if self.scope:
            sentence += f" This holds only for code written inside the body of a {self.scope}."
        return sentence


@dataclass(frozen=True)
class Entry:
    """One target as the base language defines it."""

    rule: CodeRule
    kind: Literal["operation", "control", "literal"]
    takes: str
    sugar: str = ""
    note: str = ""


@cache
def base_entries() -> Mapping[str, Entry]:
    """Every target, in the manual's order."""
    text = Path(__file__).with_name("base.yaml").read_text(encoding="utf-8")
    entries = {}
    for section, rows in yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)).items():
        for row in rows:
            change = parse_tree(row["rule"]).children[0]
            name, signature, body = change.children
            target = f"literal {name}" if change.data == "literal" else str(name)
            entries[target] = Entry(
                **row | {"rule": _defined(row["rule"], target, signature, body), "kind": section[:-1]}
            )
    return entries


@cache
def operations() -> tuple[str, ...]:
    return tuple(target for target, entry in base_entries().items() if entry.kind == "operation")


def parse_rule(text: str, names: Mapping[str, str] = NO_NAMES) -> CodeRule:
    """Read one rule, or raise SpecError. An operation may go by its name in `names` or by its base name."""
    change, scope = _parse_line(text)
    if scope is not None and scope.upper() not in SCOPES:
        raise mistake(text, scope, f"a rule cannot be scoped to {scope}", suggest(scope, SCOPES))
    read = _literal_rule(text, change) if change.data.startswith("literal") else _operation_rule(text, change, names)
    rule = replace(read, scope=scope and scope.upper())
    # A built world stores the canonical line, and must be able to read it back.
    if len(rule.text(names)) > MAX_RULE_CHARACTERS:
        raise too_long(text, "this counts a space on each side of every operator")
    return rule


def _parse_line(text: str) -> Any:
    # `and`, `or` and `not` are operators in a body, but after the arrow and alone they are shorthand.
    head, arrow, tail = text.partition("->" if "->" in text else "\u2192")
    words = tail.lower().split()
    if words[:1] in (["and"], ["or"], ["not"]) and words[1:2] in ([], ["inside"]):
        start = len(head + arrow) + tail.lower().index(words[0])
        masked = text[:start] + "_" * len(words[0]) + text[start + len(words[0]) :]
        change, scope = parse_tree(masked).children
        change.children[-1] = change.children[-1].update(value=words[0])
        return [change, scope]
    return parse_tree(text).children


def _operation_rule(text: str, change: Any, names: Mapping[str, str]) -> CodeRule:
    name, signature, *rest = change.children
    spelt = {target: target for target, entry in base_entries().items() if entry.kind != "literal"}
    spelt |= {"LEST": "UPON"} | {new.upper(): old for old, new in names.items()}
    if name.upper() not in spelt:
        choices = [names.get(target, target) for target in base_entries()]
        raise mistake(text, name, f"unknown operation {name}", suggest(name, choices))
    base = base_entries()[spelt[name.upper()]].rule
    if not rest:
        return replace(base, short="unchanged")
    body = rest[0]
    given = [] if signature is None else [parameter.lower() for parameter in signature.children]
    if isinstance(body, Token) and body.type == "NAME" and body.lower() not in (*given, *NAMED_CONSTANTS, "calls"):
        shorthand = _SHORTHAND.get(len(base.parameters), {})
        if body.lower() in shorthand:
            term = Term(shorthand[body.lower()], tuple(map(variable, base.parameters)))
            return replace(base, body=term, short=f"-> {body.lower()}")
        if signature is None:
            fix = suggest(body, shorthand) or f"write `{base.head(names)} -> expression`"
            raise mistake(text, body, f"{body} is not shorthand that {name} can take", fix)
    if signature is None:
        raise mistake(text, name, f"a body needs the parameters of {name}", f"write `{base.head(names)} -> ...`")
    rule = _defined(text, base.target, signature, body)
    if (rule.gathers, len(rule.parameters)) != (base.gathers, len(base.parameters)):
        raise mistake(text, name, f"these are not the parameters of {name}", f"write `{base.head(names)} -> ...`")
    return rule


def _literal_rule(text: str, change: Any) -> CodeRule:
    word, *rest = change.children
    if change.data == "literal_short":
        if word.lower() not in _LITERAL_SHORTHAND:
            raise mistake(text, word, f"a literal rule has no short form {word}", suggest(word, _LITERAL_SHORTHAND))
        amount = BodyReader(text, ()).read(rest[1])
        amount = Term("neg", (amount,)) if rest[0] == "-" else amount
        body = Term(_BINARY_SHORTHAND[word.lower()], (variable("n"), amount))
        return CodeRule("literal int", ("n",), body, short=f"{word.lower()} {term_text(amount)}")
    target = f"literal {(word or 'int').lower()}"
    if target not in base_entries():
        raise mistake(text, word, f"there is no literal of type {word}", "choose from int, float, str, bool")
    if change.data == "literal_unchanged":
        return replace(base_entries()[target].rule, short="unchanged")
    return _defined(text, target, Tree("parameters", rest[:1]), rest[1])


def _defined(text: str, target: str, signature: Any, body: Any) -> CodeRule:
    tokens = [signature] if isinstance(signature, Token) else signature.children
    parameters = tuple(token.lower() for token in tokens)
    for position, token in enumerate(tokens):
        if token.lower() in (*parameters[:position], "calls", *NAMED_CONSTANTS):
            raise mistake(text, token, f"the name {token} is already taken", "give this parameter another")
    gathers = isinstance(signature, Tree) and signature.data == "gathered"
    return CodeRule(target, parameters, BodyReader(text, parameters).read(body), gathers)
