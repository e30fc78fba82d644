{# No transaction holds these, since one could write to only one catalog. #}
SET VARIABLE vulcan_result = _vulcan.begin({{ header.name | literal }});
SET VARIABLE vulcan_batch = _vulcan.step({{ header.name | literal }});
{% set body %}
{% for sql in statements %}
{{ sql }};
{% endfor %}
{% endset %}
{% include "variables.sql" %}
SET VARIABLE vulcan_done = CASE WHEN getvariable('vulcan_result') IS NOT NULL THEN {{ header.name | literal }} END;
