{#
  How staged rows change a table, said twice: `result` is a query of the table as it would become, for
  the checks, and `merge` is the one statement that makes it so. Both read `vulcan_staged`.
#}
{% import "spelling.sql" as sql %}

{% macro listed(columns, prefix="") %}{% for column in columns %}{{ prefix }}{{ column.name }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}
{% macro nulls(columns) %}{% for column in columns %}NULL AS {{ column.name }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}
{% macro same(key) %}{% for part in key %}{{ sql.equal(part.target, part.source, part.nullable) }}{{ " AND " if not loop.last }}{% endfor %}{% endmacro %}

{# A key in columns of its own, and whether it is a row's of the table. No other row of the source matches. #}
{% macro key_columns(key, side) %}{% for part in key %}{{ part[side] if side else "NULL" }} AS vulcan_key_{{ loop.index }}, {% endfor %}{% endmacro %}
{% macro has_key(key) %}{% for part in key %}{{ sql.equal(part.target, "source.vulcan_key_" ~ loop.index, part.nullable, "source.vulcan_ends") }}{{ " AND " if not loop.last }}{% endfor %} AND source.vulcan_ends{% endmacro %}

{% macro stored(target, condition=none) %}(SELECT *, TRUE AS vulcan_stored FROM {{ target }}{{ " WHERE " ~ condition if condition }}) AS target{% endmacro %}
{% set arriving = "(SELECT *, TRUE AS vulcan_arrives FROM vulcan_staged) AS source" %}
{% macro matching(write) %}{{ same(write.key) }}{% if write.merge_filter %} AND ({{ write.merge_filter }}){% endif %}{% endmacro %}

{# For SCD2: each key, with the start of its new version and the end of its open one, if it gets them. #}
{% macro versions(write, target, columns, batch) %}
{% set from, to, at = write.valid_from, write.valid_to, write.updated_at %}
{% set now = "CAST(@execution_dtntz AS " ~ write.time_type ~ ")" %}
{% set epoch = "CAST('1970-01-01' AS " ~ write.time_type ~ ")" %}
{% set updated = "COALESCE(CAST(source." ~ at ~ " AS " ~ write.time_type ~ "), " ~ now ~ ")" if at else now %}
{% set changed %}
{% if write.tracked is none %}COALESCE(source.{{ at }} > target.{{ at }}, source.{{ at }} IS NOT NULL)
{%- else %}{% if at %}COALESCE(source.{{ at }} >= target.{{ at }}, TRUE) AND {% endif %}({% for column in write.tracked %}{{ sql.differs(column.target, column.source, column.comparable) }}{{ " OR " if not loop.last }}{% endfor %})
{%- endif %}
{% endset %}
  SELECT {{ key_columns(write.key, "target") }}{{ listed(columns | rejectattr("name", "in", [from, to]), "source.") }}, CAST(NULL AS {{ write.time_type }}) AS {{ to }},
    CASE WHEN source.vulcan_arrives IS NULL THEN NULL
      WHEN target.vulcan_stored THEN IF({{ changed }}, GREATEST({{ updated }}, target.{{ from }}), NULL)
      -- A key that had a version before starts no earlier than that ended.
      WHEN closed.ended IS NOT NULL THEN GREATEST({{ updated }}, closed.ended)
      ELSE {{ updated if write.starts_then else epoch if write.tracked is none else "IF(" ~ batch("first_load") ~ ", " ~ epoch ~ ", " ~ updated ~ ")" }} END AS {{ from }},
    target.vulcan_stored, {% if write.hard_deletes %}IF(source.vulcan_arrives IS NULL, GREATEST({{ now }}, target.{{ from }}), NULL){% else %}NULL{% endif %} AS vulcan_gone
  FROM {{ arriving }}
  LEFT JOIN (
    SELECT {{ key_columns(write.key, "target") }}max(target.{{ to }}) AS ended FROM {{ target }} AS target
    WHERE target.{{ to }} IS NOT NULL GROUP BY {{ write.key | map(attribute="target") | join(", ") }}
  ) AS closed ON {% for part in write.key %}{{ sql.equal("closed.vulcan_key_" ~ loop.index, part.source, part.nullable) }}{{ " AND " if not loop.last }}{% endfor +%}
  {{ "FULL" if write.hard_deletes else "LEFT" }} JOIN {{ stored(target, to ~ " IS NULL") }} ON {{ same(write.key) }}
{%- endmacro %}
{% macro ending(write) %}IF(vulcan_stored, COALESCE({{ write.valid_from }}, vulcan_gone), NULL){% endmacro %}

{# The keys whose rows go. #}
{% macro cleared(write, target, in_window) %}
{% if write.how == "time_range" %}SELECT DISTINCT {{ write.column }} AS vulcan_key_1, TRUE AS vulcan_ends FROM {{ target }} AS target WHERE {{ in_window }}
{%- else %}SELECT DISTINCT {{ key_columns(write.key, "source") }}TRUE AS vulcan_ends FROM vulcan_staged AS source
{%- endif %}
{% endmacro %}

{# `in_window` is the condition on `target`. SCD2 reads `vulcan_versions`. #}
{% macro result(write, target, columns, in_window) %}
{% if write.how == "unique_key" %}
{% set clauses = write.clauses or [{"assignments": []}] %}
  SELECT
{% for column in columns %}
    CASE WHEN source.vulcan_arrives IS NULL THEN target.{{ column.name }}{% if write.clauses %} WHEN target.vulcan_stored IS NULL THEN source.{{ column.name }}
{%- for clause in clauses if clause.assignments is not none %} WHEN {{ clause.condition or "TRUE" }} THEN {{ clause.assignments | selectattr("0", "eq", column.name) | map("last") | first or ("target." if clause.assignments else "source.") ~ column.name }}{% endfor %} ELSE target.{{ column.name }}
{%- else %} ELSE source.{{ column.name }}{% endif %} END AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
  FROM {{ stored(target) }} FULL JOIN {{ arriving }} ON {{ matching(write) }}
{%- if none in clauses | map(attribute="assignments") +%}
  WHERE CASE WHEN source.vulcan_arrives IS NULL OR target.vulcan_stored IS NULL THEN TRUE
{%- for clause in clauses %} WHEN {{ clause.condition or "TRUE" }} THEN {{ "FALSE" if clause.assignments is none else "TRUE" }}{% endfor %} ELSE TRUE END
{%- endif %}
{% elif write.how == "scd2" %}
  SELECT {% for column in columns %}{{ "COALESCE(target." ~ column.name ~ ", source.vulcan_end) AS " if column.name == write.valid_to else "target." }}{{ column.name }}{{ ", " if not loop.last }}{% endfor +%}
  FROM {{ target }} AS target LEFT JOIN (SELECT *, {{ ending(write) }} AS vulcan_end, vulcan_stored AS vulcan_ends FROM vulcan_versions) AS source ON {{ has_key(write.key) }}
  UNION ALL SELECT {{ listed(columns) }} FROM vulcan_versions WHERE {{ write.valid_from }} IS NOT NULL
{%- else %}
  SELECT {{ listed(columns, "target.") }} FROM {{ target }} AS target
{%- if write.how == "time_range" %} WHERE NOT COALESCE({{ in_window }}, FALSE)
{%- elif write.how == "partition" %} LEFT JOIN ({{ cleared(write) }}) AS source ON {{ has_key(write.key) }} WHERE source.vulcan_ends IS NULL
{%- endif +%}
  UNION ALL SELECT {{ listed(columns) }} FROM vulcan_staged
{%- endif %}
{% endmacro %}

{#
  `definitions` is the `WITH` clause. Nothing changes unless `allowed` holds. Even an append is a merge, since two merges
  of one Iceberg table conflict when they commit.

  `by_spark` is for Spark's own MERGE, which its Iceberg tables get and Delta's do not. That finds no variable outside its
  source (SPARK-58966). And its commit checks nothing if there is no WHEN MATCHED, or if Spark can tell that no row matches.
#}
{% macro merge(write, target, columns, in_window, definitions, allowed, by_spark=false) %}
{% set clears = write.how in ["time_range", "partition"] %}
{% set key = write.key or [{"target": "target." ~ write.column, "nullable": false}] if write.how != "append" %}
MERGE INTO {{ target }} AS target USING (
  {{ definitions }}
  SELECT *{{ ", vulcan_batch AS vulcan_batch" if by_spark }} FROM {% if clears %}(
    SELECT *, {{ nulls(columns) }} FROM ({{ cleared(write, target, in_window) }}) AS cleared
    UNION ALL SELECT {{ key_columns(key, none) }}FALSE, {{ listed(columns) }} FROM vulcan_staged
  ) AS changes
{%- elif write.how == "scd2" %}(
    SELECT *, {{ ending(write) }} AS vulcan_end FROM vulcan_versions CROSS JOIN (VALUES (TRUE), (FALSE)) AS sides (vulcan_ends)
    WHERE IF(vulcan_ends, {{ ending(write) }}, {{ write.valid_from }}) IS NOT NULL
  ) AS changes
{%- else %}vulcan_staged
{%- endif +%}
  WHERE {{ allowed }}
) AS source
{% if clears %}
ON {{ has_key(key) }}{{ " AND " ~ in_window if in_window }}
WHEN MATCHED THEN DELETE
{% elif write.how == "scd2" %}
ON {{ has_key(key) }} AND target.{{ write.valid_to }} IS NULL
WHEN MATCHED THEN UPDATE SET {{ write.valid_to }} = source.vulcan_end
{% elif write.how == "append" and by_spark %}
-- No odd number equals an even one. Reading the table makes the commit fail if another came first.
ON (xxhash64(CAST(target.{{ columns[0].name }} AS STRING)) | 1) = (xxhash64(CAST(struct({{ listed(columns, "source.") }}) AS STRING)) & -2)
WHEN MATCHED AND FALSE THEN DELETE
{% elif write.how == "append" %}
ON FALSE
{% else %}
ON {{ matching(write) }}
{% if write.when_matched %}
{{ write.when_matched }}
{% elif write.others %}
WHEN MATCHED AND {{ sql.rows_differ(listed(columns, "target."), listed(columns, "source.")) }}
  THEN UPDATE SET {% for name in write.others %}{{ name }} = source.{{ name }}{{ ", " if not loop.last }}{% endfor +%}
{% elif by_spark %}
WHEN MATCHED AND FALSE THEN DELETE
{% endif %}
{% endif %}
WHEN NOT MATCHED{{ " AND NOT source.vulcan_ends" if clears or write.how == "scd2" }} THEN INSERT ({{ listed(columns) }}) VALUES ({{ listed(columns, "source.") }})
{%- endmacro %}
