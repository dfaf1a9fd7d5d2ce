import pytest

import worldsmith
from worldsmith import SpecError
from worldsmith.bases import find_base
from worldsmith.build import build_world, check_spec, load_semantics, read_spec, verify_world
from worldsmith.dsl.spec import schema


@pytest.mark.parametrize(
    ("base", "section", "key"),
    [
        ("code", "tasks", "unprovable"),
        ("logic", "protocol", "probe_values"),
        ("logic", "protocol", "Feedback_Chars"),
    ],
)
def test_a_key_that_the_base_does_not_read_is_refused_where_it_stands(base, section, key, tmp_path):
    (tmp_path / "parent.yaml").write_text(f"worldsmith: 1\n{section}:\n  {key}: 5\n")
    (child := tmp_path / "child.yaml").write_text(
        f"worldsmith: 1\nname: w\nbase: {base}\nextends: parent.yaml\nrules: []"
    )
    spec = read_spec(child)
    for call, given in ((check_spec, spec), (build_world, spec), (load_semantics, child), (worldsmith.load, child)):
        with pytest.raises(SpecError, match=rf"{section}.{key.lower()} means nothing to the {base} base\n.*t.yaml:3:3"):
            call(given)


@pytest.mark.parametrize("base", ["code", "logic"])
def test_a_base_declares_only_keys_of_the_schema(base):
    top = schema()["properties"]
    inner = {f"{section}.{key}" for section in top for key in top[section].get("properties", ())}
    assert set(find_base(base).spec_keys) <= {*top, *inner}


def test_what_was_stored_with_an_unread_key_opens_and_resumes(plugin, tmp_path, monkeypatch):
    (spec := tmp_path / "spec.yaml").write_text(f"worldsmith: 1\nextends: {plugin}\ntasks: {{unprovable: 1}}")
    options = {"out": tmp_path / "run", "preset": "lean", "trajectories": 1, "tasks": 2}
    with monkeypatch.context() as earlier:
        earlier.setitem(build_world.__globals__, "refuse_unread_keys", lambda spec, keys: None)
        worldsmith.build(spec, out=tmp_path / "built")
        worldsmith.bench(spec, **options)
    with pytest.raises(SpecError, match="unprovable means nothing"):
        worldsmith.build(spec)
    assert "failed" not in {check.status for check in verify_world(worldsmith.load(tmp_path / "built").built)}
    assert worldsmith.bench(spec, **options).complete


PLUGIN = """
from rewriting_base import RewritingBase

class Wider(RewritingBase):
    spec_keys = {
        "tasks.count": {},
        "notice": {"type": "string"},
        "operations": {"type": "array", "items": {"type": "string"}},
        "tasks.level": {"type": "integer", "minimum": 1},
        "protocol.probe_calls": {"type": "integer"},
    }

BASE = Wider()
"""


def test_the_keys_that_a_base_declares_reach_its_spec_its_limits_and_its_runs(plugin, tmp_path, monkeypatch):
    (tmp_path / "wider.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    keys = "notice: 010\noperations: [a, b]\ntasks: {count: 2, level: 3}\nprotocol: {probe_calls: 7}"
    (spec := tmp_path / "spec.yaml").write_text(f"worldsmith: 1\nextends: {plugin}\nbase: wider:BASE\n{keys}")
    worldsmith.build(spec, out=tmp_path / "built")
    world = worldsmith.load(tmp_path / "built").built
    assert world.semantics.spec.extra == {"notice": "010", "operations": ["a", "b"]}
    assert world.semantics.spec.tasks.extra == {"level": 3}
    assert world.budget.limits.extra == {"probe_calls": 7}
    for _ in range(2):
        assert worldsmith.bench(tmp_path / "built", out=tmp_path / "run", preset="lean", trajectories=1).complete
    assert '"probe_calls": 7' in (tmp_path / "run" / "run.json").read_text()
    spec.write_text(spec.read_text().replace("level: 3", "level: 0"))
    with pytest.raises(SpecError, match=r"tasks\.level has a value that is not allowed"):
        worldsmith.load(spec)


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("this:s", "is not allowed"),
        ("worldsmith.__main__:BASE", "is not allowed"),
        (".beside:BASE", "is not allowed"),
        ("beside:BASE", "cannot be imported"),
        ("rewriting_base:NONE", "cannot be imported"),
        ("rewriting_base:RewritingBase", "is a class"),
        ("worldsmith.world:SPEC_FORMAT", "has no name"),
    ],
)
def test_a_spec_imports_only_a_base_that_is_already_on_the_path(base, message, plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "beside.py").write_text("open('ran', 'w').close()")
    (spec := tmp_path / "spec.yaml").write_text(f"worldsmith: 1\nname: w\nbase: {base}\nrules: []")
    with pytest.raises(SpecError, match=message):
        worldsmith.load(spec)
    assert not (tmp_path / "ran").exists()
