import os

import pytest

from tests.bench import toy
from tests.bench.servers import ModelServer
from worldsmith.bench.settings import Model
from worldsmith.store import save_world


@pytest.fixture(autouse=True)
def _toy_base(tmp_path_factory, monkeypatch):
    paths = toy.install(tmp_path_factory.getbasetemp() / "toy-plugin")
    monkeypatch.syspath_prepend(paths[0])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))


@pytest.fixture
def world():
    return toy.toy_world()


@pytest.fixture
def built(world, tmp_path):
    """The toy world's folder."""
    save_world(world, tmp_path / "toy")
    return tmp_path / "toy"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def server(monkeypatch):
    """A server with the toy brain, which every provider's name reaches. It must refuse nothing."""
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.refusals == []


@pytest.fixture
def local(server):
    return Model("local", base_url=server.url)
