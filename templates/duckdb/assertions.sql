{# Runs `checks` on `examined`, and leaves in `checked.verdict` the expression that judges them. Checks of rows and of
   plain keys wait for a probe, which finds in one scan whether any row fails, and whether each key only ever rises. #}
{% macro branches(some, examined, condition=none) %}
{% for position, check in some %}
  {{ "UNION ALL " if not loop.first }}SELECT ({{ position }}, {{ check.name | literal }}, {{ check.source | literal }}, {{ "true" if check.blocking else "false" }}), to_json(vulcan_row)
  FROM ({% include "offenders.sql" %}) AS vulcan_row{{ " WHERE " ~ condition[check.offenders.shape] if condition else " WHERE NOT _vulcan.batch().first" if check.repeats_key }}
{% endfor %}
{% endmacro %}
{# Numbers sort faster than they group, the more so if they are nearly in order. #}
{% macro is_repeated(check, examined) %}
{% set key, later = check.numeric_key, " WHERE NOT _vulcan.batch().first" if check.repeats_key %}
{% if key %}(SELECT count(rising) < count(*) - 1 FROM (SELECT CASE WHEN {{ key }} > lag({{ key }}) OVER () THEN 1 END AS rising FROM (SELECT {{ key }} FROM {{ examined }}{{ later }} ORDER BY 1)))
{%- else %}EXISTS (FROM ({% include "offenders.sql" %}){{ later }})
{%- endif %}
{% endmacro %}
{% set loading = " WHERE _vulcan.loading()" if kind and kind not in ["VIEW", "FULL"] %}
{% set suspicions = {"rows": "getvariable('vulcan_probe').failing", "duplicates": "getvariable('vulcan_repeats')"} %}
{% set earlier = "list_concat(getvariable('vulcan_findings'), " %}
{% set checked.verdict = "_vulcan.verdict()" if checks else "NULL" %}
{% for some in range(1, checks | length + 1) | zip(checks) | batch(100) %}
{% set on = namespace(rows=[], keys=[], others=[]) %}
{% for pair in some %}
{% set offenders = pair[1].offenders %}
{% if offenders.shape == "rows" %}{% set on.rows = on.rows + [pair] %}
{% elif offenders.key and not offenders.condition and "@" not in offenders.key | join %}{% set on.keys = on.keys + [pair] %}
{% else %}{% set on.others = on.others + [pair] %}
{% endif %}
{% endfor %}
{% set probed = on.rows + on.keys %}
{% set checked.counted = probed | length > 0 %}
{% if probed %}
SET VARIABLE vulcan_probe = (SELECT {count: count(*){{ ", failing: bool_or(failing)" if on.rows }}{{ ", unordered: count(rising) < count(*) - 1" if on.keys }}} FROM (SELECT
{% if on.rows %}
  {%+ for _, check in on.rows %}({{ check.offenders.predicate }}){{ " OR " if not loop.last }}{% endfor %} AS failing{{ "," if on.keys }}
{% endif %}
{% if on.keys %}
  CASE WHEN {% for _, check in on.keys %}{{ check.offenders.key[0] }} > lag({{ check.offenders.key[0] }}) OVER (){{ " AND " if not loop.last }}{% endfor %} THEN 1 END AS rising
{% endif %}
  FROM {{ examined }}{{ loading }}));
{% if on.keys %}
{% set test %}SELECT {% for _, check in on.keys %}{{ is_repeated(check, examined) }}{{ " OR " if not loop.last }}{% endfor %}{% endset %}
SET VARIABLE vulcan_repeats = _vulcan.repeats({{ test | statement | dollar("sql") }});
{% endif %}
{% set suspects %}
{{ suspicions.rows if on.rows }}{{ " OR " if on.rows and on.keys }}{{ suspicions.duplicates if on.keys }}, {{ ("\n" ~ branches(probed, examined, on.rows and on.keys and suspicions)) | statement | dollar("sql") }}
{%- endset %}
{% if loop.length == 1 and not on.others %}
{% set checked.verdict = "_vulcan.verdict_on(" ~ suspects ~ ")" %}
{% else %}
SET VARIABLE vulcan_findings = {{ earlier if not loop.first }}_vulcan.findings({{ suspects }}){{ ")" if not loop.first }};
{% endif %}
{% endif %}
{% if on.others %}
{% set follows = probed or not loop.first %}
SET VARIABLE vulcan_findings = {{ earlier if follows }}(SELECT list(finding) FROM (SELECT _vulcan.finding(assertion, offender) AS finding FROM (
{{ branches(on.others, examined) }}) AS checks (assertion, offender){{ loading }} GROUP BY assertion)){{ ")" if follows }};
{% endif %}
{% endfor %}
