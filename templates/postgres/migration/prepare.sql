{% if models %}
DO {% filter dollar("prepare") +%}
BEGIN
{% for model in models %}
{% include "prepared.sql" %}
{% include "migration/retire.sql" %}
{% if model.action == "adopt" %}
CALL _vulcan.adopt({{ model.name | literal }});
{% elif model.action == "restore" %}
CALL _vulcan.put_back({{ model.name | literal }}, {{ model.adoption.source.target | literal }}, '{{ model.adoption.source.retired_at }}');
{% elif model.action == "rebuild" and model.holds_history and not model.was_view %}
CALL _vulcan.may_delete({{ model.target | literal }});
DELETE FROM {{ model.target }};
{% endif %}
{% include "migration/progress.sql" %}
{% if not loop.last %}

{% endif %}
{% endfor %}
END
{% endfilter %};
{% else %}
-- No table has to be cleared or copied first.
{% endif %}
