{# A query's outputs, picked by name and cast to their declared types. On BigQuery an alias hides a column. #}
{% if engine == "bigquery" %}{% from "casts.sql" import declared %}{% endif %}
SELECT
{% for column in casts %}
  {{ declared(column.name, column.data_type) if engine == "bigquery" else "CAST(" ~ column.name ~ " AS " ~ column.cast_type ~ ")" }}{{ " COLLATE " ~ column.collation if column.collation }} AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ query }}
) AS {{ "vulcan_query" if "query" in casts | map(attribute="name") | map("lower") else "query" }}
