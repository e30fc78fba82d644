-- Takes up a model for a migration, and stops one that was written for another version of it.
-- `due` is false if an earlier attempt at the same migration has dealt with it.
{% call p.routine("begin_change", {"name": "text", "expected": "text", "version": "text"}) %}
  CALL take_model(@name);
  IF (@expected IS NOT NULL AND COALESCE(@old_fingerprint, '') <> @expected) THEN
    SET @due = (SELECT COUNT(*) = 0 FROM _vulcan.migrations AS g
      WHERE g.model = @name AND g.old_fingerprint = @expected AND g.new_fingerprint = @old_fingerprint AND g.new_fingerprint = @version AND g.applied_at IS NULL);
    IF (@due) THEN
      CALL stop(CONCAT(@name, {{ say.applied | literal }}));
    END IF;
  END IF;
{% endcall %}

{% macro record_copy(name) %}INSERT INTO _vulcan.retired SELECT @model, @environment, @old_fingerprint, {{ name }}, @started_at, @loaded;{% endmacro %}
-- Copies a table's rows before they are replaced. Each version of a model has one table of copies.
-- The rows of a model that waits to be rebuilt have been copied already.
{% call p.routine("retire_rows", {"copy": "text", "environment": "text"}) %}
  IF (@due AND @object_kind IS NOT NULL AND COALESCE(@pending, '') <> 'rebuild') THEN
{% if catalog.protects %}
    CALL clone_table();
    {{ record_copy("@value") }}
{% else %}
    CALL find_columns(@table_name, @target);
    SET @held = @value;
    SET (@value, @column_list) = (SELECT {{ catalog.listed("CONCAT(one, ' ', two)", ", ", "place") }} AS value, {{ catalog.listed("one", ", ", "place") }} AS column_list
      FROM {{ catalog.pairs("@held") }} AS h);
    CALL execute_sql(CONCAT('CREATE TABLE IF NOT EXISTS ', @copy, ' (vulcan_retired_at {{ p.types.moment }}, ', @value, '){{ p.storage }}'));
{% call p.transaction() %}
    CALL execute_sql(CONCAT('INSERT INTO ', @copy, ' (vulcan_retired_at, ', @column_list, ') SELECT CAST(',
      {{ catalog.string(time.format("@started_at", "%Y-%m-%d %H:%M:%S.%f")) }}, ' AS {{ p.types.moment }}), ', @column_list, ' FROM ', @target));
    {{ record_copy("@copy") }}
{% endcall %}
{% endif %}
  END IF;
{% endcall %}

-- Moves a model to its declared version. A rebuilt one remembers only where its history began, and
-- one that gains a window has loaded all that came before its last run. Its script does the rest.
{% call p.routine("accept_version", {"action": "text", "destructive": "boolean"}, {"began": "moment"}) %}
  IF (@due AND @action = 'rebuild') THEN
    SET @began = {{ time.first("@loaded") }};
    SET @loaded = {{ time.mark(time.no_edges, "@began", time.add("MICROSECOND", "@began", "1"), "TRUE") }},
      @ready_until = NULL, @resume_at = NULL, @published_at = NULL, @pending = 'rebuild';
  ELSEIF (@due) THEN
    IF ({{ catalog.has("@entry", "replay") }} AND NOT {{ catalog.has("@old_entry", "replay") }}) THEN
      SET @loaded = {{ time.mark(time.no_edges, time.moment("1900-01-01"), "@last_clock", "TRUE") }};
    END IF;
    SET @pending = CASE WHEN @pending = 'rebuild' THEN @pending WHEN @destructive THEN 'destructive' ELSE 'changed' END;
  END IF;
  SET @kind = @old_kind, @entry = @old_entry;
  CALL end_change(@action);
{% endcall %}

{% call p.routine("end_change", {"action": "text"}) %}
  IF (@due) THEN
{% call p.transaction() %}
    CALL use_claim();
    CALL store_model();
    INSERT INTO _vulcan.migrations SELECT @model, @action, @old_fingerprint, @fingerprint, CAST(NULL AS {{ p.types.moment }});
{% endcall %}
  END IF;
{% if p.locks %}
  CALL release_model();
{% endif %}
{% endcall %}

{% call p.routine("finish_migration", {"names": "text"}) %}
  UPDATE _vulcan.migrations SET applied_at = {{ time.now }} WHERE applied_at IS NULL AND model IN (SELECT {{ catalog.item }} FROM {{ catalog.each("@names") }});
{% endcall %}

{% call p.routine("drop_model") %}
  IF (@object_kind IS NOT NULL) THEN
    CALL check_claim();
    CALL execute_sql(CONCAT('DROP ', @object_kind, ' ', @target));
  END IF;
  DELETE FROM _vulcan.models WHERE name = @model;
  DELETE FROM _vulcan.declarations WHERE name = @model;
{% if p.locks %}
  CALL release_model();
{% endif %}
{% endcall %}
{% include "setup/adoption.sql" ignore missing %}
