{#
  How MySQL spells blocks, variables and calls. A step's fields are the user variables `@vulcan.name`,
  and its parameters `@vulcan_name`. There are no stored functions, which only a privileged user may
  create while the binary log is on.
#}
{% set types = {"text": "LONGTEXT", "key": "VARCHAR(255)", "primary": "VARCHAR(255) PRIMARY KEY", "json": "JSON", "boolean": "BOOLEAN", "integer": "BIGINT",
  "moment": "DATETIME(6)", "edges": "LONGTEXT", "stored_edges": "JSON", "as_text": "CHAR", "as_integer": "SIGNED"} %}
{% set storage = " ENGINE = InnoDB" %}
{% set locks = true %}
{% set temporary = "_vulcan." %}
{% set client = "mysql DATABASE < run.sql" %}

{% macro read(name, type) %}{% if type == "moment" %}CAST(@vulcan.{{ name }} AS DATETIME(6)){% else %}@vulcan.{{ name }}{% endif %}{% endmacro %}
{% macro get(name, type="boolean") %}{{ read(name, type) }}{% endmacro %}
{% macro plain(name) %}{{ name }}{% endmacro %}
{% macro call(name, arguments="") %}CALL _vulcan_routines.{{ name }}({{ arguments }});{% endmacro %}

{# A statement keeps the type that a variable had when it first ran, so even NULL has one. #}
{% macro assign(values) %}
{% from "fields.sql" import all %}
{% set casts = {"moment": "DATETIME(6)", "text": "CHAR", "edges": "CHAR"} %}
SET {% for name, value in values %}@vulcan.{{ name }} = CAST({{ value }} AS {{ casts[all[name]] or "SIGNED" }}){{ (",\n    " if value | length > 20 or loop.index % 3 == 0 else ", ") if not loop.last }}{% endfor %};
{%- endmacro %}
{% macro assign_row(names, select) %}{{ select }}
    INTO @vulcan.{{ names | join(", @vulcan.") }};{% endmacro %}
{% macro assign_plain(values, queries=false) %}SET {% for name, value in values %}{{ name }} = {{ value }}{{ ",\n    " if not loop.last }}{% endfor %};{% endmacro %}

{% macro setting(name) %}NULLIF(CAST(@vulcan_{{ name }} AS CHAR), ''){% endmacro %}
{% macro remember(name, value) %}SET @vulcan_{{ name }} = {{ value }};{% endmacro %}
{% set start_run = "SET @vulcan_clock = CAST(UTC_TIMESTAMP(6) AS CHAR), @vulcan_done = '', @vulcan_blocker = '';" %}
{% set end_run = "SET @vulcan_clock = '', @vulcan_blocker = '';" %}
{% macro after(step) %}SET @vulcan_blocker = IF(@vulcan_done = '', {{ step | literal }}, ''), @vulcan_done = '';{% endmacro %}
{% macro use_setting(name, value) %}{{ call("use_setting", name | literal ~ ", " ~ value | literal) }}{% endmacro %}

{#
  A procedure keeps the mode in which it was created. The bundle's strings and names are written for
  this one. Under NO_ZERO_DATE, MySQL rejects the default that it gives a subquery's date itself.
#}
{% set start_file = "SET NAMES utf8mb4, @vulcan_mode = @@sql_mode, sql_mode = REGEXP_REPLACE(CONCAT(@@sql_mode, ',STRICT_ALL_TABLES'), 'NO_BACKSLASH_ESCAPES|ANSI(_QUOTES)?|NO_ZERO_DATE|TRADITIONAL', '');" %}
{% set end_file = "SET sql_mode = @vulcan_mode;" %}

{% macro routine(name, parameters=[], locals=[], prefix="the_") %}
{% from "routine.sql" import lowered, listed %}
CREATE PROCEDURE IF NOT EXISTS _vulcan_routines.{{ name }}({{ listed(parameters, prefix, "", ", ") }}) SQL SECURITY INVOKER
BEGIN
{% if locals %}
  {{ listed(locals, "DECLARE " ~ prefix, ";", "\n  ") }}
{% endif %}
{{ lowered(caller(), prefix) }}END;;
{% endmacro %}

{% macro block(body) %}
BEGIN
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN GET DIAGNOSTICS CONDITION 1 @vulcan_message = MESSAGE_TEXT; {{ call("undo_step") }} RESIGNAL; END;
{{ body }}END
{%- endmacro %}
{% macro bare_block(statement) %}BEGIN {{ statement }} END{% endmacro %}

{% macro transaction() %}
  START TRANSACTION;
{{ caller() }}  COMMIT;
{% endmacro %}

{% macro procedure(name, body, parameters="") %}
DROP PROCEDURE IF EXISTS {{ name }};
DELIMITER ;;
CREATE PROCEDURE {{ name }}({{ parameters }}) SQL SECURITY INVOKER
{{ body }};;
DELIMITER ;
{%- endmacro %}

{# MySQL has no anonymous blocks. In a procedure, a name without a schema means one in the procedure's own. #}
{% macro script(name, body, bare=none) %}
{% set own = ("" if (body | names_bare_table if bare is none else bare) else "_vulcan.") ~ "vulcan_script_" ~ name | digest %}
{{ start_file }}
{{ call("lock_name", name | literal) }}
{{ procedure(own, body) }}
CALL {{ own }}();
DROP PROCEDURE {{ own }};
{{ call("unlock_name", name | literal) }}
{{ end_file }}
{%- endmacro %}

{% macro create_temporary(name) %}DROP TEMPORARY TABLE IF EXISTS {{ name }};
  CREATE TEMPORARY TABLE {{ name }}{% endmacro %}

{# The catalog does not list a temporary table's columns, so the stage is a real one. #}
{% macro stage(name) %}{{ name }}{% endmacro %}
{% macro create_stage(name, columns) %}CREATE TABLE {{ name }}{{ columns }}{{ storage }} AS{% endmacro %}
{% macro create_twin(name) %}CREATE SQL SECURITY INVOKER VIEW {{ name }} AS{% endmacro %}

{# A time variable is the user variable of its name, which holds text. #}
{% macro variable(use) %}
{% set type = {"date": "DATE", "dt": "DATETIME(6)", "dtntz": "DATETIME(6)", "epoch": "DECIMAL(13, 3)", "millis": "SIGNED", "hour": "SIGNED"}[use.form] %}
{% if type and not use.in_string %}CAST(@{{ use.name }} AS {{ type }}){% else %}@{{ use.name }}{% endif %}
{% endmacro %}
{% macro run(statement) %}{{ statement | bind(variable) }};{% endmacro %}

{# The table outlives the run, and so does an index on it. MySQL has no IF NOT EXISTS for one. #}
{% macro hook(statement) %}
{% set indexing = statement | plain_index %}
{% if indexing %}BEGIN DECLARE CONTINUE HANDLER FOR 1061, 1068 BEGIN END; {{ run(indexing) }} END;{% else %}{{ run(statement) }}{% endif %}
{% endmacro %}

{% macro text(statement) %}'{{ statement | for_binding | replace("\\", "\\\\") | replace("'", "''") | replace("\r", "\\r") }}'{% endmacro %}

{# A view cannot hold a variable. #}
{% macro define(statement) %}
{% if statement | time_variables %}
{{ call("bind", text(statement)) }}
  PREPARE vulcan_view FROM @vulcan.value; EXECUTE vulcan_view;
{%- else %}{{ statement }};
{%- endif %}
{% endmacro %}

{% macro check(arguments, offending) %}
{# Only a subquery finds a name for an output that is too long to be its own. #}
{{ run("CREATE TEMPORARY TABLE _vulcan.offenders AS " ~ (offending if offending is startingwith("SELECT * ") else "SELECT * FROM (" ~ offending ~ ") AS offending")) }}
  {{ call("check_rows", arguments ~ ", NULL") }}
{%- endmacro %}

{% macro time_format(format) %}
{{ format | time_format({"Y": "%Y", "y": "%y", "m": "%m", "b": "%b", "B": "%M", "d": "%d", "j": "%j", "H": "%H", "I": "%h", "p": "%p", "M": "%i", "S": "%s", "f": "%f"}, "") | literal }}
{%- endmacro %}
