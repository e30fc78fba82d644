{% set parameters = "execution_time text DEFAULT NULL, window_start text DEFAULT NULL, window_end text DEFAULT NULL" %}
-- One statement, so that all of the procedures are replaced or none is.
DO {% filter dollar("install") +%}
DECLARE
  caller text := coalesce(current_setting('vulcan.done', true), '');
  installed text := (SELECT prosrc FROM pg_proc WHERE pronamespace = to_regnamespace('_vulcan') AND proname = {{ ("run_steps" ~ suffix) | literal }});
  stale regprocedure;
BEGIN
IF caller NOT IN ('setup', 'migration') THEN
  RAISE EXCEPTION 'no procedure was installed, because the setup did not succeed' USING ERRCODE = 'VC002', HINT = 'See the first error.';
END IF;
PERFORM set_config('vulcan.done', '', false);
IF installed IS NOT NULL AND NOT EXISTS (
  SELECT FROM _vulcan.declarations WHERE entry ->> 'project' IS NOT DISTINCT FROM {{ project | literal }} AND strpos(installed, '(' || quote_literal(name) || ', ') > 0
) THEN
  IF caller = 'migration' THEN RETURN; END IF;
  CALL _vulcan.stop('the installed procedures are another project''s, and its schedule would stop',
    {{ ("Run this project by another route, or first DROP PROCEDURE _vulcan." ~ ("run_steps" ~ suffix) | name ~ ".") | literal }});
END IF;

{% for step in steps %}
{{ step.definition }}
{% endfor %}
-- Runs every step in order, or only those of the models whose cron has ticked since their last run.
CREATE OR REPLACE PROCEDURE _vulcan.{{ ("run_steps" ~ suffix) | name }}(every boolean, execution_time text, window_start text, window_end text)
LANGUAGE plpgsql AS {% filter dollar("run") +%}
DECLARE
  clock timestamp := _vulcan.clock(execution_time);
  due jsonb := '{}';
BEGIN
execution_time := to_json(clock) #>> '{}';
{% include "setup/version.sql" +%}
PERFORM set_config('vulcan.installed', 'on', true);
{{ declare_as_excerpt }}
PERFORM set_config('vulcan.installed', '', true);
CALL _vulcan.commit();
IF NOT every THEN
{% for schedule in schedules %}
  -- {{ schedule.cron | comment }}
  due := due || _vulcan.due(clock, {{ schedule.zone | literal }}{% for field, values in schedule.fields %}, {{ field }} => '{{ "{" ~ values | join(",") ~ "}" }}'{% endfor %}, models => ARRAY[
{% for model in schedule.models %}
    {{ model | literal }}{{ "," if not loop.last }}
{% endfor %}
  ]);
{% endfor %}
  IF due = '{}' THEN RETURN; END IF;
END IF;
{% for step in steps %}
{% if step.serves %}IF every OR due ?| ARRAY[{% for model in step.serves %}{{ model | literal }}{{ ", " if not loop.last }}{% endfor %}] THEN {% endif -%}
CALL _vulcan.{{ step.procedure | quoted }}(execution_time, window_start, window_end); CALL _vulcan.commit();{{ " END IF;" if step.serves }}
{% endfor %}
END
{% endfilter %};

CREATE OR REPLACE PROCEDURE _vulcan.{{ ("run_all" ~ suffix) | name }}({{ parameters }})
LANGUAGE plpgsql AS $$ BEGIN CALL _vulcan.{{ ("run_steps" ~ suffix) | name }}(true, execution_time, window_start, window_end); END $$;

CREATE OR REPLACE PROCEDURE _vulcan.{{ ("run_due" ~ suffix) | name }}({{ parameters }})
LANGUAGE plpgsql AS $$ BEGIN CALL _vulcan.{{ ("run_steps" ~ suffix) | name }}(false, execution_time, window_start, window_end); END $$;
{% if not partial %}

-- Procedures of steps that the project no longer has.
FOR stale IN
  SELECT oid FROM pg_proc WHERE pronamespace = '_vulcan'::regnamespace AND starts_with(prosrc, {{ ("BEGIN -- in " ~ environment) | literal }} || E'\n')
    AND proname::text NOT IN (
      SELECT replace(call[1], '""', '"') FROM pg_proc, regexp_matches(prosrc, 'CALL _vulcan\."((?:[^"]|"")+)"', 'g') AS call
      WHERE pronamespace = '_vulcan'::regnamespace AND proname = {{ ("run_steps" ~ suffix) | literal }})
LOOP
  EXECUTE 'DROP PROCEDURE ' || stale;
END LOOP;
{% endif %}
END
{% endfilter %};
