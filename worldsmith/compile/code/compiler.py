"""A program to flat Python. In loops and functions, each small rule is expanded in place like a macro.

Nothing that an explorer wrote reaches the text but `ascii()` of its constants: variables are numbered, and the
code runs with no builtins. A function's first argument is its caller's depth.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from types import CodeType
from typing import Any

from worldsmith.compile.code.bodies import NAMESPACE, BodyCompiler, Code, constant_code, rule_function
from worldsmith.compile.code.limits import MAX_CALL_DEPTH, RUN_ERRORS
from worldsmith.compile.code.program import (
    Block,
    Call,
    Craft,
    Deliver,
    Expression,
    Jump,
    Literal,
    Name,
    Operate,
    Set,
    Statement,
    Sweep,
    Upon,
    While,
)
from worldsmith.compile.code.runtime import Machine
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import CodeRule

# Python's work to make a function, and to enter one, grows with the variables and temporaries written inside it.
FUNCTION_PARTS_PER_FUEL = 8
# Past these sizes a rule is called and not expanded, at the same cost in fuel, so that compiling stays quick.
_INLINE_RULE_CHARACTERS = 100
_INLINE_PROGRAM_CHARACTERS = 3_000
_CACHED_CHARACTERS = 8_000
_ZERO = constant_code(0)
_JUMPS = {"CEASE": "break", "BYPASS": "continue", "IDLE": "pass"}
_DEEPER = f"if (d := d + 1) > {MAX_CALL_DEPTH}: raise too_deep()"


@dataclass(frozen=True)
class Compiled:
    start: Callable[[Machine], Any]
    """Runs the top level with fresh globals, and gives the value of the entry name, if there is one."""
    variables: tuple[str, ...]
    """The program's own name for each of the Python variables `v0`, `v1`, ..."""


def compile_program(program: Block, language: Language, entry: str | None = None, *, metered: bool = False) -> Compiled:
    """With `metered`, the program spends the machine's `calls_left` and `repeats_left`."""
    compiler = Compiler(language, metered)
    code = compiler.code(program, entry)
    namespace = compiler.namespace()
    exec(code, namespace)
    return Compiled(namespace["start"], tuple(compiler.variables))


def _bytecode(text: str) -> CodeType:
    return compile(text, "<alien>", "exec", optimize=0)


# A program is often run in worlds that differ only in rules that it calls, or does not use, and so has one text.
cached_bytecode = lru_cache(maxsize=128)(_bytecode)


def fuel_for(rule: CodeRule, laws: Sequence[CodeRule]) -> int:
    """What each use of a target costs, beyond its place in the program."""
    return rule.surplus + sum(law.size for law in laws)


def rule_call(name: str, calls: Code, args: list[Code]) -> Code:
    return Code(f"{name}(m, d, {calls.text}, {', '.join([arg.text for arg in args])})")


