MODEL (name post.latest, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key depot));
SELECT depot, max(sent_at) AS sent_at FROM post.parcels GROUP BY depot
