"""The main workload, with its casts, constants and filters written as `@` macros."""

from collections.abc import Iterator

from bench.shapes import FIRST_DAY, layers, rewritten

CONFIG = f"""\
model_defaults: {{dialect: postgres, start: {FIRST_DAY}}}
variables: {{done: DONE, tiers: true, default_vehicle: sedan, layer: t}}
"""

REWRITES = [
    (r"\n\);\n\n", "\n);\n\n@DEF(money, x -> x::DECIMAL(18, 2));\n@DEF(places, 2);\n\n"),
    (
        r"t\.trip_id::BIGINT AS trip_id,\n  t\.driver_id::INT AS driver_id",
        "@EACH([(trip_id, BIGINT), (driver_id, INT)], (c, kind) -> @{layer}.c::kind AS c)",
    ),
    (r"(\w\.fare|\(t\.fare \* \d\))::DECIMAL\(18, 2\)", r"@money(\1)"),
    (r"ROUND\(s\.fare / NULLIF\(s\.trips, 0\), 2\)", "ROUND(@SAFE_DIV(s.fare, s.trips), @places)"),
    (r"= 'DONE'", "= @done"),
    (r"'sedan'", "@VAR('default_vehicle', 'van')"),
    (r"(d\.\w+ > \d+)", r"@IF(@tiers AND @places > 1, \1, FALSE)"),
    (r"\nWHERE (.*?\d+)", r"\n@WHERE(@tiers) @AND(\1, @IF(@gateway = 'test', FALSE))"),
]


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    yield "config.yaml", CONFIG
    yield from rewritten(layers.files(models, seed), REWRITES)
