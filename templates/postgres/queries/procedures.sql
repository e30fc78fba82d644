{# What procedures.sql installs for an environment. A step's procedure names it in its first line. #}
SELECT oid::regprocedure::text FROM pg_catalog.pg_proc
WHERE pronamespace = to_regnamespace('_vulcan') AND (
  starts_with(prosrc, {{ ("BEGIN -- in " ~ environment) | literal }} || E'\n')
  OR proname IN ({% for name in ["run_steps", "run_all", "run_due"] %}{{ (name ~ "__" ~ environment) | literal }}::name{{ ", " if not loop.last }}{% endfor %}))
ORDER BY 1
