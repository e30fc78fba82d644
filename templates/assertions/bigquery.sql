=== matches
REGEXP_CONTAINS({{ column }}, {{ pattern }})

=== nulls_last
{{ key }} IS NULL, {{ key }}

=== not_null_proportion
{#- The threshold is a float, and a product with it may come out a little too high. -#}
SELECT COUNT(*) AS row_count, COUNT({{ column }}) AS not_null_count
FROM @this_model AS examined_rows{% include "where" %}
HAVING COUNT(*) = 0 OR SAFE_DIVIDE(COUNT({{ column }}), COUNT(*)) < {{ threshold }}
