{# Row filters and column masks. Replacing a table keeps its filter, and its masks by name; a copy of its rows has neither. #}
{% import "spelling.sql" as sql %}

{#
  A row for each policy of `table`, with the column that is `masked`. The manual names two columns of these views
  otherwise than published queries do, so either name is taken.
#}
{% macro policies(table) %}
{% set at = table | place %}
(SELECT get_json_object(policy, '$.column_name') AS masked FROM (
{% for view in ["row_filters", "column_masks"] %}
    {{ "UNION ALL " if not loop.first }}SELECT lower(to_json(struct(*))) AS policy FROM system.information_schema.{{ view }} WHERE table_name = {{ at.table | lower | literal }}
{% endfor %}
  ) WHERE COALESCE(get_json_object(policy, '$.table_schema'), get_json_object(policy, '$.schema_name')) = {{ at.schema | lower | literal if at.schema else "lower(current_schema())" }}
    AND COALESCE(get_json_object(policy, '$.table_catalog'), get_json_object(policy, '$.catalog_name')) = {{ at.catalog | lower | literal if at.catalog else "lower(current_catalog())" }})
{%- endmacro %}

{# Before a stage is written. A catalog's grants reach its schemas. #}
{% macro keep_stage_private(name, table) %}
IF EXISTS {{ policies(table) }} THEN
{% set readers %}
EXISTS (SELECT 1 FROM (
    SELECT grantee, privilege_type FROM information_schema.schema_privileges WHERE schema_name = '_vulcan'
    UNION ALL SELECT grantee, privilege_type FROM information_schema.catalog_privileges WHERE catalog_name = current_catalog()
  ) WHERE replace(privilege_type, '_', ' ') IN ('SELECT', 'ALL PRIVILEGES') AND lower(grantee) <> lower(session_user()))
{%- endset %}
{{ sql.refuse(readers, (name ~ " has a row filter or a column mask, and others could read its staged rows without it. Revoke SELECT and ALL PRIVILEGES on the schema _vulcan and on its catalog") | literal) }}
END IF;
{%- endmacro %}

{# Before a table is replaced by one with `columns` or, if they are unknown, those of `query`. #}
{% macro keep_masks(name, table, columns, query=none) %}
{% set names %}
{% if columns %}array({% for column in columns %}{{ column.name | trim("`") | replace("``", "`") | lower | literal }}{{ ", " if not loop.last }}{% endfor %})
{%- else %}{{ sql.column_names("(\n" ~ query ~ "\n)") }}
{%- endif %}
{% endset %}
{{ sql.refuse("EXISTS (SELECT 1 FROM " ~ policies(table) ~ "\n  WHERE masked IS NOT NULL AND NOT array_contains(" ~ names ~ ", masked))", (name ~ " has a mask on a column that its query no longer gives, and a renamed column would lose it. Rename or drop that column in the table first") | literal) }}
{%- endmacro %}

{# Before stored rows are copied or the table is dropped. The policy may hide rows from the run too, and nothing tells whether it does. #}
{% macro refuse_policies(name, table) %}
SELECT raise_error({{ (name ~ " has a row filter or a column mask, so copying or dropping it could expose or lose rows. Revoke its readers, drop the policy, migrate, and then set the policy and the grants again") | literal }}) AS refusal
FROM {{ policies(table) }};
{%- endmacro %}
