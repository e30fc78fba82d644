{% filter trim %}
SELECT
{% for column in casts %}
  CAST(cells ->> {{ loop.index0 }} AS {{ column.cast_type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{% for rows in batches %}
{{ "UNION ALL " if not loop.first }}SELECT jsonb_array_elements({{ rows | literal }})
{% endfor %}
) AS seed (cells)
{% endfilter %}
