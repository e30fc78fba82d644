{% macro view_of(prefix, name) %}{{ prefix }}, 'INFORMATION_SCHEMA.{{ name }}'{% endmacro %}
{% call p.routine("execute_sql", {"statement": "text"}) %}
  EXECUTE IMMEDIATE @statement;
{% endcall %}

-- Leaves the one value that a query returns in `value`.
{% call p.routine("evaluate", {"query": "text"}, {"answer": "text"}) %}
  EXECUTE IMMEDIATE CONCAT('SELECT CAST((', @query, ') AS STRING)') INTO @answer;
  SET @value = @answer;
{% endcall %}

{% call p.routine("stop", {"message": "text"}) %}
  RAISE USING MESSAGE = @message;
{% endcall %}

{% include "setup/claims.sql" +%}

{% call p.routine("enter_session") %}
  {{ p.open_parameters }}
  SET @own_settings = @@time_zone;
  SET @@time_zone = 'UTC';
{% endcall %}

{% call p.routine("leave_session", {"succeeded": "boolean"}) %}
  IF (@own_settings IS NOT NULL) THEN
    SET @@time_zone = @own_settings;
  END IF;
  IF (NOT @succeeded) THEN
    DELETE FROM _SESSION.vulcan_parameters WHERE name IN ('clock', 'migrating');
  END IF;
{% endcall %}

{% call p.routine("find_objects", {}, {"listings": "text"}) %}
  SET @listings = (SELECT {{ catalog.listed("listing", " UNION ALL ", "listing") }} FROM (
    SELECT DISTINCT CONCAT('SELECT ', {{ catalog.string("COALESCE(catalog_name, '')") }}, ' AS catalog_name, table_schema, table_name, table_type FROM ',
      {{ view_of("COALESCE(CONCAT(" ~ catalog.quoted("catalog_name") ~ ", '.'), ''), " ~ catalog.quoted("schema_name") ~ ", '.'", "TABLES") }}) AS listing
    FROM _SESSION.vulcan_bundle) AS datasets);
  IF (@listings IS NOT NULL) THEN
    CALL execute_sql(CONCAT("INSERT INTO _SESSION.vulcan_objects SELECT b.name, t.table_type LIKE '%VIEW' FROM _SESSION.vulcan_bundle AS b JOIN (", @listings,
      ") AS t ON t.catalog_name = COALESCE(b.catalog_name, '') AND t.table_schema = b.schema_name AND t.table_name = b.table_name"));
  END IF;
{% endcall %}

{% call p.routine("find_object") %}
  CALL evaluate(CONCAT("SELECT MAX(IF(table_type LIKE '%VIEW', table_type, 'TABLE')) FROM ", {{ view_of("@prefix", "TABLES") }}, ' WHERE table_name = ', {{ catalog.string("@table_name") }}));
  SET @object_kind = @value;
{% endcall %}

-- Leaves a table's columns in `value`.
{% call p.routine("find_columns", {"name": "text", "sql": "text"}) %}
  CALL evaluate(CONCAT("SELECT CONCAT('[', STRING_AGG(TO_JSON_STRING([CONCAT('`', column_name, '`'), data_type]), ',' ORDER BY ordinal_position), ']') FROM ",
    {{ view_of("@prefix", "COLUMNS") }}, " WHERE is_hidden = 'NO' AND table_name = ", {{ catalog.string("@name") }}));
{% endcall %}

-- Leaves in `value` how to partition by a column of the stage, if it holds dates or times.
{% call p.routine("partition_by", {"name": "text"}) %}
  CALL find_columns(@stage_name, @stage);
  SET @value = (SELECT COALESCE(MAX(CASE WHEN two = 'DATE' THEN CONCAT('PARTITION BY ', one) WHEN two IN ('DATETIME', 'TIMESTAMP') THEN CONCAT('PARTITION BY DATE(', one, ')') END), '')
    FROM {{ catalog.pairs("@value") }} AS s WHERE LOWER(one) = LOWER(@name));
{% endcall %}

-- One scan counts the rows and keeps five.
{% call p.routine("examine", {"offending": "text", "name": "text", "blocking": "boolean"}, {"count": "integer", "shown": "text"}) %}
  CALL bind(@offending);
  EXECUTE IMMEDIATE CONCAT(r"SELECT COUNT(*), STRING_AGG(CONCAT('\n  ', LEFT(TO_JSON_STRING(vulcan_row), 300)), '' LIMIT 5) FROM (", @value, '\n) AS vulcan_row') INTO @count, @shown;
  SET @offenders = @count, @samples = @shown;
{% endcall %}

-- OR REPLACE refuses another partitioning. A table that is to be emptied anyway is dropped first.
{% call p.routine("replace_table", {"modifier": "text", "layout": "text", "filled": "boolean"}) %}
  IF (NOT @filled) THEN
    CALL execute_sql(CONCAT('DROP TABLE ', @target));
  END IF;
  SET @value = (SELECT {{ catalog.listed("CONCAT(one, ' ', two)", ", ", "place") }} FROM {{ catalog.pairs("@staged") }} AS s);
  CALL execute_sql(CONCAT('CREATE OR REPLACE TABLE ', @target, ' (', @value, ') ', @layout, IF(@filled, CONCAT(' AS SELECT * FROM ', @stage), '')));
{% endcall %}
