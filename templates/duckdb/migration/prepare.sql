{% set now = "make_timestamp(epoch_us(now()))" %}
{% for model in models %}
{% set name, target, object = model.name | literal, model.target, "VIEW" if model.was_view else "TABLE" %}
-- {{ model.name | comment }}: {{ {"keep": "keeps its rows", "rebuild": "is built anew", "adopt": "is taken over"}[model.action] }}.
{% if model.expected %}
SET VARIABLE vulcan_guard = _vulcan.expect({{ name }}, '{{ model.expected }}');
{% endif %}
{% if model.retired %}{% include "retire.sql" %}{% endif %}
{% if model.action == "keep" %}
{% for column in model.add %}
ALTER TABLE {{ target }} ADD COLUMN IF NOT EXISTS {{ column.name | name }} {{ column.type }};
{% endfor %}
{% for column in model.drop %}
ALTER TABLE {{ target }} DROP COLUMN IF EXISTS {{ column.name | name }};
{% endfor %}
{% for column in model.retype %}
ALTER TABLE {{ target }} ALTER COLUMN {{ column.name | name }} TYPE {{ column.new }};
{% endfor %}
{% for warning in model.warnings %}
SET VARIABLE vulcan_guard = write_log({{ warning | literal }}, level := 'warning');
{% endfor %}
{% elif model.action == "adopt" and model.holds_history %}
{% if model.was_view %}
CREATE OR REPLACE TEMPORARY TABLE vulcan_stage AS FROM {{ target }};
DROP VIEW {{ target }};
CREATE TABLE {{ target }} AS FROM vulcan_stage;
{% endif %}
{% elif model.holds_history and model.same_shape and not model.was_view %}
DELETE FROM {{ target }};
{% else %}
SET VARIABLE vulcan_guard = _vulcan.may_drop({{ name }}, [{{ model.indexes | map("literal") | join(", ") }}]);
DROP {{ object }} {{ target }};
{% endif %}
{% if model.action == "adopt" %}
{% set adoption = model.adoption %}
{% set column = adoption.time_column and adoption.time_column | name %}
INSERT OR REPLACE INTO _vulcan.models BY NAME
SELECT declarations.* REPLACE ('{}' AS entry), {{ now if model.holds_history else "NULL" }} AS published_at,
{% if column %}
  _vulcan.mark([]::TIMESTAMP[], TIMESTAMP '{{ adoption.edges[0] }}', latest, true) AS loaded
FROM _vulcan.declarations, (SELECT max({% if adoption.time_format %}strptime({{ column }}::VARCHAR, {{ adoption.time_format | literal }}){% else %}make_timestamp(epoch_us({{ column }})){% endif %}) AS latest FROM {{ target }})
{% else %}
  [{{ adoption.edges | map("literal") | join(", ") }}]::TIMESTAMP[] AS loaded FROM _vulcan.declarations
{% endif %}
WHERE name = {{ name }};
{% else %}
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.accepted({{ name }}, keeps_rows => {{ "true" if model.action == "keep" else "false" }});
{% endif %}

{% endfor %}
