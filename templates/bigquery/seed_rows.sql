{% from "casts.sql" import declared %}
{% macro cell(index, column) %}
{% set text = "JSON_VALUE(cells, '$[" ~ index ~ "]')" %}
{% set reader = {"JSON": "PARSE_JSON", "GEOGRAPHY": "ST_GEOGFROMTEXT"}[column.cast_type | upper] %}
{{ reader ~ "(" ~ text ~ ")" if reader else declared(text, column.data_type) }}
{%- endmacro %}
{% macro rows(json, casts) %}UNNEST(JSON_QUERY_ARRAY('''{{ json | replace("\\", "\\\\") | replace("'", "\\'") }}''', '$')) AS cells{% endmacro %}
