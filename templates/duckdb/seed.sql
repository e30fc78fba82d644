{# The duckdb program scans the whole statement again at each line that holds a semicolon. #}
{% filter trim %}
SELECT
{% for column in casts %}
  CAST(cells[{{ loop.index }}] AS {{ column.cast_type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{% for rows in batches %}
{{ "UNION ALL " if not loop.first }}SELECT unnest(from_json({{ rows | replace(";", "\\u003b") | literal }}, '[["VARCHAR"]]'))
{% endfor %}
) AS seed (cells)
{% endfilter %}
