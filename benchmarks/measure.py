"""What the benchmarks share: timing a command, and printing figures beside their targets."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

WORLDSMITH = str(Path(sys.executable).with_name("worldsmith"))


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )

    def __str__(self) -> str:
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        target = " and ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        verdict = f"  {'met' if self.met else 'MISSED'}: {target}" if target else ""
        return f"{self.name:<64} {self.value:>10.4g} {self.unit:<6}{verdict}"


def run(*command: str | Path, cwd: str | Path | None = None) -> Usage:
    """Run a command to its end. Memory is the peak resident size of its largest process."""
    # As for a user, Python may keep the bytecode that it compiles.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        kilobytes = usage.ru_maxrss / 1024 if sys.platform == "darwin" else usage.ru_maxrss
        return Usage(seconds, usage.ru_utime + usage.ru_stime, kilobytes / 1024, output.read())


def conclude(figures: Iterable[Figure]) -> None:
    """Print each figure as it comes, and exit with 1 if any missed its target."""
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= not figure.met
    sys.exit(int(missed))
