{# How Spark spells the parts of a write. #}
{% from "variables.sql" import time_of %}

{% macro equal(left, right, nullable, only_if=none) %}{{ left }} {{ "<=>" if nullable else "=" }} {{ right }}{% endmacro %}

{# Maps have no `=`, so what may be one is compared as JSON. #}
{% macro as_json(values) %}to_json(struct({{ values }}), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')){% endmacro %}
{% macro rows_differ(left, right) %}{{ as_json(left) }} <> {{ as_json(right) }}{% endmacro %}
{% macro differs(left, right, comparable) %}{{ "NOT " ~ left ~ " <=> " ~ right if comparable else rows_differ(left, right) }}{% endmacro %}

{% macro counted(offenders) %}count(*), (SELECT concat_ws('', collect_list(concat('\n  ', left(to_json(struct(*), map('ignoreNullFields', 'false')), 300)))) FROM (SELECT * FROM {{ offenders }} LIMIT 5)) FROM {{ offenders }}{% endmacro %}

{% macro refuse(condition, message) %}IF {{ condition }} THEN SELECT raise_error({{ message }}); END IF;{% endmacro %}

{# The names of a table's columns, in lower case. By Databricks' manual, a join without ON is a cross join. #}
{% macro column_names(table) %}(SELECT transform(json_object_keys(to_json(struct(stored.*), map('ignoreNullFields', 'false'))), name -> lower(name)) FROM (SELECT 1) LEFT JOIN (SELECT * FROM {{ table }} LIMIT 0) AS stored{{ " ON TRUE" if engine == "databricks" }}){% endmacro %}
