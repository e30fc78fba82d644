{% for name, value in body | variables(window is mapping) %}
SET VARIABLE {{ name }} = {{ value }};
{% endfor %}
{{ body | statement }}
