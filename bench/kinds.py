"""What a small change costs in a large table. The times are the run log's, for the model alone."""

import statistics
from collections.abc import Iterator
from datetime import date, timedelta

from bench import shapes
from bench.engines import DIALECTS, Database
from bench.measure import Bench, print_table, timed
from bench.shapes import FIRST_DAY

ROWS_A_DAY = 10_000

READINGS = """\
MODEL (
  name fact.readings,
  kind INCREMENTAL_BY_TIME_RANGE (time_column read_at),
  grains (id),
  assertions (not_null(columns := (id, level)))
);
SELECT id, read_at, level FROM raw.readings WHERE read_at BETWEEN @start_ts AND @end_ts;
"""

KEYED_KINDS = {
    "by unique key": "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)",
    "SCD2 by time": "SCD_TYPE_2_BY_TIME (unique_key id)",
    "SCD2 by column": "SCD_TYPE_2_BY_COLUMN (unique_key id, columns (level))",
}


class Subject:
    """A project of one model, on a new database."""

    def __init__(self, bench: Bench, dialect: str, model: str, source: str) -> None:
        self.bench = bench
        self.database = Database(dialect, bench.folder)
        self.database.reset()
        self.database.execute(f"CREATE SCHEMA raw; {source} ANALYZE;")
        shapes.write(bench.folder / "project", [("models/model.sql", model)], dialect)

    def run(self, day: int) -> tuple[int, int]:
        """The milliseconds that the model took, and the rows that it says it wrote."""
        now = str(date.fromisoformat(FIRST_DAY) + timedelta(day))
        where = (self.bench.folder / "project", "--url", self.database.url)
        timed(self.bench.vulcanc, "run", *where, "--execution-time", now)
        logged = f"SELECT duration_ms, row_count FROM _vulcan.runs WHERE execution_time = '{now}'"
        milliseconds, rows = self.database.value(logged).split("|")
        return int(milliseconds), int(rows)


def window(bench: Bench) -> None:
    def row(dialect: str) -> list[str]:
        few, many = (one_day(bench, dialect, rows) for rows in (1_000_000, 10_000_000))
        return [
            Database(dialect, bench.folder).title,
            f"{few:.0f}",
            f"{many:.0f}",
            f"{many / few:.2f}",
        ]

    header = ["Engine", "Into 1 million rows (ms)", "Into 10 million rows (ms)", "Ratio"]
    print_table(f"Loading one day of {ROWS_A_DAY:,} rows", header, map(row, DIALECTS))


def one_day(bench: Bench, dialect: str, rows: int) -> float:
    days = rows // ROWS_A_DAY
    source = f"""CREATE TABLE raw.readings AS
SELECT i AS id, i % 997 AS level,
  TIMESTAMP '{FIRST_DAY}' + FLOOR(i * {86_400 / ROWS_A_DAY})::INT * INTERVAL '1 second' AS read_at
FROM generate_series(0, {(days + bench.repeat) * ROWS_A_DAY - 1}) AS series (i);"""
    if dialect == "postgres":
        # The source is not the bundle's to arrange, and scanning it would hide all else.
        source += "CREATE INDEX ON raw.readings (read_at);"
    subject = Subject(bench, dialect, READINGS, source)
    subject.run(days)
    subject.database.execute("CHECKPOINT;")
    loads = [subject.run(days + 1 + later) for later in range(bench.repeat)]
    assert all(written == ROWS_A_DAY for _, written in loads), loads
    return statistics.median(milliseconds for milliseconds, _ in loads)


def keyed(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        for dialect in DIALECTS:
            for name, kind in KEYED_KINDS.items():
                few, _ = one_in_a_hundred(bench, dialect, kind, 100_000)
                many, written = one_in_a_hundred(bench, dialect, kind, 1_000_000)
                title = Database(dialect, bench.folder).title
                yield [title, name, f"{few:.0f}", f"{many:.0f}", written]

    header = ["Engine", "Kind", "100,000 keys (ms)", "1 million keys (ms)", "Rows written of those"]
    print_table("Changing one key in a hundred", header, rows())


def one_in_a_hundred(bench: Bench, dialect: str, kind: str, keys: int) -> tuple[float, str]:
    """Rows written are counted by their transaction's id, which only PostgreSQL shows."""
    model = f"MODEL (name dim.meters, kind {kind});\nSELECT id, level, updated_at FROM raw.meters;"
    source = f"""CREATE TABLE raw.meters AS
SELECT i AS id, i % 997 AS level, TIMESTAMP '{FIRST_DAY}' AS updated_at
FROM generate_series(1, {keys}) AS series (i);"""
    subject = Subject(bench, dialect, model, source)
    subject.run(1)
    times, written = [], "not counted"
    for later in range(bench.repeat):
        subject.database.execute(
            "UPDATE raw.meters SET level = level + 1, updated_at = updated_at + INTERVAL '1 hour'"
            f" WHERE id % 100 = {later};"
        )
        before = subject.database.value("SELECT txid_current()")
        milliseconds, _ = subject.run(2 + later)
        times.append(milliseconds)
        if dialect == "postgres":
            newer = f"SELECT count(*) FROM dim.meters WHERE xmin::text::bigint > {before}"
            written = f"{int(subject.database.value(newer)):,}"
    return statistics.median(times), written
