"""The main workload as a LeapSQL project, with loops, conditions and Starlark macros."""

from collections.abc import Iterator

from bench.shapes import layers, rewritten

MACROS = """\
def cast(value, kind):
    return "%s::%s" % (value, kind)

def money(value):
    return cast(value, "DECIMAL(18, 2)")

def above(column, limit):
    return "{} > {}".format(column, limit)
"""

REWRITES = [
    (
        r"t\.trip_id::BIGINT AS trip_id,\n  t\.driver_id::INT AS driver_id,",
        (
            "{* for c, kind in [('trip_id', 'BIGINT'), ('driver_id', 'INT')] *}"
            "{{ utils.cast('t.' + c, kind) }} AS {{ c }},{* endfor *}"
        ),
    ),
    (r"(\w\.fare|\(t\.fare \* \d\))::DECIMAL\(18, 2\)", r"{{ utils.money('\1') }}"),
    (r"(\w\.\w+) > (\d+)", r"{{ utils.above('\1', \2) }}"),
    (r"= 'DONE'", "= '{{ var('done', 'DONE') }}'"),
    (r"(WHEN .* 'fleet')", r"{* if env != 'test' *}\1{* endif *}"),
]

NEWER = """
-- #if is_incremental
  AND t.began_at > (SELECT COALESCE(MAX(began_at), '2000-01-01') FROM {{ this }})
-- #endif"""


def text(model: layers.Model) -> str:
    materialized = {"VIEW": "view", "FULL": "table"}.get(model.kind, "incremental")
    fields = [f"materialized: {materialized}"]
    if model.kind == layers.BY_KEY:
        fields.append(f"unique_key: {model.key}")
    fields += [
        "tests:",
        f"  - not_null: [{model.key}, began_at, fare]",
        f"  - unique: [{model.key}]",
    ]
    if model.key == "trip_id":
        fields.append("  - accepted_values: {column: state, values: [DONE, RIDING, CANCELLED]}")
    newer = NEWER if model.kind == layers.BY_TIME else ""
    return "\n".join(["/*---", *fields, "---*/", model.query + newer, ""])


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    yield "leapsql.yaml", "target: {type: postgres}\n"
    yield "macros/utils.star", MACROS
    plain = (
        (f"models/{m.name.replace('.', '/')}.sql", text(m)) for m in layers.graph(models, seed)
    )
    yield from rewritten(plain, REWRITES)
