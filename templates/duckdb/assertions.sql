{# Runs `checks` on `examined`, and notes in the batch their warnings and its number of rows, which is `count`.
   Checks of rows and of plain keys wait for a probe, which can clear them all in one scan. #}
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
{% set suspicions = {"rows": "_vulcan.has_failing()", "duplicates": "getvariable('vulcan_repeats')"} %}
{% set earlier = "list_concat(getvariable('vulcan_findings'), " %}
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
{% set only_probed = loop.length == 1 and not on.others %}
{% if probed or loop.first %}{% with is_first = loop.first %}{% include "probe.sql" %}{% endwith %}{% endif %}
{% if probed %}
{% set if_suspect = "/* vulcanc: if batch.doubt */ " if only_probed %}
{% if on.keys %}
{% set test %}SELECT {% for _, check in on.keys %}{{ is_repeated(check, examined) }}{{ " OR " if not loop.last }}{% endfor %}{% endset %}
{{ if_suspect }}SET VARIABLE vulcan_repeats = _vulcan.repeats({{ test | statement | dollar("sql") }});
{% endif %}
{% set suspects %}
{{ suspicions.rows if on.rows }}{{ " OR " if on.rows and on.keys }}{{ suspicions.duplicates if on.keys }}, {{ ("\n" ~ branches(probed, examined, on.rows and on.keys and suspicions)) | statement | dollar("sql") }}
{%- endset %}
{% if only_probed %}
{{ if_suspect }}SET VARIABLE vulcan_batch = _vulcan.verdict_on({{ suspects }});
{% else %}
SET VARIABLE vulcan_findings = {{ earlier if not loop.first }}_vulcan.findings({{ suspects }}){{ ")" if not loop.first }};
{% endif %}
{% endif %}
{% if on.others %}
{% set follows = probed or not loop.first %}
SET VARIABLE vulcan_findings = {{ earlier if follows }}(SELECT list(finding) FROM (SELECT _vulcan.finding(assertion, offender) AS finding FROM (
{{ branches(on.others, examined) }}) AS checks (assertion, offender){{ loading }} GROUP BY assertion)){{ ")" if follows }};
{% endif %}
{% if loop.last and not only_probed %}
SET VARIABLE vulcan_batch = _vulcan.verdict();
{% endif %}
{% else %}
{% with is_first = true %}{% include "probe.sql" %}{% endwith %}
{% endfor %}
