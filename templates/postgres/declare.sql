-- The bundle's models: name, table, kind, definition, fingerprint, and what `vulcanc diff` compares.
CALL _vulcan.declare(ARRAY[
{% for model in declarations %}
  ({{ model.name | literal }}, {{ model.target | literal }}, '{{ model.kind }}', '{{ model.definition }}', {{ model.fingerprint | literal }}, {{ model.entry | literal }}){{ "," if not loop.last }}
{% endfor %}
]::_vulcan.declarations[]{% if selected is not none %}, selected => {{ selected | literal }}{% endif %});
