{% for name, value in body | variables %}
SET VARIABLE {{ name }} = {{ value }};
{% endfor %}
{{ body | statement }}
