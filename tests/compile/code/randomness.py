"""Random programs in random worlds. They are mostly well typed, so that a run gets far before it fails."""

from random import Random

from tests.compile.code.walker import walk_program
from worldsmith.compile.code.interpreter import run_program
from worldsmith.compile.code.parser import parse_program
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import base_entries, parse_rule
from worldsmith.errors import SpecError

# A capital stands for a value: an Integer, a Boolean, a List, a String, a Function, Nothing or Anything.
HUGE = [str(number) for number in (2**30 - 1, 2**30, 2**63, 2**200, 2**1023, 2**1024 - 1)]
CONSTANTS = {
    "I": [
        *map(str, [*range(-2, 6), 1, 1, 2, 2, 3, 7, 70] * 8),
        *HUGE,
        *(f"-{n}" for n in HUGE),
        "2.5",
        "-0.0",
        "1e308",
    ],
    "S": ['"ab"', '""', '"it\'s"', '"xyz"', '"é"'],
}
SIGNATURES = {
    "I": "SHATTER(I,I) SHATTER(I,I) WEAVE(I,I) WEAVE(I,I) PARE(I,I) FRACTURE(I,I) COIL(I,I) RESIDUE(I,I) HALVE(I,I) "
    "PLUCK(L,I) EXPEL(L) GAUGE(L) GAUGE(S) NADIR(L) APEX(L) NADIR(I,I) APEX(I,I,I) f(I) g(I,L) f(I)",
    "B": "AKIN(A,A) APART(L,L) OVER(I,I) UNDER(I,I) UNDER(S,S) ATOP(L,L) BENEATH(I,I) BOND(B,B) RIFT(B,A) NEGATE(A) "
    "SOME_OF(L) EVERY_OF(L)",
    "L": "STRAND(I,I,I) STRAND(I,I,I,I,I) STRAND() STRAND(A,A) KNOT(I,I,I) CARVE(L,I,I) ORDER(L) GATHER(L) EXTENT(I) "
    "EXTENT(I,I) INDEX(L) PAIR(L,L) STRAIN(F,L)",
    "S": "FUSE(A,A) FUSE(S,I) CARVE(S,I,I)",
    "N": "EMIT(A) EMIT(A,A) EMIT(I,L) EMIT() ANNEX(L,I) ANNEX(L,A) IMPRINT(L,I,I)",
}
CORE = {
    "I": "(I+I) (I-I) (I*I) (I+1) (I-1) (1-I) (0-I) (I*-1) (I//I) (I/I) (I%I) (I^I) (I**2) (I**I) (-I) abs(I) len(L) "
    "len(S) min(L) max(I,I) min(I,I,I) L[I] pop(L) pop(L,I) calls",
    "B": "(I<I) (I>=I) (A==A) (L!=L) (S<=S) (I<I<=I) (B~and~A) (A~or~B) (not~A) any(L) all(L) (calls%2==0)",
    "L": "[I,I,I] [] (I,I) L[I:] L[I:I] L[::I] reverse(L) sorted(L) list(L) tuple(L) concat(L,L) range(I,I) "
    "range(I,I,I) enumerate(L) enumerate(L,I) zip(L,S) filter(F,L)",
    "S": "join(L) type(A) reverse(S) concat(S,S) S[I:]",
    "N": "emit(L) append(L,I) insert(L,0,I) insert(L,I,I) setitem(L,I,I) none",
}
CONTROLS = {"SET": "L", "UPON": "B", "WHILE": "B", "SWEEP": "L", "DELIVER": "I"}
LITERALS = {"literal int": "I", "literal float": "I", "literal str": "S", "literal bool": "B"}
VARIABLES = {"I": "ijk", "B": "b", "L": ["xs", "ys"], "S": "s", "F": "ffg"}
PRELUDE = """\
SET i AS 3
SET j AS 1
SET k AS 2
SET b AS YES
SET s AS "ab"
SET xs AS STRAND(4, 1, 3, 2, 5, 0)
SET ys AS STRAND(2, 7, 1, 1)
CRAFT f(i): DELIVER i
CRAFT g(i, xs): DELIVER GAUGE(xs)"""


def loosened(random, kind):
    return random.choice("IIBLLS") if kind == "A" else random.choice("IBLSFN") if random.random() < 0.01 else kind


def expression(random, kind, depth):
    kind = loosened(random, kind)
    if kind == "F" or (kind != "N" and (depth <= 0 or random.random() < 0.4)):
        constants = CONSTANTS.get(kind, ["YES", "NO"] if kind == "B" else [])
        return random.choice(constants if constants and random.random() < 0.5 else VARIABLES[kind])
    name, _, kinds = random.choice(SIGNATURES[kind].split()).partition("(")
    kinds = [kind for kind in kinds if kind.isupper()] + ["I"] * (random.random() < 0.002)
    return f"{name}({', '.join(expression(random, kind, depth - 1) for kind in kinds)})"


