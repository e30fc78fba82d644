{% import "language.sql" as p %}
{% if body | names_bare_table %}
{% set own = "vulcan_step_" ~ procedure | digest %}
-- It names tables without a schema, so its body lies in the database of this connection.
{{ p.procedure(own, body_as_excerpt) }}
{{ p.procedure("_vulcan." ~ procedure | quoted, p.bare_block(p.call("call_at_home", own | literal))) }}
{%- else %}
{{ p.procedure("_vulcan." ~ procedure | quoted, body_as_excerpt) }}
{%- endif %}
