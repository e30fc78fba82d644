-- Creates the view, or changes it if it differs. An unchanged one is left alone, since replacing
-- it would block its readers.
CREATE PROCEDURE _vulcan.view(INOUT batch _vulcan.batch, query text, materialized boolean DEFAULT false) LANGUAGE plpgsql AS $$
DECLARE
  target text := (batch.declared).target;
  kind text := CASE WHEN materialized THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END;
  old pg_class := (SELECT c FROM pg_class AS c WHERE oid = to_regclass(target));
  same boolean;
  extends boolean;
  own regclass;
  keyed boolean := EXISTS (SELECT FROM pg_index WHERE indrelid = old.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL);
BEGIN
  query := _vulcan.bind(batch, query);
  IF _vulcan.object_kind(old.oid) = kind THEN
    EXECUTE 'CREATE VIEW pg_temp.vulcan_probe AS ' || query;
    same := pg_get_viewdef(old.oid) = pg_get_viewdef(to_regclass('pg_temp.vulcan_probe'));
    extends := NOT EXISTS (SELECT * FROM _vulcan.columns(old.oid) EXCEPT SELECT * FROM _vulcan.columns(to_regclass('pg_temp.vulcan_probe')));
    DROP VIEW pg_temp.vulcan_probe;
  END IF;

  IF same AND materialized THEN
    CALL _vulcan.alter(format('REFRESH MATERIALIZED VIEW %s %s', CASE WHEN old.relispopulated AND keyed THEN 'CONCURRENTLY' END, target));
  ELSIF same THEN
    RETURN;
  ELSIF extends AND NOT materialized THEN
    CALL _vulcan.alter(format('CREATE OR REPLACE VIEW %s %s AS %s', target, 'WITH (' || array_to_string(old.reloptions, ', ') || ')', query));
  ELSE
    IF old.relkind <> 'v' AND NOT materialized THEN
      FOR own IN SELECT _vulcan.own_indexes(batch.model) LOOP CALL _vulcan.alter('DROP INDEX ' || own); END LOOP;
    END IF;
    IF old.oid IS NOT NULL THEN CALL _vulcan.set_aside(old.oid::regclass, itself => true); END IF;
    EXECUTE format('CREATE %s %s AS %s', kind, target, query);
    CALL _vulcan.restore(target);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION _vulcan.object_kind(relation oid) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END FROM pg_class WHERE oid = relation);

-- The statements that give a new object of the same name all that was attached to this one. Those
-- with a column's name hold only while that column exists.
CREATE OR REPLACE FUNCTION _vulcan.attachments(relation regclass, OUT statement text, OUT column_name text) RETURNS SETOF record
LANGUAGE sql STABLE AS $$
  SELECT format('ALTER TABLE %s OWNER TO %s', relation, relowner::regrole), NULL FROM pg_class WHERE oid = relation
  UNION ALL SELECT format('ALTER TABLE %s SET (%s)', relation, array_to_string(reloptions, ', ')), NULL FROM pg_class WHERE oid = relation AND reloptions IS NOT NULL
  UNION ALL SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, '(' || name || ')', relation,
      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), name
    FROM (SELECT NULL AS name, relacl AS acl FROM pg_class WHERE oid = relation
      UNION ALL SELECT quote_ident(attname), attacl FROM pg_attribute WHERE attrelid = relation AND NOT attisdropped) AS acls, aclexplode(acl)
  UNION ALL SELECT format('COMMENT ON COLUMN %s.%s IS %L', relation, name, remark), name
    FROM _vulcan.columns(relation), col_description(relation, number) AS remark WHERE remark IS NOT NULL
  UNION ALL SELECT format('ALTER TABLE %s ALTER %s SET DEFAULT %s', relation, name, pg_get_expr(adbin, adrelid)), name
    FROM _vulcan.columns(relation) JOIN pg_attrdef ON adrelid = relation AND adnum = number
  UNION ALL SELECT pg_get_indexdef(indexrelid), NULL FROM pg_index WHERE indrelid = relation
  UNION ALL SELECT pg_get_triggerdef(oid), NULL FROM pg_trigger WHERE tgrelid = relation AND NOT tgisinternal
  UNION ALL SELECT pg_get_ruledef(oid), NULL FROM pg_rewrite WHERE ev_class = relation AND rulename <> '_RETURN'
  UNION ALL SELECT format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation), NULL FROM pg_class WHERE oid = relation AND relrowsecurity
$$;

