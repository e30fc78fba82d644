{# A policy that goes with its table would open the new one's rows to all who can read the dataset. #}
{% set own_row = "' WHERE table_name = ', " ~ catalog.string("@table_name") %}
-- An encryption key, a flexible name or a column once dropped or renamed also defeats a wildcard. None of them
-- forbids sampling, as a row access policy does. Leaves what the table would lose in `value`, or NULL.
{% call p.routine("explain_probe", {"failure": "text"}) %}
  BEGIN
    IF (NOT REGEXP_CONTAINS(@failure, r'(?i)row[ -](level|access)')) THEN
      CALL evaluate(CONCAT('SELECT COUNT(*) FROM ', @target, ' TABLESAMPLE SYSTEM (1 PERCENT)'));
      SET @failure = NULL;
    END IF;
  EXCEPTION WHEN ERROR THEN
    SET @failure = @@error.message;
  END;
  SET @value = CONCAT('the row access policies that it seems to have (', @failure, ')');
{% endcall %}

-- Stops where a new table or view would lack what restricts this one. `options` are those that it will have.
{% call p.routine("may_replace", {"options": "text"}, {"probe": "text"}) %}
  CALL evaluate(CONCAT("SELECT STRING_AGG(name, ', ' ORDER BY name) FROM (SELECT option_name AS name FROM ", {{ view_of("@prefix", "TABLE_OPTIONS") }}, {{ own_row }},
    " AND option_name = 'tags' AND option_value != '[]' UNION ALL SELECT 'privacy_policy' FROM ", {{ view_of("@prefix", "TABLES") }}, {{ own_row }},
    r" AND REGEXP_CONTAINS(ddl, r'privacy_policy ?= ?\W+\w+_policy') UNION ALL SELECT CONCAT('the policy on ', field_path) FROM ", {{ view_of("@prefix", "COLUMN_FIELD_PATHS") }}, ' AS field', {{ own_row }},
    r" AND REGEXP_CONTAINS(TO_JSON_STRING(field), r'\x22(policy_tags|data_policies|data_governance_tags)\x22:\[[^\]]'))"));
  SET @value = (SELECT {{ catalog.listed("name", ", ", "name") }} FROM UNNEST(SPLIT(@value, ', ')) AS name WHERE STRPOS(LOWER(@options), CONCAT(name, ' = ')) = 0);
  IF (@value IS NULL AND @object_kind = 'TABLE') THEN
    -- No view lists row access policies. But a clone has them too, and no wildcard can read such a table.
    SET @probe = CONCAT(@prefix, @stage_name, '_probe');
    BEGIN
      CALL execute_sql(CONCAT('CREATE TABLE ', @probe, ' CLONE ', @target, {{ p.expiring | literal }}));
      CALL evaluate(CONCAT('SELECT COUNT(*) FROM `', REPLACE(@probe, '`', ''), '*`'));
      SET @value = NULL;
    EXCEPTION WHEN ERROR THEN
      CALL explain_probe(@@error.message);
    END;
    CALL execute_sql(CONCAT('DROP TABLE IF EXISTS ', @probe));
  END IF;
  IF (@value IS NOT NULL) THEN
    CALL stop(CONCAT(@model, ': replacing its ', LOWER(@object_kind), ' would lose ', @value, '. Put an option in the properties of the model; else alter the table to match the query, or drop it and restrict the new one'));
  END IF;
{% endcall %}

-- Grants outlast OR REPLACE, but not DROP. The model's own are given again.
{% call p.routine("may_drop") %}
  IF (@object_kind IS NOT NULL) THEN
    CALL may_replace('');
    CALL evaluate(CONCAT("SELECT STRING_AGG(DISTINCT grantee, ', ') FROM ", {{ view_of(catalog.quoted("COALESCE(@catalog_name, @@project_id)") ~ ", '.`region-', LOWER(@@location), '`.'", "OBJECT_PRIVILEGES") }},
      ' WHERE object_schema = ', {{ catalog.string("@schema_name") }}, ' AND object_name = ', {{ catalog.string("@table_name") }},
      ' AND STRPOS(', {{ catalog.string("LOWER(CONCAT(COALESCE(@granted, ''), @entry))") }}, r", LOWER(FORMAT('[\x22`%s`\x22,\x22\x27%s\x27\x22]', privilege_type, grantee))) = 0"));
    IF (@value IS NOT NULL) THEN
      CALL stop(CONCAT(@model, ': its ', LOWER(@object_kind), ' must be dropped, which would lose what was granted to ', @value, '. List that in the `grants` of the model, or revoke it'));
    END IF;
  END IF;
{% endcall %}

-- Retires a table, and leaves the copy's name in `value`. Only a clone has its row and column policies,
-- and only one beside it has its tags, which a hidden dataset does not take.
{% call p.routine("clone_table") %}
  SET @value = CONCAT(@prefix, {{ catalog.quoted("CONCAT('vulcan_retired_', @table_name, '_', @claim)") }});
  CALL execute_sql(CONCAT('CREATE TABLE ', @value, ' CLONE ', @target));
{% endcall %}
