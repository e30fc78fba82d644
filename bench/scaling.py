"""Whether `check` takes time in proportion to a project's depth, and to a model's size."""

from collections.abc import Iterator
from functools import partial

from bench import shapes
from bench.measure import Bench, medians, print_table, timed

SIZES = {"chain": (3000, "models"), "wide": (2000, "columns"), "ctes": (500, "CTEs")}
FACTORS = (1, 4, 16)


def growth(bench: Bench) -> None:
    header = ["Shape", "Size", "CPU seconds", "Peak MB", "CPU microseconds each"]
    print_table("Checking as size grows", header, (row for it in SIZES for row in rows(bench, it)))


def rows(bench: Bench, shape: str) -> Iterator[list[str]]:
    smallest, unit = SIZES[shape]
    for size in (smallest * factor for factor in FACTORS):
        project = bench.folder / f"{shape}_{size}"
        shapes.generate(project, shape, size, bench.seed)
        check = partial(timed, bench.vulcanc, "check", project)
        cost = medians(bench.repeat, {"check": check})["check"]
        figures = [f"{cost.cpu_seconds:.3f}", f"{cost.megabytes:.0f}"]
        yield [shape, f"{size:,} {unit}", *figures, f"{cost.cpu_seconds / size * 1e6:.0f}"]
