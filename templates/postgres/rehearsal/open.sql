BEGIN;
{% if has_ledger %}
DO $$
DECLARE
  name text;
BEGIN
  FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = '_vulcan' AND NOT starts_with(tablename, 'retired_') LOOP
    EXECUTE format('CREATE TEMPORARY TABLE %1$I (LIKE _vulcan.%1$I INCLUDING ALL)', name);
  END LOOP;
END $$;
INSERT INTO pg_temp.ledger (format_version) SELECT format_version FROM _vulcan.ledger;
INSERT INTO pg_temp.models SELECT * FROM _vulcan.models;
INSERT INTO pg_temp.runs SELECT * FROM _vulcan.runs WHERE execution_time = current_setting('vulcan.execution_time')::timestamp;
{% endif %}
SET LOCAL TimeZone = 'UTC';
{{ begin }}
{{ setup }}
{{ progress }}
