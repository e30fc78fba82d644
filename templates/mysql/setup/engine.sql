{% set lock = "CONCAT('vulcanc ', LEFT(SHA2(@name, 256), 40))" %}
{# Literals, unlike variables, let the catalog use its indexes and its own rules of case. #}
{% macro of_table(name) %}' WHERE table_schema = ', QUOTE(@schema_name), ' AND table_name = ', QUOTE({{ name }}){% endmacro %}
{% set column_sql = catalog.quoted("column_name") | replace("'", "''") %}
{% call p.routine("execute_sql", {"statement": "text"}) %}
  SET @vulcan_statement = @statement;
  PREPARE vulcan_statement FROM @vulcan_statement;
  EXECUTE vulcan_statement;
{% endcall %}

-- Leaves the one value that a query returns in `value`.
{% call p.routine("evaluate", {"query": "text"}) %}
  CALL execute_sql(CONCAT(@query, ' INTO @vulcan_value'));
  SET @value = @vulcan_value;
{% endcall %}

-- An error holds 128 characters, so a longer message is shown first.
{% call p.routine("stop", {"message": "text"}, {"short": "text"}) %}
  SET @vulcan_error = @message;
  SET @short = @message;
  IF (CHAR_LENGTH(@message) > 128) THEN
    SELECT @message AS error;
    SET @short = CONCAT(LEFT(@message, 125), '...');
  END IF;
  SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = @short;
{% endcall %}

{% call p.routine("lock_name", {"name": "text"}) %}
  SET @vulcan_error = CAST(NULL AS CHAR);
  IF (GET_LOCK({{ lock }}, -1) IS NOT TRUE) THEN
    CALL stop(CONCAT(@name, ': interrupted while waiting for another run'));
  END IF;
{% endcall %}

{% call p.routine("unlock_name", {"name": "text"}) %}
  DO RELEASE_LOCK({{ lock }});
{% endcall %}

{% call p.routine("unlock_wholly", {"name": "text"}) %}
  WHILE (@name IS NOT NULL AND RELEASE_LOCK({{ lock }})) DO BEGIN END; END WHILE;
{% endcall %}

{% call p.routine("claim_model") %}
  CALL lock_name(@model);
{% endcall %}

{% call p.routine("release_model") %}
  CALL unlock_name(@model);
{% endcall %}

-- The lock has kept other runs away.
{% for name in ["check_claim", "use_claim"] %}
{% call p.routine(name) %}{% endcall %}
{% endfor %}

-- Changes a setting until the step ends.
{% call p.routine("use_setting", {"name": "text", "setting": "text"}, {"saved": "text"}) %}
  SET @saved = CONCAT('@vulcan_saved_', CHAR_LENGTH(COALESCE(@own_settings, '')));
  CALL execute_sql(CONCAT('SET ', @saved, ' = @@SESSION.', @name, ', @@SESSION.', @name, ' = ', @setting));
  SET @own_settings = CONCAT_WS(', ', CONCAT('@@SESSION.', @name, ' = ', @saved), @own_settings);
{% endcall %}

-- READ COMMITTED keeps a load from locking the rows that it reads. A change of shape gives up
-- behind a long reader, rather than queue all others behind itself.
{% call p.routine("enter_session") %}
  SET @vulcan_result = NULL, @vulcan_rejected = CAST(NULL AS CHAR), @vulcan_undone = FALSE;
  COMMIT;
  CALL use_setting('time_zone', '''+00:00''');
  CALL use_setting('transaction_isolation', '''READ-COMMITTED''');
  CALL use_setting('autocommit', 'ON');
  CALL use_setting('sql_safe_updates', 'OFF');
  CALL use_setting('group_concat_max_len', '1073741824');
  CALL use_setting('lock_wait_timeout', 'CAST(IF(@@lock_wait_timeout = 31536000, 60, @@lock_wait_timeout) AS UNSIGNED)');
  CALL lock_name(@step);
  DROP TEMPORARY TABLE IF EXISTS _vulcan.offenders;
{% endcall %}

{% call p.routine("leave_session", {"succeeded": "boolean"}) %}
  IF (@own_settings IS NOT NULL) THEN
    CALL execute_sql(CONCAT('SET ', @own_settings));
    SET @own_settings = NULL;
  END IF;
  IF (@succeeded) THEN
    SET @vulcan_result = @result, @vulcan_done = @step;
    CALL unlock_name(@step);
  ELSE
    SET @vulcan_clock = '', @vulcan_migrating = '', @vulcan_undone = TRUE;
    CALL unlock_wholly(@step);
    CALL unlock_wholly(@model);
  END IF;
{% endcall %}

-- What a script does at an error. Under the lock, it can also take back a new table or new columns.
{% call p.routine("undo_step") %}
  DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET @vulcan_value = NULL;
  ROLLBACK;
  IF (@clock IS NOT NULL AND @reversal IS NOT NULL) THEN
    CALL execute_sql(@reversal);
    CALL find_object();
    DELETE FROM _vulcan.unpublished WHERE name = @model AND @object_kind IS NULL;
  END IF;
  IF (@clock IS NOT NULL AND @vulcan_rejected IS NOT NULL) THEN
    DELETE FROM _vulcan.rejected WHERE model = @step;
    INSERT INTO _vulcan.rejected SELECT @step, assertion, @clock, data
    FROM JSON_TABLE(@vulcan_rejected, '$[*]' COLUMNS (assertion TEXT PATH '$[0]', data JSON PATH '$[1]')) AS rejected;
  END IF;
  CALL fail_step(COALESCE(@vulcan_error, CAST(@vulcan_message AS CHAR)));
{% endcall %}

{% call p.routine("call_at_home", {"name": "text"}) %}
  SET @vulcan_call = CONCAT('CALL ', {{ catalog.quoted(catalog.current_schema) }}, '.', @name, '()');
  PREPARE vulcan_call FROM @vulcan_call;
  EXECUTE vulcan_call;
{% endcall %}

{% from "queries/naming.sql" import target as full_name %}
{% call p.routine("find_objects") %}
  INSERT INTO _vulcan.objects
  SELECT b.name, t.is_view FROM _vulcan.bundle AS b JOIN (
    SELECT {{ full_name() }} AS target, MAX(table_type = 'VIEW') AS is_view FROM information_schema.tables GROUP BY 1
  ) AS t ON t.target = {{ full_name("b.schema_name", "b.table_name") }};
{% endcall %}

{% call p.routine("find_object") %}
  CALL evaluate(CONCAT('SELECT MAX(COALESCE(engine, table_type)) FROM information_schema.tables', {{ of_table("@table_name") }}));
  SET @object_kind = CASE WHEN @value = 'VIEW' THEN 'VIEW' WHEN @value IS NOT NULL THEN 'TABLE' END;
  IF (@value NOT IN ('VIEW', 'InnoDB')) THEN
    CALL stop(CONCAT(@model, ': a ', @value, ' table cannot undo a failed load. Change it with ALTER TABLE ', @target, ' ENGINE = InnoDB'));
  END IF;
{% endcall %}

-- Leaves a table's columns in `value`, less the stage's helpers and a key that the server added.
{% call p.routine("find_columns", {"name": "text", "sql": "text"}) %}
  CALL evaluate(CONCAT('SELECT CONCAT(''['', GROUP_CONCAT(JSON_ARRAY({{ column_sql }},
    CONCAT_WS('' COLLATE '', CAST(column_type AS CHAR), collation_name)) ORDER BY ordinal_position), '']'') FROM information_schema.columns',
    {{ of_table("@name") }}, ' AND column_name NOT REGEXP ''^vulcan_(key_[0-9]+|clause|retired_at)$'' AND extra NOT LIKE ''%INVISIBLE%'''));
{% endcall %}

