SET VARIABLE vulcan_batch = _vulcan.open({{ table | literal }}, {{ definition | literal }});
{% if window %}
{% with arguments = window %}{% include "next_window.sql" +%}{% endwith %}
{% include "unload.sql" +%}
{% else %}
SET VARIABLE vulcan_batch = _vulcan.once();
{% endif %}
RESET VARIABLE vulcan_results;
SET VARIABLE vulcan_results = _vulcan.with_result(_vulcan.outcome(), NULL, NULL);
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.progress();
SET VARIABLE vulcan_result = _vulcan.last_result();
