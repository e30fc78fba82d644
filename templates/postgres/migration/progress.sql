{# What the ledger is told of one model. #}
{% set name, adoption = model.name | literal, model.adoption %}
{% if not adoption %}
CALL _vulcan.accept({{ name }}, keeps_rows => {{ "true" if model.action == "keep" else "false" }});
{% else %}
CALL _vulcan.own({{ name }});
{% if adoption.time_column %}
{% set column = adoption.time_column | name %}
UPDATE _vulcan.models SET loaded = _vulcan.span('{{ adoption.edges[0] }}', (
  SELECT max({% if adoption.time_format %}to_timestamp({{ column }}::text, {{ adoption.time_format | to_char | literal }})::timestamp{% else %}_vulcan.moment({{ column }}::text){% endif %}) FROM {{ model.target }}
)) WHERE name = {{ name }};
{% elif adoption.edges %}
UPDATE _vulcan.models SET loaded = {% for start, end in adoption.edges | batch(2) %}_vulcan.span({{ start | literal }}, {{ end | literal }}){{ " + " if not loop.last }}{% endfor %} WHERE name = {{ name }};
{% endif %}
{% endif %}
