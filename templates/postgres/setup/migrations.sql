-- Locks a model, and stops a migration that was written for another version of it.
CREATE OR REPLACE PROCEDURE _vulcan.expect(model text, version text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('vulcanc model'), hashtext(model));
  IF NOT EXISTS (SELECT FROM _vulcan.models WHERE name = model AND fingerprint = version AND relation = to_regclass(target)) THEN
    CALL _vulcan.stop(format('%s is not at the version that this script starts from', model),
      'It may have been applied already. `vulcanc plan` compares the project with the warehouse.');
  END IF;
END $$;

-- Copies a table's rows before they are replaced. Each version of a model has one table of copies.
CREATE OR REPLACE PROCEDURE _vulcan.retire(model text, original regclass, copy text, environment text) LANGUAGE plpgsql AS $$
DECLARE
  moment timestamp := _vulcan.now();
  missing record;
BEGIN
  IF to_regclass(copy) IS NULL THEN EXECUTE format('CREATE TABLE %s (vulcan_retired_at timestamp)', copy); END IF;
  FOR missing IN SELECT * FROM _vulcan.columns(original) WHERE name NOT IN (SELECT name FROM _vulcan.columns(copy::regclass)) LOOP
    EXECUTE format('ALTER TABLE %s ADD %s %s', copy, missing.name, missing.type);
  END LOOP;
  EXECUTE format('INSERT INTO %s (vulcan_retired_at, %s) SELECT $1, * FROM %s',
    copy, (SELECT string_agg(name, ', ') FROM _vulcan.columns(original)), original) USING moment;
  INSERT INTO _vulcan.retired
  SELECT retire.model, retire.environment, fingerprint, copy, moment, to_jsonb(ARRAY(SELECT unnest(ARRAY[lower(part), upper(part)]) FROM unnest(loaded) AS part))
  FROM (SELECT) AS one LEFT JOIN _vulcan.models ON name = retire.model AND relation = original;
END $$;

-- Replaces a model's rows by a retired copy, in the shape that they had.
CREATE OR REPLACE PROCEDURE _vulcan.put_back(model text, copy regclass, moment timestamp) LANGUAGE plpgsql AS $$
DECLARE
  batch _vulcan.batch;
  columns text := (SELECT string_agg(name, ', ') FROM _vulcan.columns(copy) WHERE number > 1);
BEGIN
  batch.model := model;
  batch.declared := (SELECT d FROM _vulcan.declarations AS d WHERE name = model);
  batch.first := to_regclass((batch.declared).target) IS NULL;
  batch.loading := true;
  batch.changed := true;
  IF NOT batch.first AND NOT EXISTS (SELECT FROM _vulcan.models WHERE name = model AND relation = to_regclass(target)) THEN
    CALL _vulcan.stop(format('vulcanc did not create %s, and will not replace it', model), 'Rename or drop it first.');
  END IF;
  CALL _vulcan.stage(batch, replace(format('SELECT %s FROM %s WHERE vulcan_retired_at = %L', columns, copy, moment), '@', '@{}'));
  CALL _vulcan.write(batch, format('DELETE FROM %1$s; INSERT INTO %1$s (@columns) SELECT @columns FROM @stage; DROP TABLE @stage',
    replace((batch.declared).target, '@', '@{}')));
END $$;

-- Gives a table whose rows are all about to be replaced its query's order of columns, on which
-- `SELECT *` relies. A column can only be dropped and added, so none moves if that would lose
-- anything attached to one, or the rows of a materialized view.
CREATE OR REPLACE PROCEDURE _vulcan.reorder(target regclass, stage regclass) LANGUAGE plpgsql AS $$
DECLARE
  moved int[];
  statements text;
BEGIN
  SELECT array_agg(number), format('ALTER TABLE %s %s, %s; %s', target,
    string_agg('DROP ' || name, ', '), string_agg(format('ADD %s %s', name, type), ', ' ORDER BY place),
    string_agg(format('COMMENT ON COLUMN %s.%s IS %L', target, name, col_description(target, number)), '; '))
  INTO moved, statements
  FROM (
    SELECT *, bool_or(number < greatest_before) OVER (ORDER BY place) AS moves FROM (
      SELECT old.*, new.number AS place, max(old.number) OVER (ORDER BY new.number) AS greatest_before
      FROM _vulcan.columns(target) AS old JOIN _vulcan.columns(stage) AS new USING (name)
    ) AS placed
  ) AS judged WHERE moves;
  IF moved IS NULL THEN RETURN; END IF;
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = target AND attnum = ANY (moved) AND (attnotnull OR attacl IS NOT NULL))
    OR EXISTS (
      SELECT FROM pg_depend WHERE refobjid = target AND refobjsubid = ANY (moved) AND classid <> 'pg_rewrite'::regclass
        AND objid NOT IN (SELECT oid FROM pg_class WHERE starts_with(relname, 'vulcan_time_')))
    OR EXISTS (
      WITH RECURSIVE reader (oid) AS (
        SELECT target::oid UNION SELECT ev_class FROM reader JOIN pg_depend ON refobjid = reader.oid AND classid = 'pg_rewrite'::regclass
          JOIN pg_rewrite ON pg_rewrite.oid = objid)
      SELECT FROM reader JOIN pg_class USING (oid) WHERE relkind = 'm' OR (relkind <> 'v' AND oid <> target))
  THEN
    RETURN;
  END IF;
  CALL _vulcan.set_aside(target, itself => false);
  CALL _vulcan.alter(statements);
