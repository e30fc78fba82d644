MODEL (name s.stored, kind VIEW (materialized true), clustered_by label);
SELECT label, COUNT(*) AS n FROM raw.events GROUP BY label
