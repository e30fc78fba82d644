{# A query's outputs, picked by name and cast to their declared types. BigQuery takes no sizes, and an alias there hides a column. #}
SELECT
{% for column in casts %}
{% set cast = "CAST(" ~ column.name ~ " AS " ~ (column.data_type if engine == "bigquery" else column.cast_type) ~ ")" %}
  {{ cast | mended if engine == "bigquery" else cast }}{{ " COLLATE " ~ column.collation if column.collation }} AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ query }}
) AS {{ "vulcan_query" if "query" in casts | map(attribute="name") | map("lower") else "query" }}
