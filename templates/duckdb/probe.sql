{# One scan of `examined`, which finds whether any row fails a check in `on.rows`, and tries to prove each key in
   `on.keys` unique: a number by ticking off its values, and any other by seeing that it only ever rises.
   `new_batch` has the arguments for a batch that the first probe is to make. #}
{% set call = "_vulcan.probed" ~ ("_anew(" ~ new_batch ~ ", " if new_batch and is_first else "(") ~ count %}
{% set keys = (on.keys if on else []) | map("last") | list %}
{% set numbers, others = keys | selectattr("numeric_key") | list, keys | rejectattr("numeric_key") | list %}
{% set failing %}{% for _, check in (on.rows if on else []) %}({{ check.offenders.predicate }}){{ " OR " if not loop.last }}{% endfor %}{% endset %}
{# No aggregate may hold a window function. #}
{% set nested = others or "over" in failing | lower %}
{% if not (failing or keys or count == "count(*)") %}
SET VARIABLE vulcan_batch = {{ call }});
{% else %}
SET VARIABLE vulcan_batch = (SELECT {{ call }}
{%- if failing %},
  failing => count(CASE WHEN ({{ "vulcan_failing" if nested else failing }}) THEN 1 END) > 0
{%- endif %}
{%- if keys %},
  unproved => {% for check in numbers %}{{ "NOT _vulcan.batch().first AND " if check.repeats_key }}_vulcan.ticked({{ check.numeric_key }}) < count(*){{ " OR " if others or not loop.last }}{% endfor %}
{{- "count(vulcan_rising) < count(*) - 1" if others }}
{%- endif %})
{% if nested %}
  FROM (SELECT {% for check in numbers | unique(attribute="numeric_key") %}{{ check.numeric_key }}, {% endfor %}{{ failing ~ " AS vulcan_failing" if failing }}
{%- if others %}{{ ",\n    " if failing -}}
  CASE WHEN {% for check in others %}{{ check.offenders.key[0] }} > lag({{ check.offenders.key[0] }}) OVER (){{ " AND " if not loop.last }}{% endfor %} THEN 1 END AS vulcan_rising
{%- endif +%}
{% endif %}
  FROM {{ examined }}{{ loading if not in_window }}){{ ")" if nested }};
{% endif %}
