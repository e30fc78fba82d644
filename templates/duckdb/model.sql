{% set view = write.how == "view" %}
{% set history = not view and write.how != "replace" %}
{% if history %}{% import "spelling.sql" as sql %}{% endif %}
{% set in_window = sql.in_window(write) if write.how == "time_range" %}
{% set has_statements = pre_statements or post_statements or on_virtual_update or settings %}
{% set stands_alone = has_statements or needs_runner or foreign_catalog %}
{% set compares = kind == "SEED" or stands_alone %}
{% set step = (header.name | literal) ~ ", '" ~ definition ~ "'" %}
{% set staged = kind == "SEED" or (history and not (direct and in_window)) %}
{% set written = "query_table(CASE WHEN _vulcan.batch().first THEN " ~ (target | literal) ~ " ELSE 'vulcan_stage' END)" if direct and staged else "vulcan_stage" %}
{% set restates = window and window.replay in ["range", "onward"] %}
{% if foreign_catalog %}
RESET VARIABLE vulcan_results;
{% endif %}
BEGIN;{{ " -- The runner may let other models share this transaction and its opening." if not stands_alone }}
SET VARIABLE vulcan_now = _vulcan.begin({{ header.name | literal }});
SET VARIABLE vulcan_began = _vulcan.now();
{% if history or compares %}
SET VARIABLE vulcan_batch = _vulcan.open({{ step }});
{% else %}
{% set new_batch = step ~ ", 'published'" %}
{% endif %}
{% if window %}
{% set clock, batch_size, time_format = "_vulcan.execution_time()", window.ordered and window.batch_size, window.time_format %}
{% set arguments %}{% include "window.sql" %}{{ ", merged => true" if in_window and not window.ordered }}{% endset %}
{% if waits_for %}
SET VARIABLE vulcan_batch = _vulcan.wait_for([{{ waits_for | map("literal") | join(", ") }}]);
{% endif %}
{% include "next_window.sql" +%}
{% elif history %}
/* vulcanc: unless batch.first */ SET VARIABLE vulcan_batch = _vulcan.once();
{% endif %}
{% if compares %}
SET VARIABLE vulcan_batch = _vulcan.compared();
{% endif %}
{% if kind == "SEED" %}
SET VARIABLE vulcan_batch = _vulcan.if_changed();
{% endif %}
{% set body %}
{% if changes_search_path %}
SET VARIABLE vulcan_search_path = current_setting('search_path');
{% endif %}
{% for name, value in settings %}
SET {{ name }} = {{ value }};
{% endfor %}
{% if shape %}
CREATE TABLE IF NOT EXISTS {{ target }} ({% for column in shape %}{{ column.name }} {{ column.data_type }}{{ ", " if not loop.last }}{% endfor %});
{% endif %}
{% if pre_statements %}{% set hooks = pre_statements %}{% include "hooks.sql" %}{% endif %}
{% if needs_runner %}{% include "python.sql" %}{% endif %}

{% set rows %}{% include "rows.sql" %}{% endset %}
{% if view %}
{% if rows | variables(false) %}
INSERT OR REPLACE INTO _vulcan.view_clocks VALUES ({{ header.name | literal }}, _vulcan.execution_time());
{% endif %}
CREATE OR REPLACE VIEW {{ target }} AS
{{ rows | statement(header.name) }}
;
{% elif kind == "SEED" %}
-- Stage the file's rows, if they are new, and write them. Nobody else sees this before the commit.
/* vulcanc: if batch.loading */ CREATE OR REPLACE TEMPORARY TABLE vulcan_stage AS
{{ rows }}
WHERE _vulcan.loading();
CREATE OR REPLACE TABLE {{ target }} AS FROM query_table(CASE WHEN _vulcan.loading() THEN 'vulcan_stage' ELSE {{ target | literal }} END);
{% elif not history %}
-- Write the query's rows. Nobody else sees this before the commit.
CREATE OR REPLACE TABLE {{ target }} AS
{{ rows }}
;
{% else %}
{% include "direct.sql" if direct else "staged.sql" %}
{% endif %}
{% if post_statements %}{% set hooks = post_statements %}{% include "hooks.sql" %}{% endif %}

-- {{ "Check. A blocking failure undoes all of the above." if checks else "Count." }}
{% set examined = "(SELECT * FROM " ~ target ~ " WHERE " ~ in_window ~ ") AS " ~ alias if in_window else target %}
{% set count = "NULL" if view else "_vulcan.batch().rows" if key_checks else "(SELECT count(*) FROM " ~ written ~ ")" if history and staged else "count(*)" %}
{% include "assertions.sql" %}
{% if window and not restates %}
/* vulcanc: if batch.refused */ SET VARIABLE vulcan_batch = _vulcan.warned(_vulcan.refusal());
{% endif %}
{% if description %}
COMMENT ON {{ "VIEW" if view else "TABLE" }} {{ target }} IS {{ description | literal }};
{% endif %}
{% for column, text in comments %}
COMMENT ON COLUMN {{ target }}.{{ column | name }} IS {{ text | literal }};
{% endfor %}
{% if on_virtual_update %}{% set hooks = on_virtual_update %}{% include "hooks.sql" %}{% endif %}
{% for name, value in settings %}
RESET {{ name }};
{% endfor %}
{% if changes_search_path %}
SET search_path = getvariable('vulcan_search_path');
{% endif %}
{% endset %}
{% include "variables.sql" %}
{% if staged %}
{{ "/* vulcanc: if batch.loading */ " if kind == "SEED" }}DROP TABLE vulcan_stage;
{% endif %}
{% if needs_runner %}
DROP TABLE vulcan_frame;
{% endif %}
{% if foreign_catalog %}
-- One transaction cannot write to two catalogs, so the ledger follows in its own, if this one got so far.
SET VARIABLE vulcan_results = _vulcan.own_result();
COMMIT;
BEGIN;
{% endif %}
{% if restates %}
{% include "unload.sql" +%}
{% endif %}

-- Record the batch, and commit.
{% if not foreign_catalog %}
SET VARIABLE vulcan_results = _vulcan.own_result();
{% endif %}
DELETE FROM _vulcan.models WHERE _vulcan.is_renewed(name, definition, entry);
INSERT INTO _vulcan.models FROM _vulcan.progress();
INSERT INTO _vulcan.runs FROM _vulcan.log_entries();
SET VARIABLE vulcan_result = _vulcan.last_result();
COMMIT;
