Snowflake's REGEXP_LIKE matches only the whole text.

=== matches
(REGEXP_INSTR({{ column }}, {{ pattern }}) > 0)

=== untrue
NOT COALESCE({{ predicate }}, FALSE)

Over a window, AVG keeps only three places more than its operand has, and STDDEV rounds an exact variance.

=== averaged
CAST({{ column }} AS {{ double }})
