{% set now = "now() AT TIME ZONE 'UTC'" %}
DO {% filter dollar("prepare") +%}
BEGIN
{% for model in models %}
{% set name = model.name | literal %}

-- {{ model.name | comment }}: {{ {"keep": "keeps its rows", "rebuild": "is built anew", "adopt": "is taken over"}[model.action] }}.
{% if model.expected %}
CALL _vulcan.expect({{ name }}, '{{ model.expected }}');
{% endif %}
{% if model.retired %}{% include "retire.sql" %}{% endif %}
{% if model.action == "adopt" %}
{% set adoption = model.adoption %}
CALL _vulcan.adopt({{ name }});
{% if adoption.time_column %}
{% set column = adoption.time_column | name %}
UPDATE _vulcan.models SET loaded = _vulcan.span('{{ adoption.edges[0] }}', (
  SELECT max({% if adoption.time_format %}to_timestamp({{ column }}::text, {{ adoption.time_format | to_char | literal }})::timestamp{% else %}_vulcan.moment({{ column }}::text){% endif %}) FROM {{ model.target }}
)) WHERE name = {{ name }};
{% elif adoption.edges %}
UPDATE _vulcan.models SET loaded = {% for start, end in adoption.edges | batch(2) %}_vulcan.span('{{ start }}', '{{ end }}'){{ " + " if not loop.last }}{% endfor %} WHERE name = {{ name }};
{% endif %}
{% else %}
{% if model.action == "rebuild" and model.holds_history and not model.was_view %}
DELETE FROM {{ model.target }};
{% endif %}
CALL _vulcan.accept({{ name }}, keeps_rows => {{ "true" if model.action == "keep" else "false" }});
{% endif %}
{% endfor %}
END
{% endfilter %};
