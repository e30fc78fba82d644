-- Stops a migration that was written for another version of a model.
CREATE OR REPLACE MACRO _vulcan.expect(model, version) AS CASE WHEN NOT EXISTS (FROM _vulcan.models WHERE name = model AND fingerprint = version)
  THEN error(model || ' is not at the version that this script starts from. It may have been applied already; `vulcanc plan` compares the project with the warehouse') END;

-- Stops before a table is dropped with an index that its model would not create again.
CREATE OR REPLACE MACRO _vulcan.may_drop(model, own_indexes) AS (
  SELECT error(format('rebuilding {} would drop its index {}. Create it in a post-statement of the model, or drop it', model, array_to_string(indexes, ', ')))
  FROM _vulcan.objects() WHERE lower_name = lower(model) AND NOT list_has_all(own_indexes::VARCHAR[], indexes));

-- The row that makes the table of a model's name the model's own.
CREATE OR REPLACE MACRO _vulcan.owned(model, edges) AS TABLE
  SELECT * REPLACE ('{}' AS entry), edges::TIMESTAMP[], NULL, NULL, NULL, NULL, _vulcan.now(), NULL FROM _vulcan.declarations WHERE name = model;

-- A model's row at its declared version. A rebuilt one remembers only where its history began, and
-- one that gains a window has loaded all that came before its last run.
CREATE OR REPLACE MACRO _vulcan.accepted(model, keeps_rows) AS TABLE
  SELECT old.* REPLACE (
    new.definition AS definition, new.fingerprint AS fingerprint, CASE WHEN keeps_rows THEN json_merge_patch(old.entry, '{"metadata": null}') END AS entry,
    CASE WHEN keeps_rows AND json_exists(new.entry, 'replay') AND NOT json_exists(old.entry, 'replay') THEN [TIMESTAMP '1900-01-01', execution_time]
      WHEN keeps_rows THEN loaded WHEN loaded <> [] THEN [loaded[1], loaded[1] + INTERVAL 1 MICROSECOND] ELSE [] END AS loaded,
    CASE WHEN keeps_rows THEN ready_until END AS ready_until, CASE WHEN keeps_rows THEN resume_at END AS resume_at,
    CASE WHEN keeps_rows THEN published_at END AS published_at)
  FROM _vulcan.models AS old JOIN _vulcan.declarations AS new USING (name) WHERE name = model;
