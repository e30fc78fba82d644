{% set examined = target %}
{% filter dollar("checks") +%}
DECLARE
  batch _vulcan.batch := _vulcan.batch();
BEGIN
{% include "assertions.sql" %}
  CALL _vulcan.publish(batch);
END
{% endfilter %}
