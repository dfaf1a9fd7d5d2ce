import os
import shutil

import pytest

from tests.adapters.script import Script, bench_score
from tests.bench.servers import ModelServer

# verifiers cannot be installed beside pydantic-ai, so .ci/verifiers names this file, in an environment of its own.
collect_ignore = ["test_verifiers.py"]


@pytest.fixture(autouse=True)
def _no_real_service_and_no_real_home(tmp_path, monkeypatch):
    for name in list(os.environ):
        theirs = name.startswith(("INSPECT_", "PRIME_", "XDG_", "OTEL_"))
        if theirs or name.endswith(("_API_KEY", "_AUTH_TOKEN", "_BASE_URL")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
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
