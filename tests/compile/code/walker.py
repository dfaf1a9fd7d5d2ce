"""A plain tree walker, written from docs/aliencode.md. The compiled back end must match its output and its fuel.

It shares the parsers with the product, and nothing that runs: not the printer, the core functions or the limits.
"""

import math
import operator
import sys
from collections import Counter

from worldsmith.compile.code.program import Call, Craft, Deliver, Jump, Literal, Name, Operate, Set, Sweep, Upon, While

SEQUENCES = (list, tuple, str)
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "^": "xor", "**": "pow"}
ARITHMETIC |= {"neg": "neg", "abs": "abs"}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


class Failure(Exception):
    """The start of the error's line, after `[AlienError] `."""


class Leave(Exception):
    """A jump, with its keyword and any value."""


class Function:
    def __init__(self, node, frames, scopes):
        self.node, self.frames, self.scopes = node, frames, scopes

    def __repr__(self):
        return f"<CRAFT {self.node.name}>"


class Frame:
    def __init__(self, block, parameters=()):
        self.own, self.values = {*parameters, *assigned(block)}, {}


def inner_blocks(node):
    if isinstance(node, Upon):
        return [*(body for _, body in node.branches), node.default]
    return [node.body] if isinstance(node, Sweep | While | Craft) else []


def operands(node):
    match node:
        case Operate(_, parts) | Call(_, parts) | Set(_, parts):
            return parts
        case Upon(branches):
            return [test for test, _ in branches]
        case Sweep(_, part) | While(part) | Deliver(part) if part is not None:
            return [part]
    return []


def assigned(block):
    for node in block:
        if isinstance(node, Craft):
            yield node.name
            continue
        yield from getattr(node, "names", ())
        for body in inner_blocks(node):
            yield from assigned(body)


def parts(nodes):
    return sum(
        1 + len(getattr(node, "names", ())) + parts(operands(node)) + sum(map(parts, inner_blocks(node)))
        for node in nodes
    )


def term_size(term):
    return 1 + sum(map(term_size, term.args))


def require(condition, kind="TypeError"):
    if not condition:
        raise Failure(kind)


def bounded(number):
    if isinstance(number, int):
        require(abs(number) < 2**1024, "LimitError: an integer needs")
    else:
        require(isinstance(number, float) and math.isfinite(number), "ValueError")
    return number