-- Drops the views that stand in the way of a change, and the object itself if asked, noting how
-- `restore` can put each back within the same transaction.
CREATE OR REPLACE PROCEDURE _vulcan.set_aside(relation regclass, itself boolean) LANGUAGE plpgsql AS $$
DECLARE
  object record;
BEGIN
  IF to_regclass('pg_temp.vulcan_set_aside') IS NULL THEN
    CREATE TEMPORARY TABLE vulcan_set_aside (position serial, was oid, name text, creation text, remark text, attachments jsonb) ON COMMIT DROP;
  END IF;
  FOR object IN
    WITH RECURSIVE reader AS (
      SELECT relation::oid AS oid, 0 AS depth
      UNION SELECT ev_class, depth + 1 FROM reader JOIN pg_depend ON refobjid = reader.oid AND classid = 'pg_rewrite'::regclass
        JOIN pg_rewrite ON pg_rewrite.oid = objid AND rulename = '_RETURN' WHERE ev_class <> reader.oid AND depth < 1000
    )
    SELECT oid, oid::regclass::text AS name, _vulcan.object_kind(oid) AS kind, relispopulated
    FROM reader JOIN pg_class USING (oid) WHERE itself OR depth > 0 GROUP BY oid, relispopulated ORDER BY max(depth) DESC, 2
  LOOP
    INSERT INTO pg_temp.vulcan_set_aside (was, name, creation, remark, attachments)
    SELECT object.oid, object.name,
      CASE WHEN object.oid <> relation THEN format('CREATE %s %s AS %s %s', object.kind, object.name,
        rtrim(pg_get_viewdef(object.oid), ';'), CASE WHEN NOT object.relispopulated THEN 'WITH NO DATA' END) END,
      obj_description(object.oid, 'pg_class'), jsonb_agg(attachment) FROM _vulcan.attachments(object.oid) AS attachment;
    CALL _vulcan.alter(format('DROP %s %s', object.kind, object.name));
  END LOOP;
END $$;

-- Puts back what was set aside, and fails naming whatever no longer fits. During a migration that
-- waits instead, since a later script may define it anew.
CREATE OR REPLACE PROCEDURE _vulcan.restore(cause text) LANGUAGE plpgsql AS $$
DECLARE
  object record;
  statement text;
BEGIN
  IF to_regclass('pg_temp.vulcan_set_aside') IS NULL THEN RETURN; END IF;
  FOR object IN SELECT *, was IN (SELECT relation FROM _vulcan.models) AS is_model FROM pg_temp.vulcan_set_aside ORDER BY position DESC LOOP
    -- Somebody's materialized view waits for the end of a migration, when its tables have their rows.
    CONTINUE WHEN _vulcan.setting('migrating') IS NOT NULL AND starts_with(object.creation, 'CREATE MATERIALIZED') AND NOT object.is_model;
    BEGIN
      statement := NULL;
      IF to_regclass(object.name) IS NULL THEN EXECUTE object.creation; END IF;
      FOR statement IN
        -- Default privileges must not open the new object to roles that the old one kept out.
        SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', object.name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
        FROM pg_class, aclexplode(relacl) WHERE oid = object.name::regclass AND grantee <> relowner
        UNION ALL SELECT format('COMMENT ON %s %s IS %L', _vulcan.object_kind(object.name::regclass), object.name, object.remark)
        UNION ALL SELECT attachment ->> 'statement' FROM jsonb_array_elements(object.attachments) AS attachment
        WHERE attachment ->> 'column_name' IS NULL OR attachment ->> 'column_name' IN (SELECT name FROM _vulcan.columns(object.name::regclass))
      LOOP
        EXECUTE statement;
      END LOOP;
      UPDATE _vulcan.models SET relation = object.name::regclass WHERE relation = object.was;
      DELETE FROM pg_temp.vulcan_set_aside WHERE position = object.position;
    EXCEPTION WHEN OTHERS THEN
      CONTINUE WHEN _vulcan.setting('migrating') IS NOT NULL AND object.creation IS NOT NULL;
      CALL _vulcan.stop(format('changing %s would break %s: %s', cause, object.name, concat_ws(', in: ', SQLERRM, statement)),
        CASE WHEN object.creation IS NOT NULL AND object.is_model
          THEN 'Both are models, so change them together: `vulcanc run --migrate`. If the project no longer has it, add --allow-destructive to drop it.' ELSE 'Change or drop that first. Nothing was touched.' END);
    END;
  END LOOP;
END $$;
