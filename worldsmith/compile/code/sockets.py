"""A program compiled once for a language and all its variants, with a socket wherever it uses a changed target.

Finding what a program depends on runs it in a dozen variants, each time for much less than it takes to compile.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from worldsmith.compile.code.bodies import Code, constant_code, rule_function
from worldsmith.compile.code.compiler import Compiled, Compiler, fuel_for, rule_call
from worldsmith.compile.code.program import Block, Literal
from worldsmith.dsl.code.language import Language

SHORT_RUN = 10_000
"""The fuel past which a run is worth compiling for, since sockets are slower than rules expanded in place."""

Socket = tuple[str, tuple[str, ...]]
"""A target, and the scopes around its use."""


class Socketed:
    def __init__(self, program: Block, language: Language, entry: str | None = None) -> None:
        self.program, self.entry = program, entry
        compiler = _SocketCompiler(language)
        self._code = compiler.code(program, entry)
        self._namespace = compiler.namespace()
        self._variables, self._sockets, self._blocks = tuple(compiler.variables), compiler.sockets, compiler.blocks

    @property
    def targets(self) -> set[str]:
        """The changed targets that it uses."""
        return {target for target, _ in self._sockets}

    def under(self, variant: Language) -> Compiled:
        """It runs as if compiled for `variant`, to the last unit of fuel.

        A variant has dropped or simplified some rules: it changes no other target, and reads no more context.
        """
        namespace, prices = self._namespace.copy(), {}
        for socket, name in self._sockets.items():
            namespace[name], prices[name] = _plug(variant, socket)
        for number, (cost, uses) in enumerate(self._blocks):
            namespace[f"c{number}"] = float(cost + sum(map(prices.__getitem__, uses)))
        exec(self._code, namespace)
        return Compiled(namespace["start"], self._variables)


@lru_cache(maxsize=4096)
def _plug(language: Language, socket: Socket) -> tuple[Callable[..., Any], int]:
    """The function for a socket, and the fuel for each use of it."""
    rule, laws = language.rule(*socket), language.laws_on(*socket)
    return rule_function(rule, laws), fuel_for(rule, laws)


class _SocketCompiler(Compiler):
    def __init__(self, language: Language) -> None:
        super().__init__(language, metered=False)
        self.changed = {rule.target for rule in language.changes}
        self.sockets: dict[Socket, str] = {}
        self.uses: list[str] = []
        self.blocks: list[tuple[int, list[str]]] = []
        """For each charged block, its cost but for the sockets, and each use of one."""

    def charged(self, write_body: Callable[[], object], binding: Iterable[str]) -> None:
        outer, self.uses = self.uses, []
        super().charged(write_body, binding)
        self.uses = outer

    def price(self) -> str:
        self.blocks.append((self.cost, self.uses))
        return f"c{len(self.blocks) - 1}"

    def is_plain(self, control: str) -> bool:
        return control not in self.changed

    def literal(self, node: Literal) -> Code:
        return self.apply(node.target, [constant_code(node.value)])

    def apply(self, target: str, args: list[Code]) -> Code:
        if target not in self.changed:
            return super().apply(target, args)
        name = self.sockets.setdefault((target, self.scopes), f"s{len(self.sockets)}")
        self.uses.append(name)
        return rule_call(name, self.context(target), args)
