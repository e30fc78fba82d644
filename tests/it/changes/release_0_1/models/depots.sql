MODEL (name post.depots, kind SCD_TYPE_2_BY_COLUMN (unique_key depot, columns (weight)));
SELECT depot, @SAFE_DIV(sum(weight), count(*)) AS weight FROM post.parcels GROUP BY depot
