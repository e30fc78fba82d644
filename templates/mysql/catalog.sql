{# How the routines handle text, JSON and column types on MySQL. #}
{% import "times.sql" as time %}
{% set length, item, current_schema = "CHAR_LENGTH", "each_one.item", "(SELECT NULLIF(home, '') FROM _vulcan.ledger)" %}
{% set misnamed, naming = "schema_name IS NULL OR catalog_name IS NOT NULL", "a name on MySQL is DATABASE.TABLE, or TABLE if the connection names a database" %}
{% set exact = "CHARACTER SET utf8mb4 COLLATE utf8mb4_bin" %}
{% macro contains(text, part) %}INSTR({{ text }}, {{ part }}) > 0{% endmacro %}
{% macro same(one, other) %}{{ one }} <=> {{ other }}{% endmacro %}
{% macro listed(value, separator, order) %}GROUP_CONCAT({{ value }} ORDER BY {{ order }} SEPARATOR {{ separator | literal }}){% endmacro %}
{% macro quoted(name) %}CONCAT('`', REPLACE({{ name }}, '`', '``'), '`'){% endmacro %}
{% macro string(text) %}QUOTE({{ text }}){% endmacro %}
{% macro folded(name) %}LOWER({{ name }}){% endmacro %}
{% macro stage_name(name) %}{{ name }}{% endmacro %}
{% macro format_by(moment, format) %}DATE_FORMAT({{ moment }}, {{ format }}){% endmacro %}
{% macro weekday(moment) %}DAYOFWEEK({{ moment }}) - 1{% endmacro %}
{% macro in_zone(moment, zone) %}CONVERT_TZ({{ moment }}, '+00:00', IF({{ zone }} = 'UTC', '+00:00', {{ zone }})){% endmacro %}

{% macro json_string(text) %}JSON_QUOTE({{ text }}){% endmacro %}
{% macro has(json, key) %}(JSON_EXTRACT({{ json }}, '$.{{ key }}') IS NOT NULL){% endmacro %}
{% macro json_at(json, path) %}CAST(JSON_EXTRACT({{ json }}, '$.{{ path }}') AS CHAR){% endmacro %}
{% macro text_at(json, path) %}JSON_UNQUOTE(JSON_EXTRACT({{ json }}, '$.{{ path }}')){% endmacro %}
{% macro each(json, key=none) %}JSON_TABLE({{ json }}, '${{ "." ~ key if key }}[*]' COLUMNS (item VARCHAR(255) {{ exact }} PATH '$')) AS each_one{% endmacro %}
{% macro pairs(json) %}JSON_TABLE({{ json }}, '$[*]' COLUMNS (place FOR ORDINALITY, one VARCHAR(255) {{ exact }} PATH '$[0]', two TEXT {{ exact }} PATH '$[1]')){% endmacro %}

{# A client shows only result sets. #}
{% macro show(message, heading) %}  SELECT {{ message }} AS {{ heading }};
{% endmacro %}

{# The user variables that the author's SQL reads. ASCII text takes the collation of whatever column it meets. #}
{% macro share_times() %}
  SET @vulcan_statement = CONCAT('SET @window_start = ', IF(@column_start REGEXP '^[ -~]*$', '_ascii', ''), QUOTE(COALESCE(@column_start, '')),
    ', @window_end = ', IF(@column_end REGEXP '^[ -~]*$', '_ascii', ''), QUOTE(COALESCE(@column_end, ''))
{%- for bound, field in time.bounds | items %}{% for form in time.forms %},
    ', @{{ bound }}_{{ form }} = _ascii', QUOTE({{ time.text("@" ~ field, form) }}){% endfor %}{% endfor %});
  CALL execute_sql(@vulcan_statement);
{% endmacro %}

{% set assigned = "target." %}
{% set adding, retyping, dropping, drop_one = ["", "ADD COLUMN "], ["", "MODIFY COLUMN ", " "], "", "DROP COLUMN " %}
{% set before_reshape, before_delete = "    CALL free_columns();", "      CALL may_delete();" %}
{% macro revoke(privilege, account) %}CONCAT('REVOKE IF EXISTS ', {{ privilege }}, ' ON ', @target, ' FROM ', {{ account }}, ' IGNORE UNKNOWN USER'){% endmacro %}

{# Types as the catalog writes them: `int unsigned`, `decimal(8,2)`, `varchar(9) COLLATE utf8mb4_bin`. An integer has half a digit to spare. #}
{% macro size(type, place) %}COALESCE(CAST(REGEXP_SUBSTR(SUBSTRING_INDEX({{ type }}, ' ', 1), '[0-9]+', 1, {{ place }}) AS SIGNED), 0){% endmacro %}
{% macro family(type) %}
CASE WHEN {{ type }} REGEXP '^((tiny|small|medium|big)?int|decimal)' THEN 'number' WHEN {{ type }} REGEXP '^[a-z]*(char|text)' THEN 'text' WHEN {{ type }} REGEXP '^[a-z]*(binary|blob)' THEN 'bytes'
          WHEN {{ type }} REGEXP '^(date|timestamp)' THEN 'moment' WHEN {{ type }} REGEXP '^(float|double)' THEN 'float' WHEN {{ type }} LIKE 'time%' THEN 'time' END
{%- endmacro %}
{% macro room(type) %}
CASE REPLACE(REGEXP_SUBSTR({{ type }}, '^[a-z]+'), 'blob', 'text') WHEN 'tinyint' THEN 2.5 WHEN 'smallint' THEN 4.5 WHEN 'mediumint' THEN 6.5 WHEN 'int' THEN 9.5 WHEN 'bigint' THEN 18.5
          WHEN 'tinytext' THEN 63 WHEN 'text' THEN 16383 WHEN 'mediumtext' THEN 4194303 WHEN 'longtext' THEN 1073741823 WHEN 'date' THEN -1 WHEN 'float' THEN 0 WHEN 'double' THEN 1
          WHEN 'timestamp' THEN {{ size(type, 1) }} - 0.5 ELSE {{ size(type, 1) }} - {{ size(type, 2) }} END + ({{ type }} LIKE '%int unsigned%') * 0.75
{%- endmacro %}
{% macro widens(old, new) %}
({{ old }} REGEXP '^(var)?binary[(]0[)]' OR ({{ family(old) }} = {{ family(new) }}
          AND {{ room(old) }} <= {{ room(new) }}
          AND {{ size(old, 2) }} <= {{ size(new, 2) }} AND ({{ old }} LIKE '%unsigned%') >= ({{ new }} LIKE '%unsigned%')))
{%- endmacro %}
