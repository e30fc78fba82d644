"""The main workload with each query in a Jinja block, which loops and calls macros from a file."""

from collections.abc import Iterator

from bench.shapes import layers, rewritten

MACROS = """\
{% macro cast(value, kind) %}{{ value }}::{{ kind }}{% endmacro %}
{% macro money(value) %}{{ cast(value, 'DECIMAL(18, 2)') }}{% endmacro %}
{% macro ratio(a, b, digits=2) %}ROUND({{ a }} / NULLIF({{ b }}, 0), {{ digits }}){% endmacro %}
"""

REWRITES = [
    (r"(?s)\n\);\n\n(.*)", r"\n);\n\nJINJA_QUERY_BEGIN;\n\1JINJA_END;\n"),
    (
        r"t\.trip_id::BIGINT AS trip_id,\n  t\.driver_id::INT AS driver_id,",
        (
            "{% for c, kind in [('trip_id', 'BIGINT'), ('driver_id', 'INT')] %}"
            "{{ cast('t.' ~ c, kind) }} AS {{ c }},{% endfor %}"
        ),
    ),
    (r"(\w\.fare|\(t\.fare \* \d\))::DECIMAL\(18, 2\)", r"{{ money('\1') }}"),
    (r"ROUND\(s\.fare / NULLIF\(s\.trips, 0\), 2\)", "{{ ratio('s.fare', 's.trips') }}"),
    (r"= 'DONE'", "= '{{ var('done', 'DONE') }}'"),
    (r"(WHEN d\.trips .*)", r"{% if var('fleets', true) %}\1{% endif %}"),
    (r"@(start_ts|end_ts)", r"'{{ \1 }}'"),
]


def files(models: int, seed: int) -> Iterator[tuple[str, str]]:
    yield "macros/shared.sql", MACROS
    yield from rewritten(layers.files(models, seed), REWRITES)
