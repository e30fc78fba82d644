-- The bundle's models: name, table, kind, definition, fingerprint, and what `vulcanc diff` compares.
CREATE OR REPLACE TEMPORARY TABLE vulcan_bundle AS
SELECT * REPLACE (entry::JSON AS entry),
  coalesce(name IN coalesce(_vulcan.setting('select'){% if selected is not none %}, {{ selected | literal }}{% endif %})::JSON::VARCHAR[], true) AS running
FROM (VALUES
{% for model in declarations %}
  ({{ model.name | literal }}, {{ model.target | literal }}, '{{ model.kind }}', '{{ model.definition }}', {{ model.fingerprint | literal }}, {{ model.entry | literal }}){{ "," if not loop.last }}
{% else %}
  ('', '', '', '', '', '{}')
{% endfor %}
) AS bundle (name, target, kind, definition, fingerprint, entry){{ " LIMIT 0" if not declarations }};

SET VARIABLE vulcan_guard = _vulcan.asked();
SET VARIABLE vulcan_guard = (SELECT error(string_agg(obstacle, E'\n' ORDER BY obstacle)) FROM _vulcan.obstacles('vulcan_bundle'));

-- A model whose table was dropped starts anew.
DELETE FROM _vulcan.models
WHERE name IN (SELECT name FROM vulcan_bundle WHERE running) AND NOT EXISTS (FROM _vulcan.objects() WHERE lower_name = lower(name));
INSERT OR REPLACE INTO _vulcan.declarations SELECT * EXCLUDE (running) FROM vulcan_bundle WHERE running EXCEPT FROM _vulcan.declarations;
SET VARIABLE vulcan_done = 'setup';
RESET VARIABLE vulcan_after;
