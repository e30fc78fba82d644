{# The `outline` that a run prints leaves out the guards and the ledger. #}
{% import "types.sql" as types %}
{% import "migration/records.sql" as records %}
{% import "migration/tables.sql" as tables %}
{% set doings = {"keep": "keeps its rows", "rebuild": "is built anew", "adopt": "is taken over", "restore": "gets its retired rows back"} %}
{% if models and not outline %}
SET TIME ZONE 'UTC';
{% endif %}
{% for model in models if engine == "databricks" and not outline and (model.retired or (model.is_view and not model.was_view)) %}
{% import "access.sql" as access %}
{{ access.refuse_policies(model.name, model.target) }}
{% endfor %}
{% for model in models %}
{% set target = model.target %}
-- {{ model.name | comment }} {{ doings[model.action] }}.
{% if not outline %}
{% include "migration/retire.sql" %}
{% elif model.retired %}
-- Its rows are first copied to _vulcan.{{ model.retired }}.
{% endif %}
{% if model.action == "keep" %}
{{ tables.alter(model) -}}
{% elif model.action == "adopt" and model.holds_history %}
{% if model.was_view %}
{% set beside = target | place("__vulcan_adopted") %}
{{ tables.create(beside.sql, "SELECT * FROM " ~ target) }}
DROP VIEW {{ target }};
ALTER TABLE {{ beside.sql }} RENAME TO {{ target }};
{% endif %}
{% elif model.was_view != model.is_view %}
DROP {{ "VIEW" if model.was_view else "TABLE" }} IF EXISTS {{ target }};
{% elif model.holds_history and model.action == "rebuild" %}
{{ tables.empty(target) }}
{% endif %}
{% if model.action == "restore" %}
{{ tables.restore(target, model.adoption.source) }}
{% endif %}
{% if not outline %}
INSERT INTO _vulcan.journal {{ records.columns }}
{{ records.accepted(model) }};
INSERT INTO _vulcan.migrations VALUES ({{ model.name | literal }}, '{{ model.action }}', {{ model.expected | literal }}, {{ model.fingerprint | literal }}, {{ types.now }});
{% elif model.absorbs and model.action == "keep" %}
-- Its next load rewrites the table with the new columns.
{% endif %}

{% else %}
-- No table has to be cleared or copied first.
{% endfor %}
