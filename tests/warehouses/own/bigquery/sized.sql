MODEL (name s.sized, kind FULL, columns (code STRING(3), raw BYTES(2), amount NUMERIC(5, 2)));
SELECT label AS code, CAST(label AS BYTES) AS raw, amount FROM raw.events
