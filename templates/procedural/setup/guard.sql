{% set bundle, objects, t = p.temporary ~ "bundle", p.temporary ~ "objects", p.types %}
{% call p.routine("open_bundle", {"format": "integer"}) %}
  SET @value = (SELECT CAST(MAX(format_version) AS {{ t.as_text }}) FROM _vulcan.ledger WHERE format_version > @format);
  IF (@value IS NOT NULL) THEN
    CALL stop({{ say.newer_ledger("@value") }});
  END IF;
  {{ p.create_temporary(bundle) }} (
    name {{ t.key }}, catalog_name {{ t.key }}, schema_name {{ t.key }}, table_name {{ t.key }},
    kind {{ t.key }}, definition {{ t.key }}, fingerprint {{ t.key }}, entry {{ t.json }});
  {{ p.create_temporary(objects) }} (name {{ t.key }}, is_view {{ t.boolean }});
{% endcall %}

-- Records what the bundle expects, unless running it would cost history or somebody else's table.
{% macro runs(name) %}(@chosen IS NULL OR {{ sets.has("@chosen", name) }}){% endmacro %}
{% set outdated = "COALESCE(b.fingerprint <> COALESCE(m.fingerprint, ''), FALSE)" %}
{% call p.routine("declare_models", {"selected": "text"},
  {"chosen": "text", "migrated": "text", "read": "text", "guarded": "text", "feeders": "text", "frontier": "text"}) %}
  SET @chosen = COALESCE({{ p.setting("select") }}, @selected);
  SET @chosen = SUBSTR(@chosen, 2, {{ catalog.length }}(@chosen) - 2);
  SET @migrated = {{ p.setting("migrating") }};
  SET @migrated = SUBSTR(@migrated, 2, {{ catalog.length }}(@migrated) - 2);
  UPDATE {{ bundle }} SET schema_name = {{ catalog.current_schema }} WHERE schema_name IS NULL;
  SET @value = (SELECT MIN(name) FROM {{ bundle }} WHERE {{ catalog.misnamed }});
  IF (@value IS NOT NULL) THEN
    CALL stop(CONCAT(@value, ': {{ catalog.naming }}'));
  END IF;
  CALL find_objects();
  IF (@chosen IS NOT NULL) THEN
    SET @read = {{ sets.of("SELECT DISTINCT " ~ catalog.item ~ " AS name FROM " ~ bundle ~ " AS m, " ~ catalog.each("m.entry", "parents") ~ " WHERE " ~ sets.has("@chosen", "m.name")) }};
    SET @guarded = @read;
    {{ sets.close("@guarded", bundle, "parents", true) }}
    SET @feeders = {{ sets.of("SELECT b.name FROM " ~ bundle ~ " AS b LEFT JOIN _vulcan.models AS m ON m.name = b.name\n      WHERE "
      ~ outdated ~ " AND " ~ catalog.has("b.entry", "history") ~ " AND " ~ sets.has("@chosen", "b.name")) }};
    {{ sets.close("@feeders", bundle, "parents", true) }}
  END IF;

  SET @value = (SELECT {{ catalog.listed("obstacle", "\n", "obstacle") }} FROM (
    SELECT REPLACE(problem, '{}', {{ catalog.listed("name", ", ", "name") }}) AS obstacle FROM (
      SELECT name, {% filter indent(6) %}{% include "obstacles.sql" %}{% endfilter %} AS problem
      FROM (
        -- A model that waits to be rebuilt is taken for what it will be.
        SELECT b.name, {{ runs("b.name") }} AS running, {{ sets.has("@migrated", "b.name") }} AS migrating,
          o.name IS NOT NULL AND u.name IS NULL AS present, m.name IS NOT NULL AS owned, b.kind = 'VIEW' AS wants_view,
          CASE WHEN m.pending = 'rebuild' THEN b.kind = 'VIEW' ELSE COALESCE(o.is_view, FALSE) END AS is_view,
          {{ catalog.has("b.entry", "history") }} AS has_history,
          {{ catalog.has("m.entry", "history") }} OR COALESCE(m.pending = 'rebuild' AND {{ catalog.has("b.entry", "history") }}, FALSE) AS had_history,
          COALESCE(m.kind LIKE 'SCD%', FALSE) AND m.published_at IS NOT NULL AS had_versions, {{ outdated }} AS outdated,
          {{ sets.has("@read", "b.name") }} AS read_by_running,
          {{ sets.has("@feeders", "b.name") }} AS feeds_history,
          {{ sets.has("@guarded", "b.name") }} AS is_ancestor
        FROM {{ bundle }} AS b LEFT JOIN _vulcan.models AS m ON m.name = b.name
        LEFT JOIN {{ objects }} AS o ON o.name = b.name LEFT JOIN _vulcan.unpublished AS u ON u.name = b.name
      ) AS facts WHERE running OR is_ancestor
    ) AS judged WHERE problem IS NOT NULL GROUP BY problem) AS obstacles);
  IF (@value IS NOT NULL) THEN
    CALL stop(@value);
  END IF;

  DELETE FROM {{ bundle }} WHERE NOT {{ runs("name") }};
  -- Installed procedures must not undo what another bundle has deployed, or pruned, since.
  IF (@step <> 'setup') THEN
    SET @value = (SELECT {{ catalog.listed("b.name", ", ", "b.name") }} FROM {{ bundle }} AS b
      LEFT JOIN _vulcan.declarations AS d ON d.name = b.name WHERE b.definition <> COALESCE(d.definition, ''));
    IF (@value IS NOT NULL) THEN
      CALL stop(CONCAT('the installed procedures are not the version of ', @value, ' that the warehouse expects. Install procedures.sql of the bundle that is to run'));
    END IF;
  END IF;
{% call p.transaction() %}
  DELETE FROM _vulcan.declarations WHERE name IN (SELECT name FROM {{ bundle }});
  INSERT INTO _vulcan.declarations SELECT * FROM {{ bundle }};
{% endcall %}
{% endcall %}
