-- Lets setup.sql pass the models that this migration prepares.
SET LOCAL vulcan.migrating = {{ names | literal }};
{% if allow_destructive %}
SET LOCAL vulcan.destructive = 'on';
{% endif %}
DO $$ BEGIN PERFORM set_config('vulcan.clock', to_json(clock_timestamp()) #>> '{}', true); END $$;
