"""The main workload, with its casts and comparisons written as calls of Python macros."""

from collections.abc import Iterator

from bench.shapes import layers, rewritten

MACROS = """\
from vulcan import SQL, macro

@macro()
def typed(evaluator, value: SQL, kind: SQL, name: str) -> str:
    return f"{value}::{kind} AS {name}"

@macro()
def ratio(evaluator, part: SQL, whole: SQL, digits: int = 2) -> str:
    return f"ROUND({part} / NULLIF({whole}, 0), {digits})"

@macro()
def compare(evaluator, column, sign: str, limit: int) -> str:
    return f"{column} {sign} {limit * evaluator.var('scale', 1)}"
"""

REWRITES = [
    (r"(\w\.\w+)::(BIGINT|INT|TIMESTAMP|TEXT) AS (\w+)", r"@typed(\1, \2, \3)"),
    (r"ROUND\(s\.fare / NULLIF\(s\.trips, 0\), 2\)", "@ratio(s.fare, s.trips)"),
    (r"(\w\.\w+) (>=|>|<) (\d+)", r"@compare(\1, '\2', \3)"),
]


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    yield "macros/shared.py", MACROS
    yield from rewritten(layers.files(models, seed), REWRITES)
