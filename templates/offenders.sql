{# The rows that fail `check`, among `examined`: a table, or a subquery with its alias. #}
{% set offenders = check.offenders %}
{% if offenders.shape == "rows" %}
SELECT * FROM {{ examined }} WHERE {{ offenders.predicate }}
{%- elif offenders.shape == "duplicates" %}
{% set key = offenders.key | join(", ") %}
SELECT {{ key }}, count(*) AS copies FROM {{ examined }}
{%- if offenders.condition %} WHERE {{ offenders.condition }}{% endif %}
{%- if not offenders.nulls_equal %} {{ "AND" if offenders.condition else "WHERE" }} {{ offenders.key | join(" IS NOT NULL AND ") }} IS NOT NULL{% endif %}
 GROUP BY {{ key }} HAVING count(*) > 1
{%- else +%}
{{ offenders.query | over(examined) }}
{% endif %}
