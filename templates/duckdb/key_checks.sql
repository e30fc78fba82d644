{% if key_checks %}
{% set checks, checked = key_checks, namespace() %}
{% include "assertions.sql" %}
SET VARIABLE vulcan_guard = {{ checked.verdict }};
{% endif %}
