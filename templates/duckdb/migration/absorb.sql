-- The migration gives the table the staged rows' new columns, and types that fit both.
CREATE OR REPLACE TABLE {{ target }} AS FROM {{ target }} UNION ALL BY NAME (FROM vulcan_stage LIMIT 0);
