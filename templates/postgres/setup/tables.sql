-- Runs the model's query. On a first load its rows go straight into the new table, which nobody
-- sees before the commit; later they wait in a temporary one. `columns` gives the table's shape
-- where the query cannot: a cast to a length would truncate, and a model may read itself.
CREATE PROCEDURE _vulcan.stage(INOUT batch _vulcan.batch, query text, columns text DEFAULT NULL, direct boolean DEFAULT true)
LANGUAGE plpgsql AS $$
DECLARE
  target text := (batch.declared).target;
  was_view boolean := (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = to_regclass(target));
  creating boolean := batch.first OR was_view;
BEGIN
  IF was_view THEN CALL _vulcan.set_aside(target::regclass, itself => true); END IF;
  batch.stage := CASE WHEN creating AND direct THEN target ELSE 'pg_temp.vulcan_stage' END;
  IF columns IS NULL THEN
    EXECUTE format(E'CREATE TABLE %s AS %s\nWITH %s DATA', batch.stage, _vulcan.bind(batch, query), CASE WHEN NOT batch.loading THEN 'NO' END);
    GET DIAGNOSTICS batch.row_count = ROW_COUNT;
  ELSE
    EXECUTE format('CREATE TABLE %s (%s)', batch.stage, columns);
  END IF;
  IF creating AND NOT direct THEN EXECUTE format('CREATE TABLE %s (LIKE %s)', target, batch.stage); END IF;
  IF NOT creating THEN CALL _vulcan.reshape(batch); END IF;
  IF columns IS NOT NULL AND batch.loading THEN
    EXECUTE format('INSERT INTO %s %s', batch.stage, _vulcan.bind(batch, query));
    GET DIAGNOSTICS batch.row_count = ROW_COUNT;
  END IF;
  batch.columns := ARRAY(SELECT name FROM _vulcan.columns(batch.stage::regclass) WHERE name IN (SELECT name FROM _vulcan.columns(target::regclass)));
END $$;

CREATE OR REPLACE FUNCTION _vulcan.columns(relation regclass, OUT name text, OUT type text, OUT number int) RETURNS SETOF record LANGUAGE sql STABLE
AS $$ SELECT quote_ident(attname), format_type(atttypid, atttypmod), attnum FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped ORDER BY attnum $$;

-- The indexes that vulcanc, or a statement of the deployed model, made.
CREATE OR REPLACE FUNCTION _vulcan.own_indexes(model text) RETURNS SETOF regclass LANGUAGE sql STABLE AS $$
  SELECT indexrelid::regclass FROM _vulcan.models JOIN pg_index ON indrelid = relation JOIN pg_class ON oid = indexrelid
  WHERE name = model AND (starts_with(relname, 'vulcan_time_') OR entry -> 'indexes' ? lower(relname))
$$;