class Walker:
    def __init__(self, language, fuel, values):
        self.language, self.fuel, self.values = language, fuel, values
        self.output, self.uses, self.depth = "", Counter(), 0

    def pay(self, amount):
        self.fuel -= amount
        require(self.fuel >= 0, "LimitError: the program did too much work")

    # The price of entering a block.

    def rule_price(self, target, scopes):
        rule = self.language.rule(target, scopes)
        return max(0, term_size(rule.body) - 1 - len(rule.parameters))

    def expression_price(self, node, scopes):
        price = 1 + sum(self.expression_price(part, scopes) for part in operands(node))
        applies = isinstance(node, Literal) or (isinstance(node, Operate) and self.shaped(node.target, node.args))
        return price + (self.rule_price(node.target, scopes) if applies else 0)

    def block_price(self, block, scopes):
        return sum(1 + self.statement_price(node, scopes) for node in block)

    def statement_price(self, node, scopes):
        if isinstance(node, While | Jump):
            return 0
        if isinstance(node, Craft):
            return 1 + parts(node.body) // 8
        if not isinstance(node, Set | Upon | Sweep | Deliver):
            return self.expression_price(node, scopes)
        price = sum(self.expression_price(part, scopes) for part in operands(node))
        if isinstance(node, Set):
            return price + len(node.names) + (self.rule_price("SET", scopes) if len(node.names) > 1 else 0)
        price += len(operands(node)) * self.rule_price(type(node).__name__.upper(), scopes)
        return price + sum(self.block_price(body, scopes) for body in inner_blocks(node) if isinstance(node, Upon))

    # Statements and expressions.

    def block(self, block, frames, scopes):
        for node in block:
            self.statement(node, frames, scopes)

    def statement(self, node, frames, scopes):
        def control(target, part):
            return self.apply(target, [self.value(part, frames, scopes)], scopes)

        match node:
            case Set(names, sources):
                values = [self.value(source, frames, scopes) for source in sources]
                whole = values[0] if len(values) == 1 else values
                self.bind(names, self.apply("SET", [whole], scopes) if len(names) > 1 else whole, frames)
            case Upon(branches, default):
                self.block(next((body for test, body in branches if control("UPON", test)), default), frames, scopes)
            case Sweep(names, items, body):
                inside = (*scopes, "SWEEP")
                price = 1 + len(names) + self.block_price(body, inside)
                for item in list(self.passed_over(control("SWEEP", items))):
                    self.bind(names, item, frames)
                    self.pay(price)
                    if self.ceases(body, frames, inside):
                        break
            case While(test, body):
                price = 1 + self.expression_price(test, scopes) + self.rule_price("WHILE", scopes)
                price += self.block_price(body, scopes)
                while True:
                    self.pay(price)
                    if not control("WHILE", test) or self.ceases(body, frames, scopes):
                        break
            case Craft(name):
                frames[-1].values[name] = Function(node, frames, (*scopes, "CRAFT"))
            case Deliver(result):
                raise Leave("DELIVER", None if result is None else control("DELIVER", result))
            case Jump(word):
                if word != "IDLE":
                    raise Leave(word, None)
            case _:
                self.value(node, frames, scopes)

    def ceases(self, body, frames, scopes):
        try:
            self.block(body, frames, scopes)
        except Leave as leave:
            if leave.args[0] == "DELIVER":
                raise
            return leave.args[0] == "CEASE"
        return False

    def bind(self, names, value, frames):
        if len(names) > 1:
            require(isinstance(value, SEQUENCES))
            require(len(value) == len(names), "ValueError")
        frames[-1].values.update(zip(names, value if len(names) > 1 else [value], strict=True))

    def value(self, node, frames, scopes):
        if isinstance(node, Literal):
            return self.apply(node.target, [node.value], scopes)
        if isinstance(node, Name | Call):
            values = next((frame.values for frame in reversed(frames) if node.name in frame.own), {})
            require(node.name in values, f"NameError: {node.name} is not defined")
            if isinstance(node, Name):
                return values[node.name]
            return self.call(values[node.name], [self.value(part, frames, scopes) for part in node.args])
        arguments = self.shaped(node.target, [self.value(part, frames, scopes) for part in node.args])
        require(arguments)
        return self.apply(node.target, arguments, scopes)

    def shaped(self, target, arguments):
        """One argument for each of an operation's parameters, or None."""
        rule = self.language.manual.rule(target)
        if rule.gathers or (target in ("NADIR", "APEX") and len(arguments) > 1):
            return [list(arguments)]
        if target == "EXTENT" and len(arguments) == 1:
            return [0, *arguments]
        return arguments if len(arguments) == len(rule.parameters) else None

    def call(self, function, arguments):
        require(isinstance(function, Function) and len(arguments) == len(function.node.parameters))
        node = function.node
        self.pay(1 + len(arguments) + parts(node.body) // 8 + self.block_price(node.body, function.scopes))
        require(self.depth < 200, "LimitError: calls are nested")
        frame = Frame(node.body, node.parameters)
        frame.values.update(zip(node.parameters, arguments, strict=True))
        self.depth += 1
        try:
            self.block(node.body, (*function.frames, frame), function.scopes)
        except Leave as leave:
            return leave.args[1]
        finally:
            self.depth -= 1
        return None

    # Rules and the core.

    def apply(self, target, arguments, scopes):
        rule = self.language.rule(target, scopes)
        self.uses[target] += 1
        return self.term(rule.body, dict(zip(rule.parameters, arguments, strict=True), calls=self.uses[target] - 1))

    def term(self, term, known):
        if term.op == "var":
            return known[term.value]
        if term.op in ("int", "float", "str", "bool", "none"):
            return term.value
        if term.op == "if":
            return self.term(term.args[1 if self.term(term.args[0], known) else 2], known)
        if term.op in ("and", "or"):
            first = bool(self.term(term.args[0], known))
            return first if first == (term.op == "or") else bool(self.term(term.args[1], known))
        arguments = [self.term(part, known) for part in term.args]
        try:
            return self.core(term.op, arguments)
        except (TypeError, ValueError, IndexError, ZeroDivisionError) as error:
            raise Failure(type(error).__name__) from None
        except OverflowError:
            raise Failure("ValueError") from None

    def core(self, op, arguments):
        if op in ARITHMETIC:
            require(all(isinstance(argument, int | float) for argument in arguments))
            if op == "**" and all(isinstance(argument, int) for argument in arguments):
                base, exponent = arguments
                require(abs(base) < 2 or exponent < 1024, "LimitError: an integer needs")
            return bounded(getattr(operator, ARITHMETIC[op])(*arguments))
        if op in COMPARISONS:
            if all(isinstance(argument, SEQUENCES) for argument in arguments):
                self.weight(arguments[0])
                self.weight(arguments[1])
            return getattr(operator, COMPARISONS[op])(*arguments)
        match op, *arguments:
            case "[]", *items:
                return items
            case "()", *items:
                return tuple(items)
            case "not", value:
                return not value
            case "len", items:
                return len(items)
            case "type", value:
                return {Function: "function", type(None): "none"}.get(type(value), type(value).__name__)
            case "index", items, position:
                return items[position]
            case "slice", items, *bounds:
                return self.passed_over(items[slice(*bounds)])
            case "reverse", items:
                return self.passed_over(items)[::-1]
            case "any" | "all" | "list" | "tuple", items:
                return {"any": any, "all": all, "list": list, "tuple": tuple}[op](self.passed_over(items))
            case "min" | "max", *items:
                items = items[0] if len(items) == 1 else items
                self.weight(items)
                return (min if op == "min" else max)(items)
            case "sorted", items:
                self.pay(self.weight(items) * len(items).bit_length())
                return sorted(items)
            case "concat", first, second:
                self.pay(len(first) + len(second))
                return first + second
            case "zip", first, second:
                self.pay(3 * min(len(first), len(second)))
                return list(zip(first, second, strict=False))
            case "range", *bounds:
                numbers = range(*bounds)
                length = (numbers[-1] - numbers[0]) // numbers.step + 1 if numbers else 0
                self.pay(length * (1 + max(bound.bit_length() for bound in bounds[:2]) // 64))
                return list(numbers)
            case "enumerate", items, *rest:
                start = operator.index(rest[0]) if rest else 0
                self.pay(len(items) * (3 + start.bit_length() // 64))
                bounded(start + len(items))
                return list(enumerate(items, start))
            case "filter", test, items:
                require(isinstance(test, Function))
                return [item for item in list(self.passed_over(items)) if self.call(test, [item])]
            case "join", items:
                return "".join([self.text(item) for item in self.passed_over(items)])
            case "emit", items:
                return self.emit(items)
        return self.change(op, *arguments)

    def change(self, op, items, *rest):
        if op == "insert" or (op == "pop" and rest):
            self.pay(len(items) // 64)
        if op == "pop" and rest:
            items[rest[0]]  # a position out of range is found before a tuple is
        require(isinstance(items, list) or op == "setitem")
        if op == "insert":
            return items.insert(max(-(10**9), min(operator.index(rest[0]), 10**9)), rest[1])
        return {"append": list.append, "pop": list.pop, "setitem": operator.setitem}[op](items, *rest)

    def passed_over(self, items):
        require(isinstance(items, SEQUENCES))
        self.pay(len(items))
        return items

    def weight(self, value, depth=0):
        if not isinstance(value, SEQUENCES):
            return 0
        if isinstance(value, str):
            return len(self.passed_over(value))
        require(depth < 50, "LimitError: a value is nested")
        self.pay(len(value) + 2)
        return len(value) + 2 + sum([self.weight(item, depth + 1) for item in value])

    def leaf_price(self, value):
        match value:
            case list() | tuple():
                return sum(map(self.leaf_price, value))
            case int():
                return 16 * (value.bit_length() // 64)
            case float():
                return 8
        return len(value.node.name) if isinstance(value, Function) else 0

    def text(self, value):
        if isinstance(value, list | tuple):
            self.weight(value)
            self.pay(self.leaf_price(value))
        return self.passed_over(str(value))

    def emit(self, items):
        shown = items[: self.values] if isinstance(items, SEQUENCES) else require(False)
        if shown or not items:
            self.output += " ".join([self.text(item) for item in self.passed_over(shown)]) + "\n"
            require(len(self.output) <= 20_001, "LimitError: the output")
        require(len(shown) == len(items), "LimitError: the probe has printed")
        if self.values is not None:
            self.values -= len(items)


def walk_program(program, language, fuel=1_000_000, values=None):
    """The output, the start of any error's text, and the fuel used."""
    walker, error, limit = Walker(language, fuel, values), None, sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    try:
        walker.pay(1 + walker.block_price(program, ()))
        walker.block(program, (Frame(program),), ())
    except Failure as failure:
        error = str(failure)
    finally:
        sys.setrecursionlimit(limit)
    return walker.output[:20_000].removesuffix("\n"), error, fuel - max(0, walker.fuel)
