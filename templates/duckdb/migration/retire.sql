{% set name, copy = model.name | literal, "_vulcan." ~ model.retired %}
{% if model.expected %}
SET VARIABLE vulcan_guard = _vulcan.expect({{ name }}, {{ model.expected | literal }});
{% endif %}
{% if model.retired %}
SET VARIABLE vulcan_moment = _vulcan.now();
CREATE TABLE IF NOT EXISTS {{ copy }} (vulcan_retired_at TIMESTAMP);
CREATE OR REPLACE TABLE {{ copy }} AS FROM {{ copy }} UNION ALL BY NAME SELECT getvariable('vulcan_moment') AS vulcan_retired_at, * FROM {{ model.target }};
INSERT INTO _vulcan.retired SELECT {{ name }}, {{ environment | literal }}, first(fingerprint), '{{ copy }}', getvariable('vulcan_moment'), to_json(first(loaded)) FROM _vulcan.models WHERE name = {{ name }};
{% endif %}
