{# How the routines handle text, JSON and column types on Snowflake. #}
{% set length, item, current_schema, uuid, row_count = "LENGTH", "each_one.value::VARCHAR", "CURRENT_SCHEMA()", "UUID_STRING()", "SQLROWCOUNT" %}
{% set misnamed, naming = "schema_name IS NULL", "its name has no schema, and neither has the session" %}
{% macro contains(text, part) %}CONTAINS({{ text }}, {{ part }}){% endmacro %}
{% macro same(one, other) %}EQUAL_NULL({{ one }}, {{ other }}){% endmacro %}
{% macro listed(value, separator, order) %}NULLIF(LISTAGG({{ value }}, {{ separator | literal }}) WITHIN GROUP (ORDER BY {{ order }}), ''){% endmacro %}
{% macro quoted(name) %}CONCAT('"', REPLACE({{ name }}, '"', '""'), '"'){% endmacro %}
{% macro string(text) %}CONCAT('''', REPLACE(REPLACE({{ text }}, '\\', '\\\\'), '''', ''''''), ''''){% endmacro %}
{% macro folded(name) %}{{ name }}{% endmacro %}
{% macro stage_name(name) %}{{ name }}{% endmacro %}
{% macro format_by(moment, format) %}TO_CHAR({{ moment }}, {{ format }}){% endmacro %}
{% macro weekday(moment) %}MOD(DAYOFWEEKISO({{ moment }}), 7){% endmacro %}
{% macro in_zone(moment, zone) %}CONVERT_TIMEZONE('UTC', {{ zone }}, {{ moment }}){% endmacro %}

{% macro json_string(text) %}TO_JSON(TO_VARIANT({{ text }})){% endmacro %}
{% macro at(json, path) %}GET_PATH(PARSE_JSON({{ json }}), '{{ path }}'){% endmacro %}
{% macro has(json, key) %}({{ at(json, key) }} IS NOT NULL){% endmacro %}
{% macro json_at(json, path) %}TO_JSON({{ at(json, path) }}){% endmacro %}
{% macro text_at(json, path) %}{{ at(json, path) }}::VARCHAR{% endmacro %}
{% macro each(json, key=none) %}TABLE(FLATTEN(INPUT => {{ at(json, key) if key else "PARSE_JSON(" ~ json ~ ")" }})) AS each_one{% endmacro %}
{# IN takes a query only in WHERE. #}
{% macro among(text, json) %}ARRAY_CONTAINS(TO_VARIANT({{ text }}), PARSE_JSON({{ json }})::ARRAY){% endmacro %}
{% macro pairs(json) %}(SELECT each_one.index AS place, GET(each_one.value, 0)::VARCHAR AS one, GET(each_one.value, 1)::VARCHAR AS two FROM {{ each(json) }}){% endmacro %}

{# Runs a statement whose rows are then in `answer`. LAST_QUERY_ID could name one that Scripting ran for itself. #}
{% macro ask(statement) %}EXECUTE IMMEDIATE {{ statement }}; LET answer_id VARCHAR := SQLID;{% endmacro %}
{% set answer = "TABLE(RESULT_SCAN(:answer_id))" %}

{% set protects, before_reshape = true, "    CALL may_reshape();" %}
{% set on_error = "EXCEPTION WHEN OTHER THEN" %}
{# The ledger has none of the tables' policies, so it keeps a finding without its rows. These stand in text or in JSON. #}
{% macro logged(text) %}REGEXP_REPLACE({{ text }}, '\n  [{].*|\\\\n  [{]([^"\\\\]|\\\\[^n])*', ''){% endmacro %}
{% set assigned = "" %}
{% set adding, retyping, dropping, drop_one = ["ADD COLUMN ", ""], ["ALTER ", "COLUMN ", " SET DATA TYPE "], "DROP COLUMN ", "" %}
{% macro revoke(privilege, role) %}CONCAT('REVOKE ', {{ privilege }}, ' ON ', @object_kind, ' ', @target, ' FROM ROLE ', {{ role }}){% endmacro %}

{# Types as DESCRIBE writes them: `NUMBER(38,0)`, `VARCHAR(9)`. #}
{% macro size(type, place) %}COALESCE(REGEXP_SUBSTR({{ type }}, '[0-9]+', 1, {{ place }})::INTEGER, 0){% endmacro %}
{% macro widens(old, new) %}
(SPLIT_PART({{ old }}, '(', 1) = SPLIT_PART({{ new }}, '(', 1)
          AND {{ size(old, 1) }} - {{ size(old, 2) }} <= {{ size(new, 1) }} - {{ size(new, 2) }} AND {{ size(old, 2) }} <= {{ size(new, 2) }})
{%- endmacro %}
