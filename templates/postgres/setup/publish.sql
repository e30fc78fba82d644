-- Stores descriptions as comments, where they differ.
CREATE PROCEDURE _vulcan.describe(batch _vulcan.batch, description text, comments text[] DEFAULT '{}') LANGUAGE plpgsql AS $$
DECLARE
  target regclass := (batch.declared).target;
  statement text;
BEGIN
  FOR statement IN
    SELECT format('COMMENT ON %s %s IS %L', _vulcan.object_kind(target), target, description)
    WHERE description <> coalesce(obj_description(target, 'pg_class'), '')
    UNION ALL SELECT format('COMMENT ON COLUMN %s.%s IS %L', target, name, comments[i][2])
    FROM generate_subscripts(comments, 1) AS i JOIN _vulcan.columns(target) ON name = quote_ident(comments[i][1])
    WHERE comments[i][2] <> coalesce(col_description(target, number), '')
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;

-- Records the batch in the ledger. The commit that follows makes its rows and this record visible together.
CREATE PROCEDURE _vulcan.publish(batch _vulcan.batch) LANGUAGE plpgsql AS $$
DECLARE
  new _vulcan.declarations := batch.declared;
  moment timestamp := _vulcan.now();
  statement text;
BEGIN
  IF batch.stage = 'pg_temp.vulcan_stage' THEN DROP TABLE pg_temp.vulcan_stage; END IF;
  IF batch.changed THEN
    -- Only grants that the model itself once made are taken back.
    FOR statement IN
      SELECT format('REVOKE %s ON %s FROM %s', pair ->> 0, new.target, pair ->> 1)
      FROM (SELECT jsonb_array_elements(entry -> 'grants') FROM _vulcan.models WHERE name = batch.model
        EXCEPT SELECT jsonb_array_elements(new.entry -> 'grants')) AS withdrawn (pair)
      WHERE pair ->> 1 = 'PUBLIC' OR to_regrole(pair ->> 1) IS NOT NULL
    LOOP
      EXECUTE statement;
    END LOOP;
  END IF;
  IF new.name IS NOT NULL THEN
    INSERT INTO _vulcan.models
    SELECT new.*, new.target::regclass, batch.loaded, batch.ready_until, batch.resume_at, batch.asked,
      batch.clock, CASE WHEN batch.loading THEN moment ELSE batch.published_at END, moment
    ON CONFLICT (name) DO UPDATE SET
      (target, kind, definition, fingerprint, entry, relation, loaded, ready_until, resume_at, resume_for, execution_time, published_at, finished_at)
      = (excluded.target, excluded.kind, excluded.definition, excluded.fingerprint, excluded.entry, excluded.relation, excluded.loaded,
        excluded.ready_until, excluded.resume_at, excluded.resume_for, excluded.execution_time, excluded.published_at, excluded.finished_at);
  END IF;
  IF batch.loading IS NOT FALSE OR batch.refused THEN
    INSERT INTO _vulcan.runs VALUES (
      batch.model, batch.clock, batch.started_at, extract(epoch FROM moment - batch.started_at) * 1000,
      CASE WHEN batch.loading THEN batch.window_start END, CASE WHEN batch.loading THEN batch.window_end END, batch.row_count,
      CASE WHEN batch.loading THEN 'published' WHEN batch.refused THEN 'refused' ELSE 'passed' END, batch.warnings);
  END IF;
  PERFORM set_config('vulcan.batch', batch::text, true);
END $$;
