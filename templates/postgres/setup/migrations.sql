-- Locks a model, and stops a migration that was written for another version of it.
CREATE OR REPLACE PROCEDURE _vulcan.expect(model text, version text) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('vulcanc model'), hashtext(model));
  IF NOT EXISTS (SELECT FROM _vulcan.models WHERE name = model AND fingerprint = version AND relation = to_regclass(target)) THEN
    CALL _vulcan.stop(format('%s is not at the version that this script starts from', model),
      'It may have been applied already. `vulcanc plan` compares the project with the warehouse.');
  END IF;
END $$;

-- Moves a model to its declared version. A rebuilt one remembers only where its history began.
CREATE OR REPLACE PROCEDURE _vulcan.accept(model text, keeps_rows boolean) LANGUAGE sql AS $$
  UPDATE _vulcan.models AS old SET definition = new.definition, fingerprint = new.fingerprint, entry = old.entry - 'metadata'
  FROM _vulcan.declarations AS new WHERE old.name = model AND new.name = model;
  UPDATE _vulcan.models SET loaded = _vulcan.span(lower(loaded), lower(loaded) + interval '1 microsecond'),
    ready_until = NULL, resume_at = NULL, published_at = NULL
  WHERE name = model AND NOT keeps_rows;
$$;

-- Makes another tool's object a model's own. A view in the place of history, as SQLMesh leaves
-- one, becomes a table of its rows; the tables behind it are left alone.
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
  DELETE FROM _vulcan.models WHERE name = model;
  INSERT INTO _vulcan.models (name, target, kind, definition, fingerprint, entry, relation, loaded, published_at)
  VALUES (model, new.target, new.kind, new.definition, new.fingerprint, '{}', new.target::regclass, '{}', _vulcan.now());
END $$;

-- Drops models together. Any other view that reads one of them stops it.
CREATE OR REPLACE PROCEDURE _vulcan.drop(names text[]) LANGUAGE plpgsql AS $$
DECLARE
  reader text;
  statement text;
BEGIN
  SELECT min(ev_class::regclass::text) INTO reader FROM pg_rewrite JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
  WHERE refobjid IN (SELECT relation FROM _vulcan.models WHERE name = ANY (names))
    AND ev_class NOT IN (SELECT relation FROM _vulcan.models WHERE name = ANY (names));
  IF reader IS NOT NULL THEN CALL _vulcan.stop(format('%s still reads a model that would be dropped', reader), 'Change or drop that first.'); END IF;
  FOR statement IN
    SELECT format('DROP %s %s', _vulcan.object_kind(relation), string_agg(target, ', ')) FROM _vulcan.models
    WHERE name = ANY (names) GROUP BY _vulcan.object_kind(relation) ORDER BY _vulcan.object_kind(relation) = 'TABLE', _vulcan.object_kind(relation) DESC
  LOOP
    CALL _vulcan.alter(statement);
  END LOOP;
  DELETE FROM _vulcan.models WHERE name = ANY (names);
  DELETE FROM _vulcan.declarations WHERE name = ANY (names);
END $$;
