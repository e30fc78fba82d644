{# What the ledger is told of one model. #}
{% set name, adoption = model.name | literal, model.adoption %}
{% if not adoption %}
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.accepted({{ name }}, keeps_rows => {{ "true" if model.action == "keep" else "false" }});
{% elif adoption.time_column %}
{% set column = adoption.time_column | name %}
SET VARIABLE vulcan_moment = (SELECT max({% if adoption.time_format %}strptime({{ column }}::VARCHAR, {{ adoption.time_format | literal }}){% else %}make_timestamp(epoch_us({{ column }})){% endif %}) FROM {{ model.target }});
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.owned({{ name }}, _vulcan.mark([]::TIMESTAMP[], TIMESTAMP '{{ adoption.edges[0] }}', getvariable('vulcan_moment'), true));
{% else %}
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.owned({{ name }}, [{{ adoption.edges | map("literal") | join(", ") }}]);
{% endif %}
