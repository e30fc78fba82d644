{# Pairs the rows that differ between two tables by their key. Values are compared as text, which every type has. #}
{% set cells %}{% for column in columns %}c{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
{% set identity %}CAST(ROW({% for position in key %}c{{ position + 1 }}{{ ", " if not loop.last }}{% else %}{{ cells }}{% endfor %}) AS TEXT){% endset %}
WITH
{% for side, table in [["old", old], ["new", new]] %}
vulcan_{{ side }} AS (SELECT {% for column in columns %}CAST({{ column | name }} AS TEXT) AS c{{ loop.index }}{{ ", " if not loop.last }}{% endfor %} FROM {{ table }}),
{% endfor %}
{% for side, other in [["old", "new"], ["new", "old"]] %}
only_{{ side }} AS (
  SELECT *, {{ identity }} AS identity, row_number() OVER (PARTITION BY {{ identity }} ORDER BY {{ cells }}) AS place
  FROM (SELECT * FROM vulcan_{{ side }} EXCEPT ALL SELECT * FROM vulcan_{{ other }}) AS unmatched
),
{% endfor %}
pair AS MATERIALIZED (
  SELECT identity, place, CASE WHEN a.place IS NULL THEN 'added' WHEN b.place IS NULL THEN 'removed' ELSE 'changed' END AS difference
{%- for side in ["a", "b"] %}, ARRAY[{% for column in columns %}{{ side }}.c{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}] AS {{ side }}{% endfor +%}
  FROM only_old AS a FULL JOIN only_new AS b USING (identity, place)
)
SELECT (SELECT count(*) FROM {{ old }}) AS old_rows, (SELECT count(*) FROM {{ new }}) AS new_rows,
{% for difference in ["added", "removed", "changed"] %}
  count(*) FILTER (WHERE difference = '{{ difference }}') AS {{ difference }},
{% endfor %}
  ARRAY[{% for column in columns %}count(*) FILTER (WHERE difference = 'changed' AND a[{{ loop.index }}] IS DISTINCT FROM b[{{ loop.index }}]){{ ", " if not loop.last }}{% endfor %}] AS by_column,
  (SELECT array_agg(to_json(sample) ORDER BY difference, identity, place) FROM (
    SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY difference ORDER BY identity, place) AS turn FROM pair) AS numbered WHERE turn <= {{ samples }}
  ) AS sample) AS samples
FROM pair
