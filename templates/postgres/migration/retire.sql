{% if model.expected %}
CALL _vulcan.expect({{ model.name | literal }}, {{ model.expected | literal }});
{% endif %}
{% if model.retired %}
CALL _vulcan.retire({{ model.name | literal }}, {{ model.target | literal }}, '_vulcan.{{ model.retired }}', {{ environment | literal }});
{% endif %}
