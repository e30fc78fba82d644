{% filter trim %}
SELECT
{% for column in casts %}
  CAST(cells[{{ loop.index }}] AS {{ column.cast_type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{% for rows in batches %}
{{ "UNION ALL " if not loop.first }}SELECT unnest(from_json({{ rows | literal }}, '[["VARCHAR"]]'))
{% endfor %}
) AS seed (cells)
{% endfilter %}
