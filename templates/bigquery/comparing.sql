{#
  How BigQuery compares rows. It joins only on `=`, and cannot compare arrays or JSON at all, but every
  value has a text. That depends on its type, so `fit_stage` gives the stage the table's types.
#}
{% from "language.sql" import time_format %}
{% macro equal(left, right, nullable) %}{% if nullable %}TO_JSON_STRING({{ left }}) = TO_JSON_STRING({{ right }}){% else %}{{ left }} = {{ right }}{% endif %}{% endmacro %}
{% macro changed(old, new) %}TO_JSON_STRING({{ old }}) != TO_JSON_STRING({{ new }}){% endmacro %}

{# A literal becomes a date or a timestamp by itself, but never a number. #}
{% macro time_of(write) %}
{% if write.parse_format %}PARSE_DATETIME({{ time_format(write.parse_format) }}, CAST({{ write.column }} AS STRING))
{%- elif write.format and not write.holds %}CAST({{ write.column }} AS STRING)
{%- else %}{{ write.column }}
{%- endif %}
{% endmacro %}
{% macro edge(text, write) %}{{ "CAST(" ~ text ~ " AS INT64)" if write.holds == "number" and not write.parse_format else text }}{% endmacro %}
