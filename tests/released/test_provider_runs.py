"""A journal keeps each reply in pydantic-ai's own form, which an upgrade of that library must still read and send back.

In each release's `providers` run, a model of every format probed once, and its service then failed in round 2.
"""

import re
import shutil
from pathlib import Path

import pytest

import worldsmith
from tests.bench.servers import PROVIDERS, ModelServer, Reply

RUNS = sorted(Path(__file__).parent.glob("v*/providers"))


def as_if_recorded_at(port, journal):
    """pydantic-ai sends an item's id only to the address that issued it, and each test server has a new port."""
    journal.write_bytes(re.sub(rb"(?<=127\.0\.0\.1:)\d+", b"%d" % port, journal.read_bytes()))
    return journal.read_bytes()


@pytest.mark.parametrize("stored", RUNS, ids=lambda folder: folder.parent.name)
def test_a_stopped_run_resumes_with_its_signed_turns(stored, tmp_path, monkeypatch):
    run = shutil.copytree(stored, tmp_path / "run")
    with ModelServer(lambda seen: Reply("My own prose.")) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        paid_for = {path: as_if_recorded_at(server.server_port, path) for path in (run / "journal").iterdir()}
        world = stored.parent / "run" / "worlds" / "code"
        done = worldsmith.bench(world, list(PROVIDERS), trajectories=1, repeats=1, tasks=1, rounds=2, out=run)
    assert (done.complete, server.refusals) == (True, [])
    assert all(path.read_bytes().startswith(before) for path, before in paid_for.items())
    # Left to ask each model: round 2 with two nudges to probe, then the task and the rule report with one nudge each.
    assert len(server.requests) == 7 * len(PROVIDERS)
    assert all("Round 2" in seen.text and "EMIT(77)" in str(seen.body) for seen in server.requests)
    assert sum(seen.signatures > 0 for seen in server.requests) == 7 * (len(PROVIDERS) - 1)  # Chat has no signatures.
