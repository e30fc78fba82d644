{% for procedure in procedures %}
DROP PROCEDURE {{ procedure }};
{% endfor %}
{% for schema in schemas %}
DROP SCHEMA {{ schema | quoted }};
{% endfor %}
