-- Every table and view, under each name that reaches it.
CREATE OR REPLACE MACRO _vulcan.objects() AS TABLE
  SELECT is_view, indexes, column_names, lower(unnest([
    concat_ws('.', database_name, schema_name, name),
    CASE WHEN database_name = current_database() THEN concat_ws('.', schema_name, name) END,
    CASE WHEN database_name = current_database() AND schema_name = current_schema() THEN name END
  ])) AS lower_name
  FROM (
    SELECT database_name, schema_name, table_name AS name, false AS is_view, column_names,
      CASE WHEN has_primary_key THEN list_append(indexes, 'primary key') ELSE indexes END AS indexes
    FROM duckdb_tables()
    LEFT JOIN (SELECT table_oid, list(lower(column_name)) AS column_names FROM duckdb_columns() WHERE NOT internal GROUP BY ALL) USING (table_oid)
    LEFT JOIN (SELECT table_oid, list(lower(index_name)) AS indexes FROM duckdb_indexes() GROUP BY ALL) USING (table_oid)
    UNION ALL SELECT database_name, schema_name, view_name, true, NULL, NULL FROM duckdb_views() WHERE NOT internal
  );

-- DuckDB's tables have no lasting identity. One that lacks the columns which its model made is somebody else's.
CREATE OR REPLACE MACRO _vulcan.is_foreign(entry, column_names) AS coalesce(NOT json_exists(entry, 'history')
  AND NOT list_has_all(column_names, list_transform(entry ->> '$.columns[*][0]', lambda name: lower(name))), false);

-- Says why the models in the table `bundle` must not run, if they must not.
CREATE OR REPLACE MACRO _vulcan.obstacles(bundle) AS TABLE
  WITH RECURSIVE edge AS MATERIALIZED (
    SELECT name, running, unnest((entry -> 'parents')::VARCHAR[]) AS parent FROM query_table(bundle)
  ), guarded AS (
    SELECT name FROM query_table(bundle) WHERE running UNION SELECT parent FROM guarded JOIN edge USING (name)
  ), outdated AS MATERIALIZED (
    SELECT name, running, json_exists(new.entry, 'history') AS history
    FROM query_table(bundle) AS new LEFT JOIN _vulcan.models AS old USING (name) WHERE new.fingerprint <> coalesce(old.fingerprint, '')
  ), feeder AS (
    SELECT name FROM outdated WHERE history AND running UNION SELECT parent FROM feeder JOIN edge USING (name)
  ), model AS (
    SELECT name, CASE
      WHEN name IN _vulcan.setting('migrating')::JSON::VARCHAR[] THEN NULL
      WHEN is_view IS NULL AND NOT running AND name IN (SELECT parent FROM edge WHERE running)
        THEN 'the selected models read {}, which no run has deployed. Select the parents too, as in --select +MODEL'
      -- History built on an outdated parent would pass for current once that parent is deployed.
      WHEN NOT running AND name IN (SELECT name FROM feeder JOIN outdated USING (name))
        THEN 'the selected models would build their history on an outdated version of {}. Select the parents too, as in --select +MODEL'
      WHEN is_view IS NULL AND running AND old.kind LIKE 'SCD%' AND old.published_at IS NOT NULL
        THEN 'the table of {} is gone, and its source cannot recreate its history. Restore it, or delete its row from _vulcan.models to start anew'
      WHEN is_view IS NOT NULL AND running AND (old.name IS NULL OR _vulcan.is_foreign(old.entry, column_names))
        THEN 'vulcanc did not create {}, and will not replace it; `vulcanc run --adopt` takes it over'
      WHEN is_view IS NOT NULL AND json_exists(old.entry, 'history') AND old.fingerprint <> new.fingerprint
        THEN 'this bundle changes the history held by {}; `vulcanc run --migrate` applies the change, and `vulcanc diff URL PROJECT --sql` shows it first'
      WHEN running AND (is_view <> (new.kind = 'VIEW') OR (is_view IS NOT NULL AND json_exists(new.entry, 'history') AND NOT json_exists(old.entry, 'history')))
        THEN 'this bundle changes the kind of {}; `vulcanc run --migrate` applies the change'
      WHEN running AND NOT json_exists(new.entry, 'history') AND NOT list_has_all(coalesce((new.entry -> 'indexes')::VARCHAR[], []), indexes)
        THEN 'replacing {} would drop an index or a primary key that the model does not create (' || array_to_string(list_sort(indexes), ' or ') || '). Create it in a post-statement of the model, or drop it'
    END AS problem
    FROM query_table(bundle) AS new JOIN guarded USING (name)
    LEFT JOIN _vulcan.models AS old USING (name) LEFT JOIN _vulcan.objects() ON lower_name = lower(name)
  )
  SELECT replace(problem, '{}', string_agg(name, ', ' ORDER BY name)) AS obstacle FROM model WHERE problem IS NOT NULL GROUP BY problem;
