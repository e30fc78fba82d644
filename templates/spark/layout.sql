{# The clauses that create a table, and the statements that replace one. It needs the plan. #}
{% import "types.sql" as types %}
{% set format = layout.table_format %}
{# Databricks has an Iceberg of its own, which partitions only by columns. #}
{% set open_iceberg = format == "iceberg" and engine == "spark" %}
{% set plain = format in ["parquet", "orc"] %}
{% set clusters = layout.clustered_by | selectattr("transform", "eq", "identity") | list if format == "delta" else [] %}
{% set time = layout.time_partition %}
{% if open_iceberg %}
{% set partitions = ([dict(time, transform="day")] if time and time.holds in ["date", "timestamp", "timestamp_tz"] else []) + layout.partitioned_by | selectattr("transform") | list %}
{% elif plain %}
{# Not every catalog moves a table's partitions when it renames the table. #}
{% set partitions = [] %}
{% else %}
{% set partitions = [] if clusters else ([time] if time and time.holds == "date" else []) + layout.partitioned_by | selectattr("transform", "eq", "identity") | list %}
{% endif %}
{# Spark refuses a table that has only partition columns. #}
{% set partitions = partitions if open_iceberg or partitions | length != columns | length else [] %}
{% macro partition(field) %}
{% if field.transform == "identity" %}{{ field.column | name }}
{%- elif field.width %}{{ field.transform }}({{ field.width }}, {{ field.column | name }})
{%- else %}{{ field.transform }}s({{ field.column | name }})
{%- endif %}
{% endmacro %}
{# Delta never turns column mapping on by itself, and TIMESTAMP_NTZ only in a table that did not exist. #}
{% set derived = [
  ["write.format.default", format == "iceberg" and layout.storage_format and layout.storage_format | literal],
  ["delta.columnMapping.mode", format == "delta" and types.needs_mapping(columns | map(attribute="name") | join) and "'name'"],
  ["delta.feature.timestampNtz", format == "delta" and types.zoneless in columns | map(attribute="data_type") | select | join | upper and "'supported'"],
] %}
{% set all = properties + derived | selectattr("1") | rejectattr("0", "in", properties | map("first") | list) | list %}
{% macro pairs(properties) %}{% for name, value in properties %}{{ name | literal }} = {{ value }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}
{% macro using(properties) %} USING {{ format }}{% if properties %} TBLPROPERTIES ({{ pairs(properties) }}){% endif %}{% endmacro %}
{% set listed = pairs(all) %}
{# A stage is replaced and purged, which these two would forbid. #}
{% set staging = using(all | rejectattr("0", "in", ["delta.appendOnly", "gc.enabled"]) | list) %}
{% set clauses %}
{{ using(all) }}
{%- if partitions %} PARTITIONED BY ({% for field in partitions %}{{ partition(field) }}{{ ", " if not loop.last }}{% endfor %}){% endif %}
{%- if clusters %} CLUSTER BY ({{ clusters | map(attribute="column") | map("name") | join(", ") }}){% endif %}
{%- if description %} COMMENT {{ description | literal }}{% endif %}
{% endset %}

{# The columns in which an empty text would be stored as NULL. #}
{% set named_by_folder = partitions | selectattr("holds", "in", ["text", none]) | map(attribute="column") | map("name") | list if not open_iceberg else [] %}

{% macro renew(table, clauses, query) %}
{% if plain %}
DROP TABLE IF EXISTS {{ table }};
{% endif %}
CREATE {{ "OR REPLACE " if not plain }}TABLE {{ table }}{{ clauses }} AS
{{ query }}
;
{%- endmacro %}

{# A plain table whose creation fails may leave a folder that stops the next. So it is made before the author's query runs. #}
{% macro fill(stage, query) %}
{% if plain %}
CREATE OR REPLACE TEMPORARY VIEW vulcan_query AS
{{ query }}
;
{{ renew(stage, staging, "SELECT * FROM vulcan_query LIMIT 0") }}
INSERT INTO {{ stage }} SELECT * FROM vulcan_query;
{%- else %}
{{ renew(stage, staging, query) }}
{%- endif %}
{% endmacro %}

{# A plain table is written beside the old one, and then takes its name. setup.sql finishes that if it is cut short. #}
{% macro replace(query) %}
{% set next = (target | place("__vulcan_next")).sql %}
{{ renew(next if plain else target, clauses, query) }}
{%- if plain +%}
DROP TABLE IF EXISTS {{ target }};
ALTER TABLE {{ next }} RENAME TO {{ target }};
{%- endif %}
{% endmacro %}
