{% for model in models %}
{% include "migration/progress.sql" %}
{% endfor %}
