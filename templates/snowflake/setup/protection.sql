-- A replaced object loses its policies and tags, so one that has any is altered in place, or not at all.
-- Only GET_DDL tells of them whatever the role may see. This leaves their kinds in `value`, or NULL.
{# A view's query may well have `JOIN policy` or `WITH tags`. #}
{% set protections = "(MASKING|ROW ACCESS|PROJECTION|AGGREGATION|WITH JOIN|PRIVACY|LIFECYCLE) POLICY|JOIN POLICY [A-Z0-9_\"]+[.][A-Z0-9_\".]+|WITH TAG ?[(]|#UNKNOWN_(POLICY|TAG)|^CREATE OR REPLACE SECURE" %}
{% call p.routine("find_protection", {}, {"found": "text"}) %}
  SET @value = NULL;
  IF (@object_kind IS NOT NULL) THEN
    CALL evaluate(CONCAT('SELECT GET_DDL(', IFF(@object_kind = 'DYNAMIC TABLE', '''DYNAMIC_TABLE''', '''TABLE'''), ', ', {{ catalog.string("@target") }}, ')'));
    SET @found = ARRAY_TO_STRING(ARRAY_DISTINCT(REGEXP_SUBSTR_ALL(UPPER(@value), '{{ protections }}')), ', ');
    SET @value = NULLIF(REGEXP_REPLACE(@found, 'CREATE OR REPLACE |WITH | ?[(]', ''), '');
  END IF;
{% endcall %}

-- A row that a policy hides can be neither deleted nor matched, so it would be written twice. A tag may carry a policy too.
{% call p.routine("may_write") %}
  CALL find_protection();
  IF (@object_kind = 'TABLE' AND REGEXP_INSTR(@value, 'ROW ACCESS|UNKNOWN|TAG') > 0) THEN
    CALL evaluate(CONCAT('SELECT IFF(MAX(row_count) = (SELECT COUNT(*) FROM ', @target, '), NULL, ''hidden'') FROM ', {{ own_entry }}));
    IF (@value IS NOT NULL) THEN
      CALL stop(CONCAT(@model, ': a row access policy hides some of its rows from this role, so a load would double them. Let the policy show this role every row'));
    END IF;
  END IF;
{% endcall %}

{% macro refuse(what) %}
CALL stop(CONCAT(@model, ': the change would replace the ', LOWER(@object_kind), ' and so lose its ', {{ what }},
      '. To go on without them, drop it yourself and run again'));
{%- endmacro %}
{# A column that goes while another comes may have been renamed, and its values would shed their protection. #}
{% set refuse_rename = "CALL stop(CONCAT(@model, ': it has policies or tags, which a renamed column would lose. Drop the old column in one deployment, and add the new one in another'));" %}
{% call p.routine("may_reshape") %}
  IF (@added IS NOT NULL AND @dropped IS NOT NULL) THEN
    CALL find_protection();
    IF (@value IS NOT NULL) THEN
      {{ refuse_rename }}
    END IF;
  END IF;
{% endcall %}

{% macro only_in(these, those) %}
(SELECT MIN(a.one) FROM {{ catalog.pairs(these) }} AS a LEFT JOIN {{ catalog.pairs(those) }} AS b ON b.one = a.one WHERE b.one IS NULL)
{%- endmacro %}
-- A temporary view tells which columns the query has.
{% call p.routine("may_redefine", {"query": "text"}, {"probe": "text", "wanted": "text", "lost": "text", "gained": "text"}) %}
  SET @probe = CONCAT(@prefix, 'vulcan_probe');
  CALL run(CONCAT('CREATE OR REPLACE TEMPORARY VIEW ', @probe, ' AS\n', @query));
  CALL find_columns('vulcan_probe', @probe);
  SET @wanted = @value;
  CALL execute_sql(CONCAT('DROP VIEW ', @probe));
  CALL find_columns(@table_name, @target);
  SET @lost = {{ only_in("@value", "@wanted") }};
  SET @gained = {{ only_in("@wanted", "@value") }};
  IF (@lost IS NOT NULL AND @gained IS NOT NULL) THEN
    {{ refuse_rename }}
  END IF;
{% endcall %}

-- Defines a view or a dynamic table. `head` runs from its kind to its options. A secure view stays so.
{% call p.routine("define_object", {"head": "text", "query": "text"}, {"secure": "text"}) %}
  CALL find_protection();
  SET @secure = IFF(CONTAINS(@value, 'SECURE') AND NOT STARTSWITH(@head, 'SECURE '), 'SECURE ', '');
  IF (@value IS NULL OR @value = 'SECURE') THEN
    CALL run(CONCAT('CREATE OR REPLACE ', @secure, @head, ' COPY GRANTS AS\n', @query));
  ELSEIF (@object_kind = 'MATERIALIZED VIEW') THEN
    {{ refuse("@value") }}
  ELSE
    CALL may_redefine(@query);
    CALL run(CONCAT('CREATE OR ALTER ', @secure, @head, ' AS\n', @query));
  END IF;
  IF (@object_kind IS NULL) THEN
    CALL find_object();
  END IF;
{% endcall %}

-- Comes before an object makes way for one of another kind, to which nothing can be copied.
{% call p.routine("may_drop", {}, {"showing": "text"}) %}
  CALL find_protection();
  IF (@value IS NOT NULL AND NOT (@is_first AND @value = 'SECURE')) THEN
    {{ refuse("@value") }}
  ELSEIF (NOT @is_first) THEN
    SET @showing = CONCAT('SHOW GRANTS ON ', @object_kind, ' ', @target);
    {{ catalog.ask("@showing") }}
    SET @value = (SELECT {{ catalog.listed('CONCAT(g."privilege", \' to \', g."grantee_name")', ", ", 'g."grantee_name"') }} FROM {{ catalog.answer }} AS g
      LEFT JOIN {{ catalog.pairs("@granted") }} AS own
        ON g."granted_to" = 'ROLE' AND UPPER(own.one) IN (g."privilege", 'ALL', 'ALL PRIVILEGES') AND TRIM(own.two, '"') = TRIM(g."grantee_name", '"')
      WHERE g."privilege" <> 'OWNERSHIP' AND own.one IS NULL);
    IF (@value IS NOT NULL) THEN
      {{ refuse("CONCAT('grants of ', @value)") }}
    END IF;
  END IF;
{% endcall %}

-- Leaves the name of a copy of the table in `value`. A clone beside it has the same policies, tags and
-- grants, and also the rows that they hide from this role. Only a transient clone can be made of any table.
{% call p.routine("clone_table", {}, {"clone": "text"}) %}
  SET @clone = CONCAT(@prefix, {{ catalog.quoted("CONCAT('VULCAN_RETIRED_', LEFT(@table_name, 200), '_', TO_CHAR(@started_at, 'YYYYMMDDHH24MISSFF3'))") }});
  CALL execute_sql(CONCAT('CREATE TRANSIENT TABLE ', @clone, ' CLONE ', @target, ' COPY GRANTS'));
  SET @value = @clone;
{% endcall %}
