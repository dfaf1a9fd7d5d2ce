import shutil

import pytest

from tests.adapters.script import Script, bench_score
from tests.bench.servers import ModelServer

# verifiers cannot be installed beside pydantic-ai, so .ci/verifiers names this file, in an environment of its own.
collect_ignore = ["test_verifiers.py"]


@pytest.fixture(autouse=True)
def _no_real_home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def script(aliencode):
    return Script(aliencode)


@pytest.fixture(scope="session")
def expected(script, tmp_path_factory):
    """What `bench` gives the script."""
    return bench_score(script, tmp_path_factory.mktemp("expected"))


@pytest.fixture
def server(script):
    with ModelServer(script.brain) as server:
        yield server
    assert server.refusals == []


@pytest.fixture
def workplace(tmp_path, aliencode_folder):
    """A folder in which `worldsmith build aliencode` has been run."""
    shutil.copytree(aliencode_folder, tmp_path / "work" / "built" / "aliencode")
    return tmp_path / "work"
