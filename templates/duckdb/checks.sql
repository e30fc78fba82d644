{% set examined, checked = target, namespace() %}
BEGIN;
SET VARIABLE vulcan_results = _vulcan.begin({{ header.name | literal }});
SET VARIABLE vulcan_batch = _vulcan.step({{ header.name | literal }});
{% set body %}
{% include "assertions.sql" %}
SET VARIABLE vulcan_results = _vulcan.with_result('passed', NULL, {{ checked.verdict }});
{% endset %}
{% include "variables.sql" %}
INSERT INTO _vulcan.runs FROM _vulcan.log_entries();
SET VARIABLE vulcan_result = _vulcan.last_result();
COMMIT;
