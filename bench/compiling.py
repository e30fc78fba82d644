"""`check` and `build` beside a floor that only reads the files and parses the queries."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import shapes
from bench.measure import Bench, Cost, medians, print_table, timed

MAIN_SHAPE = "layers"


def commands(bench: Bench, project: Path) -> dict[str, Callable[[], Cost]]:
    def build_anew() -> Cost:
        shutil.rmtree(project / "build", ignore_errors=True)
        return timed(bench.vulcanc, "build", project)

    return {
        "`check`": lambda: timed(bench.vulcanc, "check", project),
        "`build`": build_anew,
        "`build` again": lambda: timed(bench.vulcanc, "build", project),
    }


def figures(cost: Cost) -> list[str]:
    return [f"{cost.seconds:.3f}", f"{cost.cpu_seconds:.3f}", f"{cost.megabytes:.0f}"]


def sizes(bench: Bench) -> None:
    header = ["Models", "Command", "Seconds", "CPU seconds", "Peak MB", "Times the floor"]
    rows = (row for models in bench.sizes for row in beside_the_floor(bench, models))
    print_table("Compiling", header, rows)


def beside_the_floor(bench: Bench, models: int) -> Iterator[list[str]]:
    project = bench.folder / str(models)
    shapes.generate(project, MAIN_SHAPE, models, bench.seed)
    contenders = {"floor": lambda: timed(bench.floor, project), **commands(bench, project)}
    costs = medians(bench.repeat, contenders)
    for name, cost in costs.items():
        yield [f"{models:,}", name, *figures(cost), f"{cost.seconds / costs['floor'].seconds:.1f}"]


def diff(bench: Bench) -> None:
    """The edit filters the rows of a first-layer model, and so reaches all its descendants."""
    project, old, models = bench.folder / "project", bench.folder / "old", max(bench.sizes)
    shapes.generate(project, MAIN_SHAPE, models, bench.seed)
    timed(bench.vulcanc, "build", project, "--out", old)
    (before,) = old.glob("*/manifest.json")
    manifest = json.loads(before.read_text())
    source = project / manifest["models"][manifest["order"][0]]["source"]
    source.write_text(source.read_text().replace("SELECT", "SELECT DISTINCT", 1))
    after = project / "build" / before.relative_to(old)
    contenders = {
        "`build`": commands(bench, project)["`build`"],
        "`diff`": lambda: timed(bench.vulcanc, "diff", before, after),
    }
    costs = medians(bench.repeat, contenders)
    rows = (
        [f"{models:,}", name, *figures(cost), f"{cost.seconds / costs['`build`'].seconds:.2f}"]
        for name, cost in costs.items()
    )
    header = ["Models", "Command", "Seconds", "CPU seconds", "Peak MB", "Times `build`"]
    print_table("Comparing", header, rows)


def other_shapes(bench: Bench) -> None:
    header = ["Shape", "Models", "Command", "Seconds", "CPU seconds", "Peak MB"]
    others = [shape for shape in shapes.names() if shape != MAIN_SHAPE]
    print_table("Other shapes", header, (row for shape in others for row in alone(bench, shape)))


def alone(bench: Bench, shape: str) -> Iterator[list[str]]:
    project, models = bench.folder / shape, max(bench.sizes)
    shapes.generate(project, shape, models, bench.seed)
    for name, cost in medians(bench.repeat, commands(bench, project)).items():
        yield [shape, f"{models:,}", name, *figures(cost)]
