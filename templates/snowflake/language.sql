{#
  How Snowflake Scripting spells blocks, variables and calls. A step's fields are JSON in the variable
  `vulcan`, since text can be bound wherever a value can. Its parameters are session variables.
#}
{% set types = {"text": "VARCHAR", "key": "VARCHAR", "primary": "VARCHAR", "json": "VARCHAR", "boolean": "BOOLEAN", "integer": "INTEGER",
  "moment": "TIMESTAMP_NTZ", "edges": "VARCHAR", "stored_edges": "VARCHAR", "as_text": "VARCHAR", "as_integer": "INTEGER"} %}
{% set storage, start_file, end_file = "", "", "" %}
{% set temporary = "_vulcan." %}
{% set client = "snow sql --enable-templating NONE -f run.sql" %}
{% set precise = "'YYYY-MM-DD HH24:MI:SS.FF6'" %}

{% macro read(name, type) %}GET(PARSE_JSON(:vulcan), '{{ name }}')::{{ "VARCHAR::" if type == "moment" }}{{ types[type] }}{% endmacro %}
{% macro get(name, type="boolean") %}{{ read(name, type) }}{% endmacro %}
{% macro plain(name) %}:{{ name }}{% endmacro %}
{% macro call(name, arguments="") %}CALL _vulcan.{{ name }}(:vulcan{{ ", " ~ arguments if arguments != "" }}) INTO :vulcan;{% endmacro %}

{# OBJECT_INSERT leaves a NULL out. #}
{% macro with_fields(values) %}
{% from "fields.sql" import all %}
{% set given = values | rejectattr(1, "eq", "NULL") | list %}
TO_JSON({{ "OBJECT_INSERT(" * given | length }}OBJECT_DELETE(PARSE_JSON(:vulcan), '{{ values | map(attribute=0) | join("', '") }}')
{%- for name, value in given %},
    '{{ name }}', {{ "TO_CHAR(" ~ value ~ ", " ~ precise ~ ")" if all[name] == "moment" else "CAST(" ~ value ~ " AS " ~ types[all[name]] ~ ")" }}){% endfor %})
{%- endmacro %}
{% macro assign(values) %}vulcan := (SELECT {{ with_fields(values) }});{% endmacro %}
{% macro assign_row(names, select) %}
{% set found = namespace(values=[]) %}
{% for name in names %}{% set found.values = found.values + [[name, "found." ~ name]] %}{% endfor %}
vulcan := (SELECT {{ with_fields(found.values) }} FROM ({{ select }}) AS found);
{%- endmacro %}
{# Only outside a query is a variable written without its colon. #}
{% macro assign_plain(values, queries=false) %}
{% for name, value in values %}{{ name }} := {{ "(SELECT " ~ value ~ ")" if queries else value }};{{ "\n  " if not loop.last }}{% endfor %}
{% endmacro %}

{% macro setting(name) %}NULLIF(GETVARIABLE('VULCAN_{{ name | upper }}'), ''){% endmacro %}
{% macro remember(name, value) %}SET vulcan_{{ name }} = {{ value }};{% endmacro %}
{# SET refuses an expression that it cannot fold to a constant, unless that is a query. #}
{% set start_run = "SET (vulcan_done, vulcan_blocker) = ('', '');\nSET vulcan_clock = (SELECT TO_CHAR(SYSDATE(), " ~ precise ~ "));" %}
{% set end_run = "SET (vulcan_clock, vulcan_blocker) = ('', '');" %}
{% macro after(step) %}SET vulcan_blocker = (SELECT IFF($vulcan_done = '', {{ step | literal }}, '')); SET vulcan_done = '';{% endmacro %}
{% macro use_setting(name, value) %}{{ call("use_setting", name | literal ~ ", " ~ value | literal) }}{% endmacro %}

{# Clients cut a file at each semicolon outside a string. #}
{% macro enclosed(block) %}
{% if "$$" in block %}'
{{ block | replace("\\", "\\\\") | replace("'", "''") }}
'
{%- else %}$$
{{ block }}
$$
{%- endif %}
{% endmacro %}

{% macro routine(name, parameters=[], locals=[], prefix="the_") %}
{% from "routine.sql" import lowered, listed %}
CREATE OR REPLACE PROCEDURE _vulcan.{{ name }}(fields VARCHAR{{ ", " ~ listed(parameters, prefix, "", ", ") if parameters }}) COPY GRANTS RETURNS VARCHAR LANGUAGE SQL EXECUTE AS CALLER AS $$
DECLARE
  vulcan VARCHAR DEFAULT fields;
{% if locals %}
  {{ listed(locals, prefix, ";", "\n  ") }}
{% endif %}
BEGIN
{{ lowered(caller(), prefix) }}  RETURN vulcan;
END;
$$;
{% endmacro %}

{% macro block(body) %}
{% set code %}
DECLARE
  vulcan VARCHAR DEFAULT '{}';
  vulcan_error VARCHAR;
BEGIN
{{ body }}  RETURN {{ get("result", "text") }};
EXCEPTION
  WHEN OTHER THEN
    vulcan_error := SQLERRM;
    {{ call("fail_step", ":vulcan_error") }}
    RAISE;
END;
{%- endset %}
{{ enclosed(code) }}
{%- endmacro %}
{% macro bare_block(statement) %}{{ enclosed("BEGIN\n  " ~ statement ~ "\nEND;") }}{% endmacro %}

{# A transaction must begin and end in the same procedure. #}
{% macro transaction() %}
  BEGIN
  BEGIN TRANSACTION;
{{ caller() }}  COMMIT;
  EXCEPTION WHEN OTHER THEN ROLLBACK; RAISE;
  END;
{% endmacro %}

{% macro procedure(name, body, parameters="") %}
CREATE OR REPLACE PROCEDURE {{ name }}({{ parameters }}) COPY GRANTS RETURNS VARCHAR LANGUAGE SQL EXECUTE AS CALLER AS {{ body }};
{%- endmacro %}
{% macro script(name, body, bare=none) %}EXECUTE IMMEDIATE {{ body }};{% endmacro %}

{% macro create_temporary(name) %}CREATE OR REPLACE TEMPORARY TABLE {{ name }}{% endmacro %}
{% macro stage(name) %}{{ name }}{% endmacro %}
{% macro create_stage(name, columns) %}CREATE TEMPORARY TABLE {{ name }}{{ columns }} AS{% endmacro %}
{% macro create_twin(name) %}CREATE TEMPORARY VIEW {{ name }} AS{% endmacro %}

{% macro text(statement) %}'{{ statement | for_binding | replace("\\", "\\\\") | replace("'", "''") }}'{% endmacro %}

{# Times are written in as text: a view cannot hold a variable, and other DDL does not convert one's type. #}
{% macro run(statement) %}{{ call("run", text(statement)) if statement | time_variables or "@window_start" in statement else statement ~ ";" }}{% endmacro %}
{% set define, hook = run, run %}
{% macro check(arguments, offending) %}{{ call("check_rows", arguments ~ ", " ~ text(offending)) }}{% endmacro %}

{% macro time_format(format) %}
{{ format | time_format({"Y": "YYYY", "y": "YY", "m": "MM", "b": "MON", "B": "MMMM", "d": "DD", "H": "HH24", "I": "HH12", "p": "AM", "M": "MI", "S": "SS", "f": "FF6"}, '"') | literal }}
{%- endmacro %}
