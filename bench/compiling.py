"""`check` and `build` beside a floor that only reads the files and parses the queries."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import peers, shapes
from bench.engines import Database
from bench.measure import Bench, Cost, medians, print_table, timed

MAIN_SHAPE = "layers"
USUAL_SIZE = 10_000
PEERS_SIZE = 1000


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
    costs = medians(bench.repeat if models <= USUAL_SIZE else min(bench.repeat, 3), contenders)
    for name, cost in costs.items():
        yield [f"{models:,}", name, *figures(cost), f"{cost.seconds / costs['floor'].seconds:.1f}"]


def example(bench: Bench) -> None:
    """Its one Python macro makes it start Python, so it is also timed without that call."""
    source = Path(__file__).parent.parent / "fixtures/shop"
    whole, plain = (shutil.copytree(source, bench.folder / name) for name in ("whole", "plain"))
    for model in plain.glob("models/**/*.sql"):
        model.write_text(model.read_text().replace("@percent(", "COALESCE("))
    projects = {"as it is": whole, "without its Python macro": plain}
    builds = {name: commands(bench, project)["`build`"] for name, project in projects.items()}
    rows = (
        [name, f"{it.seconds * 1000:.0f}"] for name, it in medians(bench.repeat, builds).items()
    )
    print_table("Building the example project", ["Project", "Milliseconds"], rows)


def beside_peers(bench: Bench) -> None:
    """Each is timed once, without its cache."""
    project, database = bench.folder / "project", Database("duckdb", bench.folder)
    shapes.generate(project, MAIN_SHAPE, PEERS_SIZE, bench.seed, database.dialect)
    own = timed(bench.vulcanc, "build", project)
    costs = {"`vulcanc build`": own}
    for peer in peers.installed():
        peer.write(project, PEERS_SIZE, bench.seed, database)
        costs[f"`{peer.program} {peer.compile[0]}`"] = peer.timed(project, peer.compile)
    rows = ([name, *figures(it), f"{it.seconds / own.seconds:.0f}"] for name, it in costs.items())
    header = ["Command", "Seconds", "CPU seconds", "Peak MB", "Times vulcanc"]
    print_table(f"Compiling {PEERS_SIZE:,} models", header, rows)


def diff(bench: Bench) -> None:
    """The edit filters the rows of a first-layer model, and so reaches all its descendants."""
    project, old, models = bench.folder / "project", bench.folder / "old", USUAL_SIZE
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
    project, models = bench.folder / shape, USUAL_SIZE
    shapes.generate(project, shape, models, bench.seed)
    for name, cost in medians(min(bench.repeat, 3), commands(bench, project)).items():
        yield [shape, f"{models:,}", name, *figures(cost)]
