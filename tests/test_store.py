import json
import shutil
from dataclasses import replace

import pytest

from worldsmith.errors import CheckFailed, InputError
from worldsmith.store import open_world, save_world, seal, world_files

FILES = ["world.json", "manual.md", "tasks.jsonl", "practice.jsonl", "probes.jsonl"]


@pytest.fixture
def folder(aliencode_folder, tmp_path):
    return shutil.copytree(aliencode_folder, tmp_path / "built")


def test_a_saved_world_opens_whole(aliencode, folder):
    assert world_files(open_world(folder)) == world_files(aliencode)


@pytest.mark.parametrize("name", FILES)
def test_a_change_to_any_file_is_refused(name, folder):
    (folder / name).write_text((folder / name).read_text(encoding="utf-8").replace("EMIT", "EMlT", 1), encoding="utf-8")
    with pytest.raises(CheckFailed, match="fingerprint"):
        open_world(folder)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_or_missing_is_refused(name, folder):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(CheckFailed, match="build it again"):
        open_world(folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match=name):
        open_world(folder)


def test_a_checkout_that_rewrites_line_ends_changes_nothing(aliencode, folder):
    for name in FILES:
        (folder / name).write_bytes((folder / name).read_bytes().replace(b"\n", b"\r\n"))
    assert open_world(folder).fingerprint == aliencode.fingerprint


def test_a_newer_format_asks_for_an_upgrade(folder):
    header = json.loads((folder / "world.json").read_bytes())
    (folder / "world.json").write_text(json.dumps(header | {"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*upgrade worldsmith"):
        open_world(folder)


def test_verify_runs_the_solutions_and_does_not_trust_the_fingerprint(aliencode, cli, tmp_path):
    first, second, *rest = aliencode.materials.tasks
    materials = replace(aliencode.materials, tasks=(replace(first, reference=second.reference), second, *rest))
    save_world(seal(aliencode.base, aliencode.semantics, materials, aliencode.manual), tmp_path / "forged")
    done = cli("verify", "forged")
    assert done.returncode == 1
    assert first.id in done.stdout


def test_somebody_elses_manual_is_not_overwritten(aliencode, tmp_path):
    (tmp_path / "manual.md").write_text("mine")
    with pytest.raises(InputError, match="choose another folder"):
        save_world(aliencode, tmp_path)
    assert (tmp_path / "manual.md").read_text() == "mine"


def test_a_world_whose_plug_in_is_missing_says_so(aliencode, tmp_path):
    semantics = replace(aliencode.semantics, spec=replace(aliencode.semantics.spec, base="absent"))
    save_world(replace(aliencode, semantics=semantics), tmp_path)
    with pytest.raises(InputError, match="has the base absent; install the plug-in"):
        open_world(tmp_path)
