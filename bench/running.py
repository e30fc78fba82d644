"""`vulcanc run`, with its build and its checks, beside the bare statements and the peers."""

from collections.abc import Callable, Iterator

from bench import peers, shapes
from bench.engines import DIALECTS, Database
from bench.measure import Bench, Cost, medians, print_table, timed
from bench.shapes import layers

HEADER = ["Engine", "Run by", "Seconds", "Times bare"]
LARGE = {"postgres": 500_000, "duckdb": 1_000_000}


def small(bench: Bench) -> None:
    rows = (row for it in DIALECTS for row in compare(bench, it, 300, 1000, bench.repeat))
    print_table("A first run of 300 models, 1,000 rows a source", HEADER, rows)


def large(bench: Bench) -> None:
    repeat = min(bench.repeat, 5)
    rows = (row for it, size in LARGE.items() for row in compare(bench, it, 24, size, repeat))
    print_table("A first run of 24 models, 500,000 or a million rows a source", HEADER, rows)


def compare(bench: Bench, dialect: str, models: int, rows: int, repeat: int) -> Iterator[list[str]]:
    project, database = bench.folder / dialect, Database(dialect, bench.folder)
    shapes.write(project, layers.files(models, bench.seed), dialect)

    def only_sources(reset: Callable[[], None] = database.reset) -> None:
        reset()
        database.execute(layers.sources(rows) + "\nCHECKPOINT;")

    def bare() -> Cost:
        only_sources()
        return database.execute(layers.bare_statements(models, bench.seed))

    def own() -> Cost:
        only_sources()
        now = ("--execution-time", layers.AFTER_LAST_DAY)
        return timed(bench.vulcanc, "run", project, "--url", database.url, *now)

    costs = medians(repeat, {"bare statements": bare, "vulcanc": own})
    for peer in peers.installed():
        only_sources(database.reset_for_older_clients)
        peer.write(bench.folder / "peer", models, bench.seed, database)
        costs[peer.title] = peer.timed(bench.folder / "peer", peer.first_run)
    for name, cost in costs.items():
        ratio = cost.seconds / costs["bare statements"].seconds
        yield [database.title, name, f"{cost.seconds:.2f}", f"{ratio:.2f}"]
