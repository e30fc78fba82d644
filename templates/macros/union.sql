{%- for table in tables %}
{%- if not loop.first %}
UNION{% if mode == "all" %} ALL{% elif engine in ["bigquery", "clickhouse"] %} DISTINCT{% endif %}
{%- endif %}
SELECT
{%- for column in columns %}
  {% if column.data_type %}CAST({{ column.name }} AS {{ column.data_type }}) AS {% endif %}{{ column.name }}
  {%- if not loop.last %},{% endif %}
{%- endfor %}
FROM {{ table }}
{%- endfor %}
