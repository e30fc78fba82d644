{# The arguments of `_vulcan.next_window`, less those at their defaults. #}
{% macro edge(moment) %}
{% if moment.at %}'{{ moment.at }}'
{%- elif moment.ago.midnight %}date_trunc('day', {{ clock }} - INTERVAL '{{ moment.ago.interval }}')
{%- else %}{{ clock }} - INTERVAL '{{ moment.ago.interval }}'
{%- endif %}
{% endmacro %}
unit => '{{ window.unit }}', start => {{ edge(window.start) }}
{%- if window.finish %}, finish => {{ edge(window.finish) }}{% endif %}
{%- if window.sliding %}, sliding => true{% endif %}
{%- if window.lookback %}, lookback => {{ window.lookback }}{% endif %}
{%- if batch_size %}, batch_size => {{ batch_size }}{% endif %}
{%- if window.partials %}, partials => true{% endif %}
{%- if window.replay != "range" %}, replay => '{{ window.replay }}'{% endif %}
{%- if window.grain %}, grain => '{{ window.grain }}'{% endif %}
{%- if time_format %}, time_format => {{ time_format | literal }}{% endif %}
