MODEL (name post.total, kind FULL, owner logistics, tags (summary));
WITH days AS (SELECT * FROM post.daily)
SELECT sum(parcels) AS parcels, TRIM(' all ') FROM days
