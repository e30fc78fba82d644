{% set conditions = {"first": "batch.first", "later": "NOT batch.first", "loading": "batch.loading", "reloading": "batch.loading AND NOT batch.first", "changed": "batch.changed"} %}
{% for hook in hooks %}
{% if hook.when == "due" %}
  CALL _vulcan.execute(batch, {{ hook.sql | statement }});
{% else %}
  IF {{ conditions[hook.when] }} THEN CALL _vulcan.execute(batch, {{ hook.sql | statement }}); END IF;
{% endif %}
{% endfor %}
