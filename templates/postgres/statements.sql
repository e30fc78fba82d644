{% filter dollar("hook") +%}
DECLARE
  batch _vulcan.batch := _vulcan.batch();
BEGIN
{% for sql in statements %}
  CALL _vulcan.execute(batch, {{ sql | statement }});
{% endfor %}
END
{% endfilter %}
