"""Fuzz one reader with atheris. It goes on after a failure, and keeps the first input of each kind."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import atheris

SLOW_SECONDS = 10  # instrumented code runs several times slower than a user's
_PACKAGES = ("worldsmith", "yaml")


def instrument() -> None:
    """Instrument what is loaded. Doing so at import would slow the builds that the seeds come from."""
    for name, module in list(sys.modules.items()):
        if name.split(".")[0] in _PACKAGES:
            owners = [module, *(value for value in vars(module).values() if isinstance(value, type))]
            members = [member for owner in owners for member in vars(owner).values()]
            for function in (getattr(member, "__wrapped__", member) for member in members):
                if isinstance(function, type(instrument)) and function.__module__ == name:
                    atheris.instrument_func(function)


def main() -> None:
    from fuzz.targets import TARGETS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--out", type=Path, help="a folder for the corpus and failures; by default, a temporary one")
    options = parser.parse_args()
    out = (options.out or Path(tempfile.mkdtemp(prefix="fuzz-"))) / options.target
    (out / "corpus").mkdir(parents=True, exist_ok=True)
    target = TARGETS[options.target]()
    for number, seed in enumerate(target.seeds):
        (out / "corpus" / f"seed-{number}").write_text(seed, encoding="utf-8")
        target.check(seed)
    instrument()
    warnings.simplefilter("error")
    failures: set[str] = set()
    runs, deadline = 0, time.monotonic() + options.seconds

    def fail(kind: str, data: bytes, detail: str) -> None:
        if kind not in failures:
            failures.add(kind)
            (out / kind).write_bytes(data)
            print(f"FAILED, with the input in {out / kind}\n{detail}", flush=True)

    def one_input(data: bytes) -> None:
        nonlocal runs
        runs, start = runs + 1, time.process_time()
        try:
            target.check(data.decode("utf-8", "surrogateescape"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fail(f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}", data, traceback.format_exc(-8))
        if time.process_time() - start > SLOW_SECONDS:
            fail("slow", data, f"it took over {SLOW_SECONDS} s")
        if time.monotonic() > deadline:
            print(f"{options.target}: {runs:,} executions, {len(failures)} kinds of failure", flush=True)
            os._exit(int(bool(failures)))  # libFuzzer's own ending would always give status 0

    flags = ["-max_len=4096", "-rss_limit_mb=1024", "-timeout=120", "-verbosity=0", f"-artifact_prefix={out}/"]
    atheris.Setup([sys.argv[0], *flags, str(out / "corpus")], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
