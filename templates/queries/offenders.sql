{# The first rows that fail an assertion, or without a limit how many do. #}
SELECT {{ "*" if limit else "count(*)" }} FROM (
{{ query }}
) AS offending{{ " LIMIT " ~ limit if limit }}
