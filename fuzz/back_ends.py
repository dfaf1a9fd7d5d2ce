"""Compare the compiled back end with the tests' tree walker, on more random programs and worlds than CI does."""

from __future__ import annotations

import argparse
import warnings
from collections import Counter

from tests.compile.code.randomness import run_both


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--first-seed", type=int, default=10_000)
    options = parser.parse_args()
    warnings.simplefilter("error")
    runs = map(run_both, range(options.first_seed, options.first_seed + options.count))
    endings = Counter(run.error.kind if run.error else "no error" for run in runs)
    print(f"{options.count:,} programs agree:", ", ".join(f"{count:,} {kind}" for kind, count in endings.most_common()))


if __name__ == "__main__":
    main()
