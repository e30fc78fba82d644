{# No transaction can undo a view's definition, so its assertions run on a twin first. #}
{% import "layout.sql" as storage %}
{% from "parts.sql" import statements, assertions %}
{% set object = "DYNAMIC TABLE" if write.how == "managed" else "MATERIALIZED VIEW" if write.materialized and "materialized" in can.features else "VIEW" %}
{% set rows %}{% include "rows.sql" %}{% endset %}
{% set twin = p.stage(schema ~ stage_name ~ "_view") %}
{# A view holds the values of time variables, and the columns that `*` stood for. #}
{% set always = object == "VIEW" and (not columns_known or rows | time_variables) %}
{{ statements(pre_statements) -}}
{% if checks %}

  -- Check the query. After a blocking failure the model is as it was.
  {{ p.call("open_stage", "'VIEW'") }}
  {{ p.define(p.create_twin(twin) ~ "\n" ~ rows ~ "\n") }}
{{ assertions(checks, twin ~ " AS " ~ alias, own=target) -}}
{% endif %}

  {{ p.call("make_way", object | literal) }}
{% if object == "MATERIALIZED VIEW" %}
  {{ p.call("try_view") }}
{% endif %}
{% if not always %}
  IF ({{ p.get("changed") }}) THEN
{% endif %}
  {{ storage.define(object, target, rows, layout, properties) }}
{% if not always %}
  END IF;
{% endif %}
{{ statements(post_statements) }}
  -- Publish.
{% call p.transaction() %}
  {{ p.call("record_batch") }}
{% endcall %}
{% include "describe.sql" %}
{{ statements(on_virtual_update) -}}
