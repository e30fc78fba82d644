"""Serves scripts to one local Spark, since starting `spark-sql` takes half a minute.

A request is a line of JSON: `{"script": …, "catalog": 0}`. The script runs in a new session of
that catalog, and is split as `spark-sql -f` splits it. The reply has the `rows` that it gave, the
last statement's `columns`, and the first `error`, if any.
"""

import json
import socketserver
import sys
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def statements(session: Any, script: str) -> Iterator[str]:
    code = "\n".join(line for line in script.split("\n") if not line.strip().startswith("--"))
    split = session._jsparkSession.sessionState().sqlParser().splitStatements(code)
    complete = split.completeStatements()
    yield from (complete.apply(index).statement() for index in range(complete.size()))
    if split.partialStatement():
        yield split.partialStatement()


def text(cell: object) -> str | None:
    if isinstance(cell, datetime) and cell.microsecond:
        return str(cell).rstrip("0")
    if isinstance(cell, Decimal):
        return format(cell, "f")
    return None if cell is None else json.dumps(cell) if isinstance(cell, bool) else str(cell)


def run(session: Any, script: str) -> dict[str, object]:
    rows: list[list[str | None]] = []
    reply: dict[str, object] = {"rows": rows, "columns": []}
    try:
        for statement in statements(session, script):
            result = session.sql(statement)
            rows += ([text(cell) for cell in row] for row in result.collect())
            reply["columns"] = result.dtypes
    except (PySparkException, Py4JError) as error:
        reply["error"] = str(error).split("\n\tat ")[0]
    return reply


def catalog(spark: Any, number: int) -> Any:
    """A session that shares no table with those of other numbers."""
    builder = spark._jvm.org.apache.spark.sql.classic.SparkSession.builder()
    session = builder.config("spark.sql.warehouse.dir", f"catalog{number}").create()
    # It would keep every catalog's queries for a web page that is turned off.
    spark._jsc.sc().removeSparkListener(session.sharedState().statusStore().listener().get())
    return SparkSession(spark.sparkContext, session)


def serve(port: int, count: int) -> None:
    spark = SparkSession.builder.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    catalogs = [catalog(spark, number) for number in range(count)]

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            request = json.loads(self.rfile.readline())
            reply = run(catalogs[request["catalog"]].newSession(), request["script"])
            self.wfile.write(json.dumps(reply).encode())

    with socketserver.ThreadingTCPServer(("127.0.0.1", port), Handler) as server:
        print("ready for scripts", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]))
