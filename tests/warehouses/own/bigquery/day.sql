-- The table has a column's name, as do the aliases that scripts give.
MODEL (
  name s.day, kind INCREMENTAL_BY_TIME_RANGE (time_column day), partitioned_by month(day),
  columns (day DATE, query STRING, n NUMERIC(5, 1)),
  assertions (not_null(columns := (day)), not_null_proportion(column := query, threshold := 0.07), counted)
);
WITH RECURSIVE steps AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM steps WHERE n < 3)
SELECT DATE(seen) AS day, label AS query, n FROM raw.events, steps;

AUDIT (name counted);
WITH RECURSIVE wanted AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM wanted WHERE n < 3)
SELECT n FROM wanted WHERE n NOT IN (SELECT n FROM @this_model)
