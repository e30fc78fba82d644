DuckDB's `~` matches only the whole text.

=== matches
regexp_matches({{ column }}, {{ pattern }})
