{% set examined, count = target, "NULL" %}
{% set new_batch = (header.name | literal) ~ ", NULL, 'passed'" %}
BEGIN;
SET VARIABLE vulcan_now = _vulcan.begin({{ header.name | literal }});
SET VARIABLE vulcan_began = _vulcan.now();
{% set body %}{% include "assertions.sql" %}{% endset %}
{% include "variables.sql" %}
SET VARIABLE vulcan_results = _vulcan.own_result();
INSERT INTO _vulcan.runs FROM _vulcan.log_entries();
SET VARIABLE vulcan_result = _vulcan.last_result();
COMMIT;
