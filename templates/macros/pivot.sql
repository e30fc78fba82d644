{{ aggregate }}({% if distinct %}DISTINCT {% endif -%}
CASE WHEN {{ column }} {{ comparison }} {{ value }} THEN {{ then_value }} ELSE {{ else_value }} END)
{%- if alias %} AS {{ alias }}{% endif %}
