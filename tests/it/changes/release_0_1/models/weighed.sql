MODEL (name post.weighed, kind EMBEDDED);
SELECT *, weight > @heavy AS is_heavy FROM post.parcels
