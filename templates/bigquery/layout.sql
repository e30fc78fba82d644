{#
  Partitioning, clustering, options and grants. A table has one partitioning: the first date or
  expression of `partitioned_by`, else its time column. The other columns there cluster it.
#}
{% import "language.sql" as p %}
{% macro options(properties) %}{% for name, value in properties %}{{ " OPTIONS (" if loop.first }}{{ name }} = {{ value }}{{ ")" if loop.last else ", " }}{% endfor %}{% endmacro %}

{# BigQuery has one spelling for each type and unit. Without the type, the author's stays. #}
{% set units = ["year", "month", "day", "hour"] %}
{% macro truncated(field) %}
{% set function = {"date": "DATE_TRUNC", "timestamp": "DATETIME_TRUNC", "timestamp_tz": "TIMESTAMP_TRUNC"}[field.holds or ""] %}
{% if not function or field.transform not in units %}{{ field.sql }}
{%- elif field.holds == "date" and field.transform in ["day", "hour"] %}{{ field.column | name }}
{%- else %}{{ function }}({{ field.column | name }}, {{ field.transform | upper }})
{%- endif %}
{% endmacro %}

{# As SQL for text. Where the build could not tell a column's type, `partition_by` looks at the stage. #}
{% macro clauses(layout, properties) %}
{% set found = namespace(partition=none, unknown=none, clusters=[]) %}
{% for field in layout.partitioned_by + ([layout.time_partition] if layout.time_partition else []) %}
{% set plain, taken = field.transform == "identity", found.partition or found.unknown %}
{% if not taken and (field.transform in units or (plain and field.holds == "date") or field.sql | upper is startingwith("RANGE_BUCKET")) %}
{% set found.partition = truncated(field) %}
{% elif not taken and plain and field.holds in ["timestamp", "timestamp_tz"] %}
{% set found.partition = "DATE(" ~ field.sql ~ ")" %}
{% elif not taken and plain and not field.holds %}
{% set found.unknown = field.column %}
{% elif field.column %}
{% set found.clusters = found.clusters + [field.column | name] %}
{% endif %}
{% endfor %}
{% set clusters = (layout.clustered_by | map(attribute="sql") | list + found.clusters) | unique | list %}
{{ caller(found.unknown, (" PARTITION BY " ~ found.partition if found.partition else "") ~ (" CLUSTER BY " ~ clusters[:4] | join(", ") if clusters else "") ~ options(properties)) }}
{%- endmacro %}

{% macro outline(columns) %}{{ p.call("outline_stage", columns | literal) }}{% endmacro %}

{% macro shape(layout, properties, write, whole) %}
{% call(unknown, text) clauses(layout, properties) %}
{% if unknown %}
  {{ p.call("partition_by", unknown | quoted | literal) }}
{% endif %}
  {{ p.call("shape_table", "'', " ~ ("CONCAT(vulcan.value, " ~ text | literal ~ ")" if unknown else text | trim | literal) ~ ", " ~ whole) }}
  {{ p.call("fit_stage") }}
{% endcall %}
{% endmacro %}

{% macro define(object, target, rows, layout, properties) %}
{% call(unknown, text) clauses(layout, properties) %}
IF ({{ p.get("object_kind", "text") }} IS NOT NULL) THEN {{ p.call("may_replace", options(properties) | literal) }} END IF;
  {{ p.define("CREATE OR REPLACE " ~ object ~ " " ~ target ~ (options(properties) if object == "VIEW" else text) ~ " AS\n" ~ rows ~ "\n") }}
{%- endcall %}
{% endmacro %}

{# A table takes only a few changes of its metadata in ten seconds, so they are made together. #}
{% macro describe(object, target, description, comments, layout, properties, grants) %}
{% set all = ([["description", description[:16384] | literal]] if description else []) + (properties if object == "TABLE" else []) %}
{% if all %}
    ALTER {{ object }} {{ target }} SET{{ options(all) }};
{% endif %}
{% for column, text in comments if object != "MATERIALIZED VIEW" %}
{% if loop.first %}
    ALTER {{ object }} {{ target }}
{% endif %}
      ALTER COLUMN IF EXISTS {{ column | name }} SET OPTIONS (description = {{ text[:1024] | literal }}){{ ";" if loop.last else "," }}
{% endfor %}
{% for role, given in grants | groupby("0") %}
    GRANT {{ role }} ON {{ "TABLE" if object == "TABLE" else "VIEW" }} {{ target }} TO {{ given | map(attribute=1) | join(", ") }};
{% endfor %}
{% endmacro %}
