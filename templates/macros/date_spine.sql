{#- One DATE column with a row for each step from the start to the end, both included. -#}
{%- set name = "date_" ~ part %}
{%- set first = "CAST(" ~ start ~ " AS DATE)" %}
{%- set last = "CAST(" ~ end ~ " AS DATE)" %}
{%- set count = {"week": 7, "quarter": 3}[part] or 1 %}
{%- set unit = {"week": "DAY", "quarter": "MONTH"}[part] or part | upper %}
{%- if engine in ["postgres", "duckdb"] %}
SELECT CAST(_spine.step AS DATE) AS {{ name }}
FROM GENERATE_SERIES(CAST({{ first }} AS TIMESTAMP), CAST({{ last }} AS TIMESTAMP), INTERVAL '{{ count }} {{ unit }}') AS _spine(step)
{%- elif engine == "bigquery" %}
SELECT {{ name }} FROM UNNEST(GENERATE_DATE_ARRAY({{ first }}, {{ last }}, INTERVAL {{ count }} {{ unit }})) AS {{ name }}
{%- elif engine in ["trino", "athena"] %}
SELECT {{ name }} FROM UNNEST(SEQUENCE({{ first }}, {{ last }}, INTERVAL '{{ count }}' {{ unit }})) AS _spine({{ name }})
{%- elif engine in ["spark", "databricks"] %}
SELECT EXPLODE(SEQUENCE({{ first }}, {{ last }}, INTERVAL '{{ count }}' {{ unit }})) AS {{ name }}
{%- elif engine == "snowflake" %}
SELECT DATEADD({{ unit }}, {{ count }} * CAST(_spine.value AS INT), {{ first }}) AS {{ name }}
FROM TABLE(FLATTEN(INPUT => ARRAY_GENERATE_RANGE(0, DATEDIFF({{ unit }}, {{ first }}, {{ last }}) + 1))) AS _spine
WHERE {{ name }} <= {{ last }}
{%- elif engine == "clickhouse" %}
SELECT DATE_ADD({{ unit }}, {{ count }} * number, {{ first }}) AS {{ name }}
FROM numbers(toUInt64(DATE_DIFF('{{ unit | lower }}', {{ first }}, {{ last }}) + 1))
WHERE {{ name }} <= {{ last }}
{%- else %}
{%- set next %}
  {%- if engine == "mysql" %}DATE_ADD({{ name }}, INTERVAL {{ count }} {{ unit }})
  {%- else %}CAST(DATEADD({{ unit }}, {{ count }}, {{ name }}) AS DATE){% endif %}
{%- endset %}
WITH {% if engine not in ["tsql", "fabric"] %}RECURSIVE {% endif %}_spine({{ name }}) AS (
  SELECT {{ first }}
  UNION ALL
  SELECT {{ next }} FROM _spine WHERE {{ next }} <= {{ last }}
)
SELECT {{ name }} FROM _spine
{%- endif %}
