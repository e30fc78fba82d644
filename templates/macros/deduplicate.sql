{%- set rank %}ROW_NUMBER() OVER (PARTITION BY {{ key }} ORDER BY {{ order }}){% endset %}
{%- if engine == "postgres" %}
SELECT DISTINCT ON ({{ key }}) * FROM {{ relation }} ORDER BY {{ key }}, {{ order }}
{%- elif engine in ["tsql", "fabric"] %}
SELECT TOP 1 WITH TIES * FROM {{ relation }} ORDER BY {{ rank }}
{%- elif engine in ["trino", "athena"] %}
SELECT * FROM {{ relation }} ORDER BY {{ rank }} FETCH FIRST 1 ROW WITH TIES
{%- elif engine in ["mysql", "spark"] %}
SELECT * FROM (SELECT *, {{ rank }} AS _w FROM {{ relation }}) AS _t WHERE _w = 1
{%- else %}
SELECT * FROM {{ relation }} QUALIFY {{ rank }} = 1
{%- endif %}
