"""`generate` in one process, in a pool of two, and on a cluster that loses a worker midway."""

import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from distributed import LocalCluster

from benchmarks.measure import WORLDSMITH, Figure, conclude, run

WORLDS = 12


def generate(out: Path, *options: str) -> tuple[float, dict[Path, bytes]]:
    usage = run(
        WORLDSMITH, "generate", "code", "--seed", "1", "--count", str(WORLDS), "--built", "--out", out, *options
    )
    return usage.seconds, {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def figures(folder: Path) -> Iterator[Figure]:
    # In turn, so that a slow spell of the machine falls on both.
    runs = [generate(folder / f"run-{turn}", "--jobs", jobs) for turn, jobs in enumerate("121212")]
    alone, pooled = (median(seconds for seconds, _ in runs[first::2]) for first in (0, 1))
    files, pool_files = runs[0][1], runs[1][1]
    yield Figure(f"{WORLDS} standard code worlds, --jobs 1, median of 3", alone, "s")
    yield Figure(f"{WORLDS} standard code worlds, --jobs 2, median of 3", pooled, "s")
    yield Figure("speed-up", alone / pooled, "times", at_least=1.6)

    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=loopback
    )
    with cluster, ThreadPoolExecutor() as threads:
        work = threads.submit(generate, folder / "cluster", "--scheduler", cluster.scheduler_address)
        while not work.done() and len(list(folder.glob("cluster/*.yaml"))) < 2:
            time.sleep(0.1)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        _, cluster_files = work.result()
    for name, other in (("the pool", pool_files), ("a cluster with a killed worker", cluster_files)):
        differing = sum(files.get(path) != other.get(path) for path in files | other)
        yield Figure(f"files that differ from {name}, of {len(files)}", differing, at_most=0)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        conclude(figures(Path(scratch)))