def statements(random, depth, heads=()):
    def value(kind):
        return expression(random, kind, random.randrange(4))

    def headed(head, inside=None):
        return [f"{head}:", *(f"  {line}" for line in statements(random, depth - 1, (*heads, inside or "UPON")))]

    in_loop = [head for head in heads if head != "UPON"][-1:] == ["loop"]
    for _ in range(random.randint(1, 4) + 3 * (not heads)):
        kind = random.choice("IIIBLS")
        match random.randrange(14 if depth else 8):
            case 0 | 1:
                # A name that a function assigns is its own, so most assignments there are to parameters.
                is_own = "CRAFT" in heads and random.random() < 0.9
                yield f"SET i AS {value('I')}" if is_own else f"SET {random.choice(VARIABLES[kind])} AS {value(kind)}"
            case 2:
                yield (
                    f"SET i, k AS {value('I')}, {value('I')}" if random.random() < 0.9 else f"SET i, j AS {value('L')}"
                )
            case 3 if in_loop:
                yield f"UPON {value('B')}: {random.choice(['CEASE', 'BYPASS', 'IDLE'])}"
            case 4 if "CRAFT" in heads:
                yield f"UPON {value('B')}: DELIVER {value('I') if random.random() < 0.95 else ''}"
            case 8 | 9:
                yield from headed(f"UPON {value('B')}")
                for _ in range(random.choice((0, 0, 1, 3))):
                    yield from headed(f"LEST {value('B')}")
                yield from headed("DEFAULT") if random.random() < 0.5 else ()
            case 10:
                yield from headed(f"SWEEP i IN {value('L')}" if kind != "S" else "SWEEP i, j IN INDEX(xs)", "loop")
            case 11:
                yield from headed("WHILE UNDER(i, 5)" if kind != "B" else f"WHILE {value('B')}", "loop")
                yield "  SET i AS SHATTER(i, 1)"
            case 12 | 13:
                yield from headed(f"CRAFT {random.choice(['f(i)', 'g(i, xs)'])}", "CRAFT")
                yield f"  DELIVER {value('I')}"
                yield f"EMIT({random.choice(['f(j)', 'g(j, ys)'])})"
            case _:
                yield value("N")


def body(random, kind, parameters, depth):
    kind = loosened(random, kind)
    fitting = [name for name, own in parameters.items() if own in (kind, "A")]
    if kind == "F" or (kind != "N" and (depth <= 0 or random.random() < 0.3)):
        if fitting and random.random() < 0.75:
            return random.choice(fitting)
        return random.choice(CONSTANTS.get(kind) or {"B": ["true", "false"], "L": ["[3, 1, 2]"], "F": ["none"]}[kind])
    template = "(X~if~B~else~X)".replace("X", kind) if random.random() < 0.2 else random.choice(CORE[kind].split())
    filled = (body(random, part, parameters, depth - 1) if part.isupper() else part for part in template)
    return "".join(filled).replace("~", " ")


def signatures():
    for kind, calls in SIGNATURES.items():
        for name, _, kinds in (call.partition("(") for call in calls.split()):
            rule = base_entries()[name].rule if name.isupper() else None
            kinds = "L" if rule and rule.gathers else [kind for kind in kinds if kind.isupper()]
            if rule and len(kinds) == len(rule.parameters):
                yield rule, kinds, kind
    yield from ((base_entries()[target].rule, kind, kind) for target, kind in (CONTROLS | LITERALS).items())


def rules(random):
    for manual, kinds, result in random.sample(list(signatures()), random.choice((0, 2, 5, 10))):
        parameters = dict(zip(manual.parameters, kinds, strict=True))
        scope = random.choice(["", "", "", " inside CRAFT", " inside SWEEP"])
        try:
            yield parse_rule(f"{manual.head()} -> {body(random, result, parameters, random.randint(1, 4))}{scope}")
        except SpecError:
            continue  # too long, or an acting function in a chained comparison


def run_both(seed):
    """Run one random case on both back ends, require that they agree, and give the compiled run."""
    random = Random(seed)
    language = Language.of(rules(random))
    source = "\n".join([PRELUDE, *statements(random, 3)])
    fuel, values = random.choice((400, 3_000, 3_000, 20_000)), random.choice((None, None, None, 5))
    run = run_program(parse_program(source), language, fuel=fuel, values=values)
    context = "\n".join([f"seed {seed}", *(rule.text() for rule in language.changes), source])
    require_agreement(run, walk_program(parse_program(source), language, fuel, values), context)
    return run


def require_agreement(run, walked, context=""):
    output, error, fuel_used = walked
    compiled_error = run.error and f"{run.error.kind}: {run.error.message}"[: len(error or "") or None]
    compiled = ("\n".join(run.lines)[:20_000], compiled_error, run.fuel_used)
    assert compiled == walked, f"{context}\ncompiled: {compiled}\nwalked:   {(output, error, fuel_used)}"