END $$;

-- Moves a model to its declared version. A rebuilt one remembers only where its history began, and
-- one that gains a window has loaded all that came before its last run.
CREATE OR REPLACE PROCEDURE _vulcan.accept(model text, keeps_rows boolean) LANGUAGE sql AS $$
  UPDATE _vulcan.models AS old SET definition = new.definition, fingerprint = new.fingerprint, entry = old.entry - 'metadata',
    loaded = CASE WHEN keeps_rows AND new.entry ? 'replay' AND NOT old.entry ? 'replay' THEN _vulcan.span('1900-01-01', execution_time) ELSE loaded END
  FROM _vulcan.declarations AS new WHERE old.name = model AND new.name = model;
  UPDATE _vulcan.models SET loaded = _vulcan.span(lower(loaded), lower(loaded) + interval '1 microsecond'),
    ready_until = NULL, resume_at = NULL, published_at = NULL
  WHERE name = model AND NOT keeps_rows;
$$;

-- A view in the place of history, as SQLMesh leaves one, becomes a table of its rows. The tables
-- behind it are left alone.
CREATE OR REPLACE PROCEDURE _vulcan.adopt(model text) LANGUAGE plpgsql AS $$
DECLARE
  new _vulcan.declarations := (SELECT d FROM _vulcan.declarations AS d WHERE name = model);
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('vulcanc model'), hashtext(model));
  IF new.entry ? 'history' AND _vulcan.object_kind(new.target::regclass) <> 'TABLE' THEN
    EXECUTE format('CREATE TABLE pg_temp.vulcan_stage AS TABLE %s', new.target);
    CALL _vulcan.set_aside(new.target::regclass, itself => true);
    EXECUTE format('CREATE TABLE %s AS TABLE pg_temp.vulcan_stage; DROP TABLE pg_temp.vulcan_stage; ANALYZE %1$s', new.target);
    CALL _vulcan.restore(new.target);
  END IF;
END $$;

-- Records the object of a model's name as the model's own, with nothing loaded.
CREATE OR REPLACE PROCEDURE _vulcan.own(model text) LANGUAGE sql AS $$
  DELETE FROM _vulcan.models WHERE name = model;
  INSERT INTO _vulcan.models (name, target, kind, definition, fingerprint, entry, relation, loaded, published_at)
  SELECT name, target, kind, definition, fingerprint, '{}', to_regclass(target), '{}', _vulcan.now() FROM _vulcan.declarations WHERE name = model;
$$;

-- Lets go of those of these removed views that were set aside and no longer fit.
CREATE OR REPLACE PROCEDURE _vulcan.abandon(names text[]) LANGUAGE plpgsql AS $$
BEGIN
  IF to_regclass('pg_temp.vulcan_set_aside') IS NULL THEN RETURN; END IF;
  CALL _vulcan.restore('these models');
  WITH gone AS (
    DELETE FROM _vulcan.models WHERE name = ANY (names) AND relation IN (SELECT was FROM pg_temp.vulcan_set_aside) RETURNING relation
  )
  DELETE FROM pg_temp.vulcan_set_aside WHERE was IN (SELECT relation FROM gone);
END $$;

-- Drops models, each after those that read it. Any other view that reads one of them stops it.
CREATE OR REPLACE PROCEDURE _vulcan.drop(names text[]) LANGUAGE plpgsql AS $$
DECLARE
  model record;
BEGIN
  LOOP
    SELECT name, relation, reader INTO model FROM _vulcan.models LEFT JOIN LATERAL (
      SELECT ev_class::regclass AS reader FROM pg_rewrite JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
      WHERE refobjid = relation AND ev_class <> relation
    ) AS readers ON true
    WHERE name = ANY (names) ORDER BY reader IS NOT NULL, reader IN (SELECT relation FROM _vulcan.models WHERE name = ANY (names)) LIMIT 1;
    EXIT WHEN NOT FOUND;
    IF model.reader IS NOT NULL THEN
      CALL _vulcan.stop(format('%s still reads %s', model.reader, model.name), 'Change or drop that first. Nothing was touched.');
    END IF;
    CALL _vulcan.alter(format('DROP %s %s', _vulcan.object_kind(model.relation), model.relation));
    DELETE FROM _vulcan.models WHERE name = model.name;
    DELETE FROM _vulcan.declarations WHERE name = model.name;
  END LOOP;
END $$;
