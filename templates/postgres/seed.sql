{# OFFSET keeps a line from being parsed again for each column. #}
{% filter trim %}
SELECT
{% for column in casts %}
  CAST(cells ->> {{ loop.index0 }} AS {{ column.cast_type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (SELECT line::jsonb FROM string_to_table(_vulcan.take_rows(), chr(10)) AS line WHERE starts_with(line, '[') OFFSET 0) AS seed (cells)
{% endfilter %}
