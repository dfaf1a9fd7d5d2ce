import sys

import lark
import pytest

from worldsmith.dsl.tables import load_parser


@pytest.fixture
def grammar(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (tmp_path / "g.lark").write_text('!start: "a"')
    return tmp_path / "g.lark"


def test_tables_are_built_once(grammar, monkeypatch):
    built = load_parser(grammar).parse("a")
    monkeypatch.setattr(lark.Lark, "__init__", None)
    assert load_parser(grammar).parse("a") == built


def test_a_changed_grammar_gets_new_tables(grammar):
    load_parser(grammar)
    grammar.write_text('!start: "b"')
    assert load_parser(grammar).parse("b").children == ["b"]


def test_damaged_tables_are_built_again(grammar):
    load_parser(grammar)
    (kept,) = grammar.parent.glob("__pycache__/*")
    kept.write_bytes(kept.read_bytes()[:99])
    assert load_parser(grammar).parse("a").children == ["a"]
    assert kept.stat().st_size > 99


def test_a_folder_that_cannot_be_written_does_no_harm(grammar):
    (grammar.parent / "__pycache__").touch()
    assert load_parser(grammar).parse("a").children == ["a"]
