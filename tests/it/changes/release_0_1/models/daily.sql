MODEL (
  name post.daily,
  kind INCREMENTAL_BY_TIME_RANGE (time_column day, lookback 1),
  description 'Parcels by day.',
  audits (not_null(columns := (parcels)))
);
SELECT sent_at::DATE AS day, count(*) AS parcels, count_if(is_heavy) AS heavy
FROM post.weighed
WHERE sent_at BETWEEN @start_ts AND @end_ts
GROUP BY 1
