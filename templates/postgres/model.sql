{% set view = write.how == "view" %}
{% if not view %}{% import "spelling.sql" as sql %}{% endif %}
{% set in_window = sql.in_window(write) if write.how == "time_range" %}
{% set seeded = lines is defined %}
{% if seeded %}_vulcan.with_rows({% endif %}{% filter dollar("model") +%}
DECLARE
  batch _vulcan.batch := _vulcan.batch();
{% if seeded %}
  lines text := _vulcan.take_rows();
{% endif %}
BEGIN
  CALL _vulcan.open(batch, definition => '{{ definition }}');
{% if window %}
{% set clock, batch_size, time_format = "batch.clock", window.batch_size, window.time_format and window.time_format | to_char %}
  CALL _vulcan.next_window(batch, {% include "window.sql" %});
{% endif %}
{% if kind not in ["VIEW", "FULL"] %}
  IF NOT batch.due THEN CALL _vulcan.publish(batch); RETURN; END IF;
{% endif %}
{% for name, value in settings %}
  CALL _vulcan.execute(batch, {{ ("SET LOCAL " ~ name ~ " = " ~ value) | statement }});
{% endfor %}
{% if needs_runner %}{% include "python.sql" %}{% elif pre_statements %}{% set hooks = pre_statements %}{% include "hooks.sql" %}{% endif %}

{% if view %}
  CALL _vulcan.view(batch, {% filter statement +%}
{% include "rows.sql" +%}
{% endfilter %}{{ ", materialized => true" if write.materialized }});
{% else %}
  -- Stage the query's rows.
  CALL _vulcan.stage(batch, {% if seeded %}_vulcan.with_rows({% elif first_query %}CASE WHEN batch.published_at IS NULL THEN {% filter statement +%}
{% with query = first_query %}{% include "rows.sql" %}{% endwith +%}
{% endfilter %} ELSE {% endif %}{% filter statement +%}
{% include "rows.sql" +%}
{% endfilter %}{% if seeded %}, lines){% elif first_query %} END{% endif %}
{%- if shape %}, columns => {% filter literal %}{% for column in shape %}{{ column.name }} {{ column.data_type }}{{ ", " if not loop.last }}{% endfor %}{% endfilter %}{% endif %}
{{- ", direct => false" if write.how == "scd2" }});
{% if key_checks %}{% with checks = key_checks, examined = "@stage" %}{% include "assertions.sql" %}{% endwith %}{% endif %}

  -- Write them. Nobody else sees this before the commit.
  CALL _vulcan.write(batch, {% filter statement +%}
{% include "writes/" ~ write.how ~ ".sql" +%}
{% endfilter %});
{% if in_window and not write.parse_format %}
  CALL _vulcan.index(batch, {{ time_column | literal }});
{% endif %}
{% endif %}
{% if post_statements %}{% set hooks = post_statements %}{% include "hooks.sql" %}{% endif %}
{% if checks %}

  -- Check. A blocking failure undoes all of the above.
{% set examined = "(SELECT * FROM " ~ target ~ " WHERE " ~ in_window ~ ") AS " ~ alias if in_window else target %}
{% include "assertions.sql" %}
{% endif %}

  -- Publish.
{% if description or comments %}
  CALL _vulcan.describe(batch, {{ description | literal }}{% if comments %}, ARRAY[
{% for column, text in comments %}
    [{{ column | literal }}, {{ text | literal }}]{{ "," if not loop.last }}
{% endfor %}
  ]{% endif %});
{% endif %}
{% if properties %}
  IF batch.changed THEN CALL _vulcan.alter({% filter literal %}ALTER TABLE {{ target }} SET ({% for name, value in properties %}{{ name }} = {{ value }}{{ ", " if not loop.last }}{% endfor %}){% endfilter %}); END IF;
{% endif %}
{% if "UNLOGGED" in (layout.creatable_type or "") and not view %}
  IF batch.changed THEN CALL _vulcan.alter({{ ("ALTER TABLE " ~ target ~ " SET UNLOGGED") | literal }}); END IF;
{% endif %}
{% for privilege, role in grants %}
  IF batch.changed THEN GRANT {{ privilege }} ON {{ target }} TO {{ role }}; END IF;
{% endfor %}
{% if on_virtual_update %}{% set hooks = on_virtual_update %}{% include "hooks.sql" %}{% endif %}
  CALL _vulcan.publish(batch);
{% if needs_runner %}{% include "python_end.sql" %}{% endif %}
END
{% endfilter %}{% if seeded %}, {{ ("\n" ~ lines ~ "\n") | dollar("rows") }}){% endif %}
