{% for some in checks | batch(100) %}
SET VARIABLE vulcan_findings = (SELECT list(finding) FROM (SELECT _vulcan.finding(assertion, offender) AS finding FROM (
{% for check in some %}
  {{ "UNION ALL " if not loop.first }}SELECT ({{ loop.index }}, {{ check.name | literal }}, {{ check.source | literal }}, {{ "true" if check.blocking else "false" }}), to_json(vulcan_row)
  FROM ({% include "offenders.sql" %}) AS vulcan_row
{% endfor %}
) AS checks (assertion, offender){{ " WHERE _vulcan.loading()" if kind not in ["VIEW", "FULL"] }} GROUP BY assertion));
SET VARIABLE vulcan_batch = _vulcan.verdict();
{% endfor %}
