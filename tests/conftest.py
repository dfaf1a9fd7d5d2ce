import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from worldsmith.build import load_world
from worldsmith.store import save_world


@pytest.fixture(scope="session", autouse=True)
def _no_real_service():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            theirs = name.startswith(("INSPECT_", "PRIME_", "XDG_", "OTEL_"))
            if theirs or name.endswith(("_API_KEY", "_AUTH_TOKEN", "_BASE_URL")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def aliencode():
    return load_world("aliencode")


@pytest.fixture(scope="session")
def alienlogic():
    return load_world("alienlogic")


@pytest.fixture(scope="session")
def aliencode_folder(aliencode, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "aliencode"
    save_world(aliencode, folder)
    return folder


@pytest.fixture(scope="session")
def alienlogic_folder(alienlogic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "alienlogic"
    save_world(alienlogic, folder)
    return folder


@pytest.fixture
def cli(tmp_path):
    """Runs the command in its own process, by default in an empty folder. It must never end in a traceback."""

    def run(*args, stdin=None, cwd=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "worldsmith", *map(str, args)],
            input=stdin or "",
            cwd=cwd or tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def plugin(tmp_path_factory, monkeypatch):
    """Registers the example plug-in, here and in child processes, as installing it would. Gives its spec's path."""
    example = Path(__file__).parent.parent / "examples" / "rewriting"
    project = tomllib.loads((example / "pyproject.toml").read_text())["project"]
    info = tmp_path_factory.mktemp("site") / "worldsmith_rewriting-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 0\n")
    [(group, points)] = project["entry-points"].items()
    (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, points.items())]))
    for folder in (info.parent, example):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return example / "world.yaml"
