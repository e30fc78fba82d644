"""Times vulcanc beside a baseline that is measured in the same run."""

import argparse
import multiprocessing
import os
import platform
import tempfile
from pathlib import Path

from bench import commands, compiling, kinds, refresh, running, scaling
from bench.measure import Bench

SUITES = {
    "compile": compiling.sizes,
    "example": compiling.example,
    "peers": compiling.beside_peers,
    "diff": compiling.diff,
    "shapes": compiling.other_shapes,
    "growth": scaling.growth,
    "run": running.small,
    "large": running.large,
    "refresh": refresh.refresh,
    "commands": commands.every_command,
    "odd": commands.odd_shapes,
    "window": kinds.window,
    "keyed": kinds.keyed,
}


def main() -> None:
    release = Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release"
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; all by default")
    parser.add_argument("--vulcanc", type=Path, default=release / "vulcanc")
    parser.add_argument("--floor", type=Path, default=release / "examples" / "floor")
    parser.add_argument("--repeat", type=int, default=9, help="timings to take the median of")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--models", type=int, nargs="+", default=[1000, 10_000, 100_000])
    options = parser.parse_args()
    for unknown in set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown}")

    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores.\n", flush=True)
    for name in options.suites or SUITES:
        with tempfile.TemporaryDirectory(prefix="vulcanc-bench-") as folder:
            bench = Bench(
                vulcanc=options.vulcanc.resolve(),
                floor=options.floor.resolve(),
                folder=Path(folder),
                repeat=options.repeat,
                seed=options.seed,
                sizes=options.models,
            )
            # In a process of its own, whose peak memory counts toward its children's alone.
            suite = multiprocessing.Process(target=SUITES[name], args=(bench,))
            suite.start()
            suite.join()
            if suite.exitcode != 0:
                raise SystemExit(f"the suite {name} failed")


if __name__ == "__main__":
    main()
