import os
import subprocess
import sys

import pytest

from worldsmith.build import load_world
from worldsmith.store import save_world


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