class Compiler:
    def __init__(self, language: Language, metered: bool) -> None:
        self.language = language
        self.metered = metered
        self.counts_turns = "turn" in language.context
        self.turn = "0"
        self.bodies = BodyCompiler()
        self.lines: list[str] = []
        self.indent = 0
        self.variables: dict[str, str] = {}
        self.scopes: tuple[str, ...] = ()
        self.bound: set[str] = set()
        self.cost = 0
        self.parts = 0  # the statements, expressions and `SET` or `SWEEP` names so far
        self.charged_blocks = 0
        self.callees: set[str] = set()
        self.call_graph: dict[str, set[str]] = {}
        self.values_named: set[str] = set()
        self.inline_room = _INLINE_PROGRAM_CHARACTERS
        self.called: dict[tuple[object, ...], tuple[str, Callable[..., Any]]] = {}

    def code(self, program: Block, entry: str | None) -> CodeType:
        self.write("def start(m, d=0):")
        self.charged(lambda: self.statements(program), ())
        if entry is not None:
            self.write(f" return {self.variable(entry)}")
        text = self.text()
        return (_bytecode if len(text) > _CACHED_CHARACTERS else cached_bytecode)(text)

    def namespace(self) -> dict[str, Any]:
        return {**NAMESPACE, **dict(self.called.values())}

    def text(self) -> str:
        if not self.call_graph or self.needs_depth():
            return "\n".join(self.lines)
        return "\n".join([line for line in self.lines if not line.endswith(_DEEPER)])

    def needs_depth(self) -> bool:
        """Calls cannot reach their limit if few functions are each called only by name, and none by way of itself."""
        functions = self.call_graph.keys()
        if "depth" in self.language.context or len(functions) >= MAX_CALL_DEPTH or functions & self.values_named:
            return True
        try:
            TopologicalSorter({name: callees for name, callees in self.call_graph.items() if callees}).prepare()
        except CycleError:
            return True
        return False

    def write(self, line: str) -> None:
        self.lines.append(" " * self.indent + line)

    def variable(self, name: str) -> str:
        return self.variables.setdefault(name, f"v{len(self.variables)}")

    def targets(self, names: Iterable[str]) -> str:
        return ", ".join(map(self.variable, names))

    def indented(self, write_body: Callable[[], object], binding: Iterable[str] = ()) -> None:
        """Write a block that may not run, so that what it binds is not bound after it."""
        outer = self.bound
        self.bound, self.indent = outer | set(binding), self.indent + 1
        self.write("pass")
        write_body()
        self.bound, self.indent = outer, self.indent - 1

    def charged(self, write_body: Callable[[], object], binding: Iterable[str]) -> None:
        """Write a block that pays on entry for all its parts, but for the loops and functions inside it."""
        outer, self.cost, first = self.cost, 1, len(self.lines)
        self.charged_blocks += 1
        self.indented(write_body, binding)
        self.charged_blocks -= 1
        margin = " " * (self.indent + 1)
        self.lines[first] = f"{margin}m.fuel = f = m.fuel - {self.price()}\n{margin}if f < 0.0: raise out_of_fuel()"
        if self.metered and self.charged_blocks:
            self.lines[first] += f"\n{margin}m.repeat()"
        self.cost = outer

    def price(self) -> str:
        return f"{self.cost}.0"

    def scoped(self, scope: str, body: Block) -> None:
        outer, self.scopes = self.scopes, (*self.scopes, scope)
        self.statements(body)
        self.scopes = outer

    def statements(self, block: Block) -> None:
        for node in block:
            # No temporary outlives its statement, and reusing them keeps a function's frame small.
            outer = self.bodies.temporaries
            self.statement(node)
            self.bodies.temporaries = outer

    def statement(self, node: Statement) -> None:
        self.cost += 1
        self.parts += not isinstance(node, Expression)
        match node:
            case Set():
                self.assignment(node)
            case Upon():
                self.conditional(node)
            case Sweep():
                items = self.apply("SWEEP", [self.atom(node.items)])
                head = f"for {self.targets(node.names)} in tuple(m.walked({items.text})):"
                self.loop(head, lambda turn: self.sweep_turn(node, turn), node.names)
            case While():
                self.loop("while True:", lambda turn: self.while_turn(node, turn), ())
            case Craft():
                self.function(node)
            case Deliver():
                self.write("return" if node.value is None else f"return {self.control('DELIVER', node.value)}")
            case Jump():
                self.write(_JUMPS[node.word])
            case _:
                code = self.expression(node)
                self.write(code.statement or code.text)

    def assignment(self, node: Set) -> None:
        self.cost += len(node.names)
        self.parts += len(node.names)
        if len(node.names) == 1:
            value = self.expression(node.values[0])
        elif self.is_plain("SET"):
            value = Code(", ".join([self.atom(value).text for value in node.values]))
        else:
            atoms = [self.atom(value) for value in node.values]
            value = self.apply("SET", [atoms[0] if len(atoms) == 1 else self.listed(atoms)])
        self.write(f"{self.targets(node.names)} = {value.text}")
        self.bound.update(node.names)
        for name in () if self.is_plain("variable") else node.names:
            self.write(f"{self.variable(name)} = {self.apply('variable', [constant_code(name), self.read(name)]).text}")

    def conditional(self, node: Upon) -> None:
        (test, body), *others = node.branches
        if not others:
            self.write(f"if {self.control('UPON', test)}:")
            self.indented(lambda: self.scoped("UPON", body))
            if node.default:
                self.write("else:")
                self.indented(lambda: self.scoped("UPON", node.default))
            return
        # A chain of `elif` nests, and CPython's compiler recurses over it; a flag keeps any number of LESTs flat.
        waiting = self.bodies.temporary()
        self.write(f"{waiting} = True")
        for branch in node.branches:
            self.branch(waiting, *branch)
        self.write(f"if {waiting}:")
        self.indented(lambda: self.scoped("UPON", node.default))

    def branch(self, waiting: str, test: Expression, body: Block) -> None:
        taken = self.bodies.temporary()
        self.write(f"{taken} = False")
        self.write(f"if {waiting}:")
        self.indented(lambda: self.write(f"if {self.control('UPON', test)}: {taken}, {waiting} = True, False"))
        self.write(f"if {taken}:")
        self.indented(lambda: self.scoped("UPON", body))

    def loop(self, head: str, write_turn: Callable[[str], None], binding: Iterable[str]) -> None:
        outer, turn = self.turn, self.bodies.temporary() if self.counts_turns else ""
        if turn:
            self.write(f"{turn} = -1")
        self.write(head)
        self.charged(lambda: write_turn(turn), binding)
        self.turn = outer

    def enter_turn(self, turn: str) -> None:
        if turn:
            self.write(f"{turn} += 1")
            self.turn = turn

    def sweep_turn(self, node: Sweep, turn: str) -> None:
        self.cost += len(node.names)
        self.parts += len(node.names)
        self.enter_turn(turn)
        self.scoped("SWEEP", node.body)

    def while_turn(self, node: While, turn: str) -> None:
        self.write(f"if not {self.control('WHILE', node.test)}: break")
        self.enter_turn(turn)
        self.scoped("WHILE", node.body)

    def function(self, node: Craft) -> None:
        def body() -> None:
            self.write(_DEEPER)
            if not self.is_plain("CRAFT"):
                received = self.apply("CRAFT", [self.listed([self.read(name) for name in node.parameters])])
                self.write(f"[{self.targets(node.parameters)}] = {received.text}")
            self.scoped("CRAFT", node.body)
            self.cost += len(node.parameters) + bulk()

        def bulk() -> int:
            return (self.parts - earlier_parts) // FUNCTION_PARTS_PER_FUEL

        earlier_parts, outer_callees = self.parts, self.callees
        self.callees = self.call_graph.setdefault(node.name, set())
        self.write(f"def {self.variable(node.name)}(d, {self.targets(node.parameters)}):")
        self.write(f" {node.name!a}")
        outer, turn, self.bound, self.turn = self.bound, self.turn, set(), "0"
        self.charged(body, node.parameters)
        self.bound, self.turn, self.callees = outer | {node.name}, turn, outer_callees
        self.cost += 1 + bulk()

    def is_plain(self, control: str) -> bool:
        unchanged = self.language.rule(control, self.scopes) is self.language.entries[control].rule
        return unchanged and not self.has_effect(control)

    def has_effect(self, target: str) -> bool:
        return target in self.language.counted or bool(self.language.laws_on(target, self.scopes))

    def control(self, target: str, node: Expression) -> str:
        return (self.expression(node) if self.is_plain(target) else self.apply(target, [self.atom(node)])).text

    def atom(self, node: Expression) -> Code:
        return self.stored(self.expression(node))

    def stored(self, code: Code, before_line: int | None = None) -> Code:
        if code.is_atom:
            return code
        name = self.bodies.temporary()
        position = len(self.lines) if before_line is None else before_line
        self.lines.insert(position, f"{' ' * self.indent}{name} = {code.text}")
        return Code(name, True, code.is_number)

    def listed(self, atoms: list[Code]) -> Code:
        return self.stored(Code(f"[{', '.join(atom.text for atom in atoms)}]"))

    def expression(self, node: Expression) -> Code:
        """Write the statements that evaluate a node's arguments, and give the code for its last step."""
        self.cost += 1
        self.parts += 1
        if isinstance(node, Name):
            self.values_named.add(node.name)
            return self.read(node.name)
        if isinstance(node, Literal):
            return self.literal(node)
        return self.call(node) if isinstance(node, Call) else self.operation(node)

    def call(self, node: Call) -> Code:
        """Python evaluates a call in our order, so a part is stored only if a later part writes statements."""
        self.callees.add(node.name)
        parts = [(self.read(node.name), len(self.lines))]
        parts += [(self.expression(argument), len(self.lines)) for argument in node.args]
        end, texts = len(self.lines), []
        for code, position in reversed(parts):
            texts.append(self.stored(code, position).text if position < end else code.text)
        function, *arguments = reversed(texts)
        return Code(f"{function}(d, {', '.join(arguments)})")

    def literal(self, node: Literal) -> Code:
        """A literal's value is worked out now, if its rule gives a number and does nothing else."""
        rule = self.language.rule(node.target, self.scopes)
        if (
            rule.body.op != "var"
            and rule.length <= _INLINE_RULE_CHARACTERS
            and not (rule.is_causal or self.has_effect(node.target))
        ):
            machine = Machine(fuel=0)
            try:
                value = self.callable(rule)[1](machine, 0, 0, node.value)
            except RUN_ERRORS:
                value = None  # a failure must wait until the run reaches it
            if isinstance(value, (int, float)) and not machine.lines:
                self.cost += rule.surplus
                return constant_code(value)
        return self.apply(node.target, [constant_code(node.value)])

    def read(self, name: str) -> Code:
        # A bound variable cannot change or fail within a statement, since a function assigns only its own.
        return Code(self.variable(name), name in self.bound)

    def operation(self, node: Operate) -> Code:
        entry = self.language.entries[node.target]
        args = [self.atom(argument) for argument in node.args]
        if entry.rule.gathers or (entry.sugar == "gather" and len(args) > 1):
            args = [self.listed(args)]
        elif entry.sugar == "from-zero" and len(args) == 1:
            args = [_ZERO, *args]
        if len(args) != len(entry.rule.parameters):
            return Code("len(d)")  # a TypeError, raised only if the run gets here
        if self.metered and node.target != "EMIT":
            self.write("m.spend()")
        return self.apply(node.target, args)

    def apply(self, target: str, args: list[Code]) -> Code:
        rule, laws = self.language.rule(target, self.scopes), self.language.laws_on(target, self.scopes)
        self.cost += fuel_for(rule, laws)
        calls = self.context(target)
        is_large = self.charged_blocks == 1 or rule.length > min(_INLINE_RULE_CHARACTERS, self.inline_room)
        if laws or (rule.body.op != "var" and is_large):
            return rule_call(self.callable(rule, laws)[0], calls, args)
        self.inline_room -= 0 if rule.body.op == "var" else rule.length
        return self.bodies.expand(rule.body, dict(zip(rule.parameters, args, strict=True), calls=self.stored(calls)))

    def context(self, target: str) -> Code:
        """Tell the machine the turn, and give the code for `calls`."""
        if self.counts_turns:
            self.write(f"m.turn = {self.turn}")
        return Code(f"m.count({target!a})", is_number=True) if target in self.language.counted else _ZERO

    def callable(self, rule: CodeRule, laws: tuple[CodeRule, ...] = ()) -> tuple[str, Callable[..., Any]]:
        """A rule with its laws as a function, and the name by which compiled code can call it."""
        place = rule.target, rule.scope, *(law.writes for law in laws)
        if place not in self.called:
            self.called[place] = f"r{len(self.called)}", rule_function(rule, laws)
        return self.called[place]
