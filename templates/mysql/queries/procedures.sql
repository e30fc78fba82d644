{# What procedures.sql installs for an environment: those that run all steps, the steps that they call, and bodies in this database. #}
{% set ending = "__" ~ environment | replace("-", "_") %}
WITH routines AS (
  SELECT CAST(routine_schema AS BINARY) AS place, CAST(routine_name AS BINARY) AS name, CAST(routine_definition AS BINARY) AS body,
    CONCAT('`', REPLACE(routine_schema, '`', '``'), '`.`', REPLACE(routine_name, '`', '``'), '`') AS spelt
  FROM information_schema.routines WHERE routine_type = 'PROCEDURE' AND routine_schema IN ('_vulcan', DATABASE())
), steps AS (
  SELECT step.* FROM routines AS step JOIN routines AS caller
    ON caller.place = '_vulcan' AND caller.name = {{ ("run_steps" ~ ending) | literal }}
  WHERE step.place = '_vulcan' AND LOCATE(CONCAT('CALL _vulcan.`', REPLACE(step.name, '`', '``'), '`'), caller.body) > 0
)
SELECT spelt FROM routines
WHERE place = '_vulcan' AND name IN ({% for name in ["run_steps", "run_all", "run_due"] %}{{ (name ~ ending) | literal }}{{ ", " if not loop.last }}{% endfor %})
  OR name IN (SELECT CONCAT('vulcan_step_', LEFT(SHA2(name, 256), 16)) FROM steps)
UNION ALL SELECT spelt FROM steps
ORDER BY 1
