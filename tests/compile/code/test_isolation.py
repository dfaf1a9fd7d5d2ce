"""An explorer's text never reaches Python's names, files or network."""

import ast
import builtins
import keyword
import subprocess
import sys

import pytest

from worldsmith.compile.code import compiler
from worldsmith.compile.code.bodies import NAMESPACE
from worldsmith.compile.code.interpreter import apply_rule, feedback
from worldsmith.dsl.code.language import Language
from worldsmith.dsl.code.rules import parse_rule
from worldsmith.errors import SpecError

PYTHON_NAMES = sorted({*dir(builtins), *keyword.kwlist, *NAMESPACE, "m", "d", "f", "t1", "v0", "v1", "r0", "start"})
BREAKOUTS = ["'", '"', "\\", "');open('made','w');('", '"""\nopen("made", "w")\n"""', "{m}{0}", "%s", "\0", "\ud800"]


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def test_no_name_of_python_or_of_the_compiled_code_is_defined():
    for name in PYTHON_NAMES:
        for source in (f"EMIT({name})", f"CRAFT outer(): {name}('1')\nouter()"):
            assert feedback(source, Language()).text == f"[AlienError] NameError: {name} is not defined"


def test_taking_such_a_name_disturbs_nothing():
    taken = "\n".join(f"SET {name} AS 0" for name in PYTHON_NAMES)
    source = f"{taken}\nCRAFT import(class):\n  SWEEP x IN class: EMIT(PARE(GAUGE(class), 4000000000))\nimport('a')"
    assert feedback(f"{source}\nWHILE YES: IDLE", Language()).text.split("\n") == [
        "4000000000",
        "[AlienError] LimitError: the program did too much work",
    ]


@pytest.mark.parametrize("source", ["x.__class__", "'a'.join", "EMIT(f'{1}')", "import os", "x[0]", "lambda: 1", "1;2"])
def test_python_syntax_is_refused(source):
    assert feedback(source, Language()).text.startswith("[AlienError] SyntaxError: line 1: ")


@pytest.mark.parametrize("text", BREAKOUTS, ids=ascii)
def test_a_string_stays_a_string(text):
    language = Language.of([parse_rule("ANNEX(s, v) -> append(s, v if v < concat(v, 'z') else 0)")])
    source = f"SET xs AS STRAND()\nSWEEP c IN 'a': ANNEX(xs, {quoted(text)})\nEMIT(PLUCK(xs, 0))"
    assert feedback(source, language).text == text


def test_the_compiled_text_holds_the_explorers_words_only_as_constants(monkeypatch):
    texts = []
    monkeypatch.setattr(compiler, "compile", lambda text, *_, **__: texts.append(text) or text, raising=False)
    feedback("CRAFT evil(evil_too):\n  SWEEP evil_item IN 'evil': EMIT(evil_too, evil_global)\nevil(1)", Language())
    tree = ast.parse(*texts)
    constants = [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node.value == "evil"]
    assert len(constants) == 2  # the function's printed name, and the string
    assert ast.dump(tree).count("evil") == 2


@pytest.mark.parametrize("body", ["open(a)", "a.__class__", "__import__('os')", "eval('1')", "m", "(lambda: 1)()"])
def test_a_reported_rule_cannot_name_anything_of_python(body):
    with pytest.raises(SpecError):
        parse_rule(f"NEGATE(a) -> {body}")


def test_a_rules_parameters_and_strings_are_not_python():
    rule = parse_rule("""PAIR(m, d) -> [m, d, "'+m+'{0}", '{1}' == m]""")
    assert apply_rule(rule, ["x", 2]).value == ["x", 2, "'+m+'{0}", False]


def test_runs_share_nothing():
    language = Language.of([parse_rule("GAUGE(s) -> calls")])
    assert [feedback("SET kept AS GAUGE('')\nEMIT(kept)", language).text for _ in range(2)] == ["0", "0"]
    assert "kept is not defined" in feedback("EMIT(kept)", language).text


def test_a_run_opens_imports_and_connects_to_nothing(tmp_path):
    """Python reports each such act to an audit hook. A hook cannot be removed, so this has a process of its own."""
    sources = [f"EMIT({quoted(text)})" for text in BREAKOUTS] + [f"{name}('made', 'w')" for name in PYTHON_NAMES]
    script = f"""
import sys
from worldsmith.build import load_semantics
world, events = load_semantics("aliencode"), set()
sys.addaudithook(lambda event, _: events.add(event))
for source in {sources!a}:
    world.probe(source)
print(sorted(events))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['compile', 'exec']"
    assert not list(tmp_path.iterdir())
