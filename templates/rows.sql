{# The rows to stage: `query` in the table's shape, and within the window. #}
{% if write.how in ["time_range", "scd2"] %}
{% if casts %}{% set query %}{% include "projection.sql" %}{% endset %}{% endif %}
SELECT {{ versioned_outputs | join(", ") or "*" }}{% if write.how == "scd2" %}, CAST(NULL AS {{ write.time_type }}) AS {{ write.valid_from }}, CAST(NULL AS {{ write.time_type }}) AS {{ write.valid_to }}{% endif %} FROM (
{{ query }}
) AS {{ "vulcan_staged" if "staged" in versioned_outputs | map("lower") else "staged" }}
{%- if write.how == "time_range" +%}
WHERE {{ in_window }}
{%- endif %}
{% elif casts %}
{% include "projection.sql" %}
{% else %}
{{ query }}
{%- endif %}
