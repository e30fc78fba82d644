{# The parts of a script that tables and views share. #}
{% import "language.sql" as p %}
{% macro statements(hooks) %}
{% for hook in hooks %}
{% set first, loading = p.get("is_first"), p.get("loading") %}
{% set condition = {"first": first, "later": "NOT " ~ first, "loading": loading, "reloading": loading ~ " AND NOT " ~ first, "changed": p.get("changed")}[hook.when] %}
{% if condition %}
  IF ({{ condition }}) THEN {{ p.hook(hook.sql) }} END IF;
{% else %}
  {{ p.hook(hook.sql) }}
{% endif %}
{% endfor %}
{% endmacro %}

{# With `own`, that table's name means `examined` too. #}
{% macro assertions(checks, examined, skippable=false, own=none) %}
{% if skippable %}
  IF ({{ p.get("loading") }}) THEN
{% endif %}
{% for check in checks %}
{% set examined = p.examined_by(check.offenders, examined) if p.examined_by else examined %}
{% set offending %}{% include "offenders.sql" %}{% endset %}
  {{ p.check(check.name | literal ~ ", " ~ check.source | literal ~ ", " ~ ("TRUE" if check.blocking else "FALSE"), offending | instead_of(own, examined) if own else offending) }}
{% endfor %}
  {{ p.call("pass_checks") }}
{% if skippable %}
  END IF;
{% endif %}
{% endmacro %}

{# The body of a script that loads no model. #}
{% macro step(name, body) %}
{{ p.block("  " ~ p.call("enter_step", name | literal) ~ "\n" ~ body ~ "  " ~ p.call("leave_step") ~ "\n") }}
{%- endmacro %}