-- Sums up the rows in `offenders`. Only the plan of a query names a temporary table's columns.
{% call p.routine("examine", {"offending": "text", "name": "text", "blocking": "boolean"}, {"cells": "text"}) %}
  CALL evaluate('SELECT COUNT(*) FROM _vulcan.offenders');
  SET @offenders = @value;
  IF (@offenders > 0) THEN
    CALL execute_sql('EXPLAIN FORMAT = JSON INTO @vulcan_plan SELECT * FROM _vulcan.offenders');
    SET @cells = (SELECT {{ catalog.listed("CONCAT(QUOTE(item), ', ', " ~ catalog.quoted("item") ~ ")", ", ", "item") }}
      FROM {{ catalog.each("JSON_EXTRACT(JSON_EXTRACT(@vulcan_plan, '$**.used_columns'), '$[0]')") }});
    CALL evaluate(CONCAT('SELECT GROUP_CONCAT(''\n  '', LEFT(JSON_OBJECT(', @cells, '), 300) SEPARATOR '''') FROM (SELECT * FROM _vulcan.offenders LIMIT 5) AS o'));
    SET @samples = @value;
    IF (@blocking AND {{ catalog.has("@entry", "environment") }}) THEN
      CALL evaluate(CONCAT('SELECT JSON_ARRAYAGG(JSON_ARRAY(', QUOTE(@name), ', JSON_OBJECT(', @cells, '))) FROM (SELECT * FROM _vulcan.offenders LIMIT 10000) AS o'));
      SET @vulcan_rejected = CAST(JSON_MERGE_PRESERVE(COALESCE(@vulcan_rejected, '[]'), @value) AS CHAR);
    END IF;
  END IF;
  DROP TEMPORARY TABLE _vulcan.offenders;
{% endcall %}

{% include "setup/shapes.sql" %}
