SET VARIABLE vulcan_batch = _vulcan.open({{ table | literal }}, {{ definition | literal }});
{% if window %}
SET VARIABLE vulcan_parents = (SELECT (entry -> 'waits_for')::VARCHAR[] FROM _vulcan.declarations WHERE name = {{ table | literal }});
SET VARIABLE vulcan_batch = _vulcan.wait_for(getvariable('vulcan_parents')::VARCHAR[]);
{% with arguments = window %}{% include "next_window.sql" +%}{% endwith %}
{% include "unload.sql" +%}
{% else %}
/* vulcanc: unless batch.first */ SET VARIABLE vulcan_batch = _vulcan.once();
{% endif %}
SET VARIABLE vulcan_batch = _vulcan.probed(NULL);
SET VARIABLE vulcan_results = _vulcan.own_result();
DELETE FROM _vulcan.models WHERE name = {{ table | literal }};
INSERT INTO _vulcan.models FROM _vulcan.progress();
SET VARIABLE vulcan_result = _vulcan.last_result();
