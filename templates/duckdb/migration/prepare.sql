{% for model in models %}
{% set target = model.target %}
{% set may_drop %}SET VARIABLE vulcan_guard = _vulcan.may_drop({{ model.name | literal }}, [{{ model.indexes | map("literal") | join(", ") }}]);{% endset %}
{% include "prepared.sql" %}
{% include "migration/retire.sql" %}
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
{% if model.absorbs %}
{{ may_drop }}
{% endif %}
{% elif model.action == "adopt" and model.holds_history %}
{% if model.was_view %}
CREATE OR REPLACE TEMPORARY TABLE vulcan_stage AS FROM {{ target }};
DROP VIEW {{ target }};
CREATE TABLE {{ target }} AS FROM vulcan_stage;
{% endif %}
{% elif model.holds_history and model.same_shape and not model.was_view %}
DELETE FROM {{ target }};
{% elif model.expected or model.action == "adopt" %}
{{ may_drop }}
DROP {{ "VIEW" if model.was_view else "TABLE" }} {{ target }};
{% endif %}
{% if model.action == "restore" %}
{% set copy = model.adoption.source %}
CREATE TABLE {{ target }} AS SELECT * EXCLUDE (vulcan_retired_at) FROM query_table({{ copy.target | literal }}) WHERE vulcan_retired_at = '{{ copy.retired_at }}';
{% endif %}
{% include "migration/progress.sql" %}

{% else %}
-- No table has to be cleared or copied first.
{% endfor %}
