"""`vulcanc run`, with its build and its checks, beside the bare CREATE statements."""

from bench import shapes
from bench.engines import DIALECTS, Database
from bench.measure import Bench, Cost, medians, print_table, timed
from bench.shapes import layers

HEADER = [
    "Engine",
    "Rows a source",
    "Bare statements (s)",
    "First run (s)",
    "Times bare",
    "Second run (s)",
]


def small(bench: Bench) -> None:
    rows = (compare(bench, dialect, 300, 1000, bench.repeat) for dialect in DIALECTS)
    print_table("Running 300 small models", HEADER, rows)


def large(bench: Bench) -> None:
    sizes = {"postgres": 500_000, "duckdb": 1_000_000}
    rows = (
        compare(bench, dialect, 24, size, min(bench.repeat, 3)) for dialect, size in sizes.items()
    )
    print_table("Running 24 large models", HEADER, rows)


def compare(bench: Bench, dialect: str, models: int, rows: int, repeat: int) -> list[str]:
    project, database = bench.folder / dialect, Database(dialect, bench.folder)
    shapes.write(project, layers.files(models, bench.seed), dialect)

    def only_sources() -> None:
        database.reset()
        database.execute(layers.sources(rows) + "\nCHECKPOINT;")

    def bare() -> Cost:
        only_sources()
        return database.execute(layers.bare_statements(models, bench.seed))

    def run(time: str) -> Cost:
        now = f"{layers.AFTER_LAST_DAY} {time}"
        return timed(bench.vulcanc, "run", project, "--url", database.url, "--execution-time", now)

    def first() -> Cost:
        only_sources()
        return run("01:00")

    costs = medians(repeat, {"bare": bare, "first": first, "second": lambda: run("02:00")})
    bare_time, first_time, second_time = (cost.seconds for cost in costs.values())
    figures = (bare_time, first_time, first_time / bare_time, second_time)
    return [database.title, f"{rows:,}", *(f"{figure:.2f}" for figure in figures)]
