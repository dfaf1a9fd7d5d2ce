import os

import pytest

from tests.bench import toy
from tests.report import scripted
from worldsmith.bench.runner import bench
from worldsmith.bench.settings import Settings


@pytest.fixture(scope="module", autouse=True)
def _toy_base(tmp_path_factory):
    paths = toy.install(tmp_path_factory.getbasetemp() / "toy-plugin")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(paths[0])
        patch.setenv("PYTHONPATH", os.pathsep.join(paths))
        yield


@pytest.fixture
def run(tmp_path):
    """Makes a run, by default of one trajectory and one repeat in the toy world, and gives its folder."""
    made = []

    def make(explorers="scientist", worlds=None, **settings):
        made.append(tmp_path / f"run-{len(made)}")
        settings = Settings(**{"trajectories": 1, "repeats": 1} | settings)
        bench(worlds or toy.toy_world(), explorers, settings=settings, out=made[-1])
        return made[-1]

    return make


@pytest.fixture
def hostile_run(run):
    world = toy.toy_world(rules=toy.RULES | {"<b>R9</b>": "Z -> 1 </script><script>window.hit = 1</script>"})
    return run(dict.fromkeys(scripted.HOSTILE_NAMES, scripted.Hostile), world)
