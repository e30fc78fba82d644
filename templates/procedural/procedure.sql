{% import "language.sql" as p %}
{{ p.procedure("_vulcan." ~ procedure | quoted, body_as_excerpt) }}