-- Whether every value of the old type keeps its meaning in the new.
CREATE OR REPLACE FUNCTION _vulcan.widens(old text, new text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN coalesce(
  array_position('{smallint,integer,bigint,numeric}'::text[], old) < array_position('{smallint,integer,bigint,numeric}'::text[], new)
  OR (old, new) IN (('real', 'double precision'), ('date', 'timestamp without time zone'), ('text', 'character varying'))
  OR (old LIKE 'character varying%' AND new IN ('text', 'character varying')) OR (old LIKE 'numeric(%' AND new = 'numeric')
  OR substring(old FROM '^character varying\((\d+)\)$')::int < substring(new FROM '^character varying\((\d+)\)$')::int
  OR (SELECT a[2] <= b[2] AND a[1] - a[2] <= b[1] - b[2]
      FROM CAST(regexp_match(old, '^numeric\((\d+),(\d+)\)$') AS int[]) AS a, CAST(regexp_match(new, '^numeric\((\d+),(\d+)\)$') AS int[]) AS b), false);

-- Gives the table the staged rows' columns. It is altered, never replaced, so its grants and indexes
-- stay. Where it holds history, the model's on_additive_change and on_destructive_change decide.
CREATE PROCEDURE _vulcan.reshape(INOUT batch _vulcan.batch) LANGUAGE plpgsql AS $$
DECLARE
  target regclass := (batch.declared).target;
  history jsonb := CASE WHEN batch.published_at IS NOT NULL THEN (batch.declared).entry -> 'history' END;
  own_columns text[] := (SELECT array_agg(quote_ident(recorded ->> 0)) FROM _vulcan.models, jsonb_array_elements(entry -> 'columns') AS recorded WHERE name = batch.model);
  change record;
  policy text;
  blocker text;
BEGIN
  FOR change IN
    SELECT name, old.type AS old, new.type AS new, old.number,
      CASE WHEN old.type IS NULL OR _vulcan.widens(old.type, new.type) THEN 'on_additive_change' ELSE 'on_destructive_change' END AS setting,
      CASE WHEN old.type IS NULL THEN format('ADD COLUMN %s %s', name, new.type)
        WHEN new.type IS NULL THEN format('DROP COLUMN %s', name)
        WHEN history IS NULL AND NOT _vulcan.widens(old.type, new.type) THEN format('ALTER COLUMN %s TYPE %s USING NULL', name, new.type)
        ELSE format('ALTER COLUMN %1$s TYPE %2$s USING %1$s::%3$s', name, new.type, format_type(new.type::regtype, -1)) END AS action
    FROM _vulcan.columns(target) AS old FULL JOIN _vulcan.columns(batch.stage::regclass) AS new USING (name)
    -- A column that the model never had is somebody else's.
    WHERE old.type IS DISTINCT FROM new.type AND (new.type IS NOT NULL OR coalesce(name = ANY (own_columns), true)) ORDER BY new.number
  LOOP
    policy := history ->> change.setting;
    IF policy = 'error' AND _vulcan.setting('destructive') = 'on' THEN policy := 'allow'; END IF;
    -- Narrower values fit the column as it is.
    IF policy = 'ignore' OR (policy = 'error' AND _vulcan.widens(change.new, change.old)) THEN
      IF change.old || change.new IS NOT NULL THEN EXECUTE format('ALTER TABLE %s ALTER %s TYPE %s', batch.stage, change.name, change.old); END IF;
      CONTINUE;
    END IF;
    IF policy = 'error' THEN
      CALL _vulcan.stop(format('%s: the table holds history, and its query now needs %s', batch.model, change.action),
        format('Set %s to allow or ignore in the model''s kind, or pass --allow-destructive with the migration.', change.setting));
    ELSIF policy = 'warn' THEN
      batch.warnings := batch.warnings || format('%s: %s', batch.model, change.action);
      RAISE WARNING '%: %', batch.model, change.action;
    END IF;
    SELECT string_agg(DISTINCT pg_describe_object(classid, objid, 0), ', ') INTO blocker FROM pg_depend
    WHERE change.new IS NULL AND refobjid = target AND refobjsubid = change.number
      AND (classid = 'pg_constraint'::regclass OR objid IN (SELECT indexrelid FROM pg_index EXCEPT SELECT _vulcan.own_indexes(batch.model)));
    IF blocker IS NOT NULL THEN
      CALL _vulcan.stop(format('%s: dropping column %s would drop %s', batch.model, change.name, blocker), 'Drop that first.');
    END IF;
    IF EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_rewrite'::regclass AND refobjid = target AND refobjsubid = change.number) THEN
      CALL _vulcan.set_aside(target, itself => false);
    END IF;
    IF history IS NULL AND change.action LIKE '%USING NULL' THEN EXECUTE format('DELETE FROM %s', target); END IF;
    CALL _vulcan.alter(format('ALTER TABLE %s %s', target, change.action));
  END LOOP;
  IF history IS NULL AND batch.changed AND NOT batch.first THEN CALL _vulcan.reorder(target, batch.stage::regclass); END IF;
END $$;

-- Stops where deleting a table's rows would change another table.
CREATE OR REPLACE PROCEDURE _vulcan.may_delete(relation regclass) LANGUAGE plpgsql AS $$
DECLARE
  cascading text := (SELECT min(pg_describe_object(tableoid, oid, 0)) FROM pg_constraint WHERE confrelid = relation AND confdeltype IN ('c', 'n', 'd'));
BEGIN
  IF cascading IS NOT NULL THEN
    CALL _vulcan.stop(format('replacing the rows of %s would set off %s', relation, cascading), 'Make that foreign key DEFERRABLE INITIALLY DEFERRED with no ON DELETE action, or drop it.');
  END IF;
END $$;

-- Runs the statements that move the staged rows into the table. Readers keep the old rows until the commit.
CREATE PROCEDURE _vulcan.write(INOUT batch _vulcan.batch, statements text)
LANGUAGE plpgsql SET enable_nestloop = off SET jit = off AS $$
DECLARE
  target text := (batch.declared).target;
BEGIN
  IF batch.loading AND batch.stage <> target THEN
    IF statements ~ '^\s*DELETE' THEN CALL _vulcan.may_delete(target::regclass); END IF;
    EXECUTE _vulcan.bind(batch, statements);
    batch.vacuum := NOT batch.first;
  END IF;
  -- Only now, so that a materialized view that was set aside is filled from the new rows.
  CALL _vulcan.restore(target);
  IF NOT batch.loading THEN RETURN; END IF;
  -- Checks and children need statistics, which a small load into a large table does not outdate.
  IF NOT (batch.declared).entry ? 'history' OR batch.row_count * 10 > (SELECT reltuples FROM pg_class WHERE oid = target::regclass) THEN
    EXECUTE format('ANALYZE (SKIP_LOCKED) %s', target);
  ELSE
    batch.vacuum := false;
  END IF;
END $$;

-- Indexes the time column, so that loading a day costs the same however long the history is.
CREATE PROCEDURE _vulcan.index(batch _vulcan.batch, time_column text) LANGUAGE plpgsql AS $$
DECLARE
  target regclass := (batch.declared).target;
BEGIN
  IF batch.changed AND NOT EXISTS (
    SELECT FROM pg_index JOIN _vulcan.columns(target) ON number = indkey[0] WHERE indrelid = target AND name = quote_ident(time_column)
  ) THEN
    EXECUTE format('CREATE INDEX vulcan_time_%s ON %s (%I)', left(md5(batch.model || time_column), 12), target, time_column);
  END IF;
END $$;
