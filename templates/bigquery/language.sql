{#
  How BigQuery spells blocks, variables and calls. A step's fields are the STRUCT `vulcan`, and its
  parameters the rows of the temporary table `vulcan_parameters`.
#}
{% set types = {"text": "STRING", "key": "STRING", "primary": "STRING", "json": "STRING", "boolean": "BOOL", "integer": "INT64",
  "moment": "DATETIME", "edges": "ARRAY<DATETIME>", "stored_edges": "ARRAY<DATETIME>", "as_text": "STRING", "as_integer": "INT64"} %}
{% set storage, start_file, end_file = "", "", "" %}
{% set temporary = "_SESSION.vulcan_" %}
{% set client = "bq query --use_legacy_sql=false < run.sql" %}

{% macro read(name, type) %}vulcan.{{ name }}{% endmacro %}
{% macro get(name, type="boolean") %}vulcan.{{ name }}{% endmacro %}
{% macro plain(name) %}{{ name }}{% endmacro %}
{% macro call(name, arguments="") %}CALL _vulcan.{{ name }}(vulcan{{ ", " ~ arguments if arguments != "" }});{% endmacro %}

{% macro fields_type() %}
{% from "fields.sql" import all %}
STRUCT<{% for name, type in all | items %}{{ name }} {{ types[type] }}{{ ", " if not loop.last }}{% endfor %}>
{%- endmacro %}
{% macro assign(values) %}
{% from "fields.sql" import all %}
SET vulcan = (SELECT AS STRUCT vulcan.* REPLACE (
{%- for name, value in values %}CAST({{ value }} AS {{ types[all[name]] }}) AS {{ name }}{{ (",\n    " if value | length > 20 or loop.index % 3 == 0 else ", ") if not loop.last }}{% endfor %}));
{%- endmacro %}
{% macro assign_row(names, select) %}
SET vulcan = (SELECT AS STRUCT vulcan.* REPLACE ({% for name in names %}found.{{ name }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %})
    FROM ({{ select }}) AS found);
{%- endmacro %}
{% macro assign_plain(values, queries=false) %}
{% if values | length == 1 %}SET {{ values[0][0] }} = {{ values[0][1] }};
{%- else %}SET ({{ values | map(attribute=0) | join(", ") }}) = (
    {{ values | map(attribute=1) | join(",\n    ") }});
{%- endif %}
{% endmacro %}

{% set open_parameters = "CREATE TEMP TABLE IF NOT EXISTS vulcan_parameters (name STRING, value STRING);" %}
{% macro setting(name) %}(SELECT NULLIF(MAX(value), '') FROM _SESSION.vulcan_parameters WHERE name = '{{ name }}'){% endmacro %}
{% macro remember(name, value) %}
DELETE FROM _SESSION.vulcan_parameters WHERE name = '{{ name }}'; INSERT INTO _SESSION.vulcan_parameters VALUES ('{{ name }}', {{ value }});
{%- endmacro %}
{% set start_run = open_parameters ~ "\n" ~ remember("clock", "CAST(CURRENT_DATETIME('UTC') AS STRING)") %}
{% set end_run = "DELETE FROM _SESSION.vulcan_parameters WHERE name = 'clock';" %}

{# `query_label` is one text, which a model writes as a list of pairs. #}
{% macro use_setting(name, value) %}
{% set texts = value | replace('"', "'") | split("'") | list %}
{% if name == "query_label" and texts | length > 3 %}
SET @@query_label = {% filter literal %}{% for pair in texts[1::2] | batch(2) %}{{ pair | join(":") }}{{ "," if not loop.last }}{% endfor %}{% endfilter %};
{%- else %}SET @@{{ name }} = {{ value }};
{%- endif %}
{% endmacro %}
{# The time zone cannot be NULL, and the end of the step puts it back. #}
{% macro drop_setting(name) %}{{ "SET @@" ~ name ~ " = NULL;" if name != "time_zone" }}{% endmacro %}

{# The tables that a routine names need not exist when it is created. #}
{% macro routine(name, parameters=[], locals=[], prefix="the_") %}
{% from "routine.sql" import lowered, listed %}
CREATE OR REPLACE PROCEDURE _vulcan.{{ name }}(
  INOUT vulcan {{ fields_type() }}{{ ",\n  " ~ listed(parameters, prefix, "", ", ") if parameters +}}
) OPTIONS (strict_mode = false)
BEGIN
{% if locals %}
  {{ listed(locals, "DECLARE " ~ prefix, ";", "\n  ") }}
{% endif %}
{{ lowered(caller(), prefix) }}END;
{% endmacro %}

{# A handler sees only the variables of the blocks around its own. #}
{% macro block(body) %}
BEGIN
  DECLARE vulcan DEFAULT _vulcan.no_fields();
  BEGIN
{{ body }}  EXCEPTION WHEN ERROR THEN
    {{ call("fail_step", "@@error.message") }}
    RAISE;
  END;
  SELECT vulcan.result;
END
{%- endmacro %}
{% macro bare_block(statement) %}BEGIN {{ statement }} END{% endmacro %}

{# A failed commit leaves nothing to roll back, and that error must not hide the first. #}
{% macro transaction() %}
  BEGIN
  BEGIN TRANSACTION;
{{ caller() }}  COMMIT TRANSACTION;
  EXCEPTION WHEN ERROR THEN BEGIN ROLLBACK TRANSACTION; EXCEPTION WHEN ERROR THEN END; RAISE;
  END;
{% endmacro %}

{% macro procedure(name, body, parameters="") %}
CREATE OR REPLACE PROCEDURE {{ name }}({{ parameters }}) OPTIONS (strict_mode = false)
{{ body }};
{%- endmacro %}
{% macro script(name, body, bare=none) %}{{ body }};{% endmacro %}

{% macro create_temporary(name) %}CREATE OR REPLACE TEMP TABLE {{ name }}{% endmacro %}

{# A stage has none of its table's policies, so it is a temporary table, which only this job can read. #}
{% set expiring = " OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 1 DAY))" %}
{% macro stage(name) %}@{stage}{% endmacro %}
{% macro create_stage(name, columns) %}CREATE TEMP TABLE {{ name }}{{ columns }} AS{% endmacro %}
{% macro create_twin(name) %}CREATE VIEW {{ name }}{{ expiring }} AS{% endmacro %}

{# Only a literal compares with dates and text alike, and is sure to prune partitions. So variables are filled in as text. #}
{% macro text(statement) %}
{% set bound = statement | recursion | join | for_binding %}
{% if '"""' in bound or bound[-1] in '"\\' or "\r" in bound or "\\\n" in bound %}{{ bound | literal }}{% else %}r"""{{ bound }}"""{% endif %}
{% endmacro %}
{% macro run(statement) %}{{ call("run", text(statement)) if "@" in statement else statement | recursion | join ~ ";" }}{% endmacro %}
{% macro define(statement) %}{{ call("run", text(statement)) if "@{stage}" in statement or statement | time_variables else statement | recursion | join ~ ";" }}{% endmacro %}
{% macro hook(statement) %}{{ define(statement) }}{% endmacro %}

{# `examine` encloses what follows this mark, and leaves a recursion before it. #}
{% set offenders_mark = "/* offenders */" %}
{% macro check(arguments, offending) %}
{% set before, recursion, rows = offending | recursion %}
{{ call("check_rows", arguments ~ ", " ~ text(recursion ~ offenders_mark ~ before ~ rows if recursion else offending)) }}
{%- endmacro %}
{% macro examined_by(offenders, examined) %}
{{ examined | unshadowed(offenders.predicate or offenders.query or offenders.key | join(", ") ~ ", " ~ (offenders.condition or "")) }}
{%- endmacro %}

{# BigQuery has microseconds only after the seconds. #}
{% macro time_format(format) %}{{ format | replace("%S.%f", "%E6S") | literal }}{% endmacro %}
