{# The parts of a write. `run` fills in the `@` names. #}
{% import "comparing.sql" as own %}
{% set equal, time_of, joins_first = own.equal, own.time_of, own.joins_first %}
{% set stage = "@{stage}" %}
{% set first_load = "@{first_load}" %}
{% set if_loading = "" %}
{% set insert_source = "INSERT (@{columns}) VALUES (@{source_columns})" %}

{% macro insert(target, order=none) %}INSERT INTO {{ target }} (@{columns}) SELECT @{columns} FROM @{stage}{% endmacro %}

{% macro same(key) %}
{% for part in key %}{{ equal(part.target, own.staged_part(part, loop.index) if own.staged_part else part.source, part.nullable) }}{{ " AND " if not loop.last }}{% endfor %}
{% endmacro %}

{% macro with_helpers(rows, write) %}{{ own.with_helpers(rows, write) if own.with_helpers else rows }}{% endmacro %}

{% macro update_changed(others) %}WHEN MATCHED THEN UPDATE SET @{assignments}{% endmacro %}

{% macro differs(columns, valid_from, valid_to) %}
{% for column in columns %}{{ own.changed(column.target, column.source) }}{{ " OR " if not loop.last }}{% else %}@{differences}{% endfor %}
{% endmacro %}

{# The edges are constants by the time the engine plans the statement, so it reads only their partitions. #}
{% macro in_window(write) %}
{% set time, edges = time_of(write), ["@window_start", "@window_end"] %}
{% set low, high = (own.edge(edges[0], write), own.edge(edges[1], write)) if own.edge else edges %}
{{ time }} >= {{ low }} AND {{ time }} < {{ high }}
{%- endmacro %}
