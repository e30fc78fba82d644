{# A batch of a model that holds history, by way of a stage whose columns the engine works out. #}
-- Stage the query's rows.
{% if first_query %}
{% set first_rows %}{% with query = first_query %}{% include "rows.sql" %}{% endwith %}{% endset %}
CREATE TABLE IF NOT EXISTS {{ target }} AS SELECT * FROM (
{{ first_rows }}
) LIMIT 0;
{% endif %}
CREATE OR REPLACE TEMPORARY TABLE vulcan_stage AS
{% if first_query %}
SELECT * FROM (
{{ first_rows }}
) WHERE _vulcan.loading() AND {{ sql.first_load }} UNION ALL SELECT * FROM (
{{ rows }}
) WHERE _vulcan.loading() AND NOT {{ sql.first_load }};
{% elif in_window %}
{{ rows }};
{% elif write.how == "scd2" %}
{{ rows }}
WHERE _vulcan.loading();
{% else %}
SELECT * FROM (
{{ rows }}
) WHERE _vulcan.loading();
{% endif %}
{% if write.how == "scd2" and not columns_known %}
SET VARIABLE vulcan_batch = _vulcan.distinct_columns('vulcan_stage', {{ write.valid_from | literal }}, {{ write.valid_to | literal }});
{% endif %}
{% with examined = "vulcan_stage" %}{% include "key_checks.sql" %}{% endwith %}

-- Write them. Nobody else sees this before the commit.
CREATE TABLE IF NOT EXISTS {{ target }} AS FROM vulcan_stage LIMIT 0;
{% if ignores_new_columns %}
SET VARIABLE vulcan_columns = (SELECT list(column_name) FROM (DESCRIBE {{ target }}));
CREATE OR REPLACE TEMPORARY TABLE vulcan_stage AS SELECT COLUMNS(lambda name: name IN getvariable('vulcan_columns')) FROM vulcan_stage;
{% endif %}
{% if compares_columns %}
SET VARIABLE vulcan_batch = _vulcan.same_columns({{ target | literal }}, names_known => {{ "true" if columns_known else "false" }});
{% endif %}
{% if write.how == "unique_key" and not pre_statements %}
INSERT INTO {{ target }} BY NAME FROM vulcan_stage WHERE _vulcan.batch().first;
{% set merged = "(FROM vulcan_stage WHERE NOT _vulcan.batch().first)" %}
{% endif %}
{% include "writes/" ~ write.how ~ ".sql" +%}
