-- A materialized view cannot be read once its table has been replaced. Then it counts as changed, and is defined anew.
{% call p.routine("try_view") %}
  IF (NOT @changed) THEN
    BEGIN
      CALL evaluate(CONCAT('SELECT COUNT(*) FROM (SELECT 1 AS one FROM ', @target, ' LIMIT 1) AS any_row'));
    {{ catalog.on_error }}
      SET @changed = TRUE;
    END;
  END IF;
{% endcall %}
