{% for check in checks %}
SET VARIABLE vulcan_batch = (SELECT _vulcan.check({{ check.name | literal }}, {{ check.source | literal }}, vulcan_row{{ ", blocking => false" if not check.blocking }})
  FROM ({% include "offenders.sql" %}) AS vulcan_row{{ " WHERE _vulcan.loading()" if kind not in ["VIEW", "FULL"] }});
{% endfor %}
SET VARIABLE vulcan_batch = _vulcan.verdict();
{# The line above ends with a line break. #}
