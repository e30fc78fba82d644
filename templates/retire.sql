{# Copies a table's rows before they are replaced. Each version of a model has one such table. #}
CREATE TABLE IF NOT EXISTS _vulcan.{{ model.retired }} AS SELECT CAST(NULL AS TIMESTAMP) AS vulcan_retired_at, * FROM {{ model.target }} LIMIT 0;
INSERT INTO _vulcan.{{ model.retired }} SELECT {{ now }}, * FROM {{ model.target }};
INSERT INTO _vulcan.retired SELECT {{ model.name | literal }}, '_vulcan.{{ model.retired }}', {{ now }}, (SELECT to_json(loaded) FROM _vulcan.models WHERE name = {{ model.name | literal }});
{# The line above ends with a line break. #}
