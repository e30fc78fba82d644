{% macro cleared(names) %}SET {% for name in names %}@{{ name }} = NULL{{ ("," ~ ("\n    " if loop.index % 8 == 0 else " ")) if not loop.last }}{% endfor %};{% endmacro %}
-- Begins a step: reads the clock and the parameters, and puts the session in UTC.
{% call p.routine("enter_step", {"name": "text"}, {"low": "text", "high": "text", "given": "text"}) %}
  {{ cleared(fields.of_step) }}
  CALL reset_batch();
  SET @step = @name, @more = TRUE, @outcome = 'skipped';
  CALL enter_session();
{% if p.after %}
  -- run.sql says if the step before failed, since many clients go on after an error.
  IF (@name <> 'setup' AND {{ p.setting("blocker") }} IS NOT NULL) THEN
    CALL stop({{ say.not_run("@name", p.setting("blocker")) }});
  END IF;
{% endif %}
  SET @low = {{ p.setting("window_start") }};
  SET @high = {{ p.setting("window_end") }};
  SET @given = COALESCE({{ p.setting("execution_time") }}, {{ p.setting("clock") }});
  -- The end is inclusive: a date covers its day.
  SET @clock = CASE WHEN @given IS NULL THEN {{ time.now }} ELSE {{ time.parse("@given") }} END, @asked_start = {{ time.parse("@low") }},
    @asked_end = {{ time.add("MICROSECOND", time.parse("@high"), "CASE WHEN @high LIKE '%:%' THEN 1 ELSE 86400000000 END") }};
  IF (@clock IS NULL OR (@low IS NOT NULL AND @asked_start IS NULL) OR (@high IS NOT NULL AND @asked_end IS NULL)) THEN
    CALL stop('execution_time, window_start and window_end must be written like 2030-03-01 or 2030-03-01 06:00:00');
  ELSEIF (@asked_end <= @asked_start) THEN
    CALL stop({{ say.backwards("@low", "@high") }});
  END IF;
  CALL set_times();
{% endcall %}

{% call p.routine("reset_batch") %}
  {{ cleared(fields.of_batch) }}
  SET @started_at = {{ time.now }}, @loading = TRUE, @due = TRUE, @refused = FALSE, @written = FALSE, @changed = FALSE;
{% endcall %}

-- The moments that @start_* and @end_* stand for.
{% call p.routine("set_times") %}
  SET @start_time = COALESCE(@window_start, @asked_start, {{ time.moment("1970-01-01") }}),
    @end_time = COALESCE({{ time.just_before("COALESCE(@window_end, @asked_end)") }}, @clock);
{{ catalog.share_times() if catalog.share_times }}
{%- endcall %}

-- Fills in the `@{name}`s of a statement, and leaves it in `value`. `@{}` is an at sign that is only text.
{% set placeholders = {"stage": "stage", "target": "target", "columns": "column_list", "source_columns": "source_list", "assignments": "assignments",
  "differences": "differences", "window_start": "column_start", "window_end": "column_end"} %}
{% call p.routine("bind", {"statement": "text"}, {"bound": "text"}) %}
  SET @bound = @statement;
{% for bound, field in time.bounds | items %}
  IF ({{ catalog.contains("@bound", "'@{" ~ bound ~ "_'") }}) THEN
    SET @bound = {{ "REPLACE(" * time.forms | length }}@bound{% for form in time.forms %},
      {{ ("@{" ~ bound ~ "_" ~ form ~ "}") | literal }}, {{ time.text("@" ~ field, form) }}){% endfor %};
  END IF;
{% endfor %}
  SET @value = {{ "REPLACE(" * (placeholders | length + 2) }}@bound{% for name, field in placeholders | items %},
    {{ ("@{" ~ name ~ "}") | literal }}, REPLACE(COALESCE(@{{ field }}, ''), '@{', '@{}{')){% endfor %},
    '@{first_load}', CASE WHEN @published_at IS NULL THEN 'TRUE' ELSE 'FALSE' END), '@{}', '@');
{% endcall %}

{% call p.routine("run", {"statement": "text"}) %}
  CALL bind(@statement);
  CALL execute_sql(@value);
{% endcall %}

{% call p.routine("warn", {"message": "text"}) %}
  SET @warnings = {{ sets.with("@warnings", catalog.json_string("@message")) }},
    @all_warnings = {{ sets.with("@all_warnings", catalog.json_string("@message")) }};
{{ catalog.show("@message", "warning") if catalog.show }}
{%- endcall %}

{% macro logged(text) %}{{ catalog.logged(text) if catalog.logged else text }}{% endmacro %}
{% call p.routine("log_run", {"ending": "text", "message": "text"}) %}
  INSERT INTO _vulcan.runs (model, execution_time, started_at, duration_ms, window_start, window_end, row_count, outcome, warnings, error)
  SELECT @step, @clock, @started_at, {{ time.divide(time.since("MICROSECOND", "@started_at", time.now), 1000) }},
    CASE WHEN @ending = 'published' THEN @window_start END, CASE WHEN @ending = 'published' THEN @window_end END,
    CASE WHEN @ending = 'published' THEN @row_count END, @ending, CONCAT('[', COALESCE({{ logged("@warnings") }}, ''), ']'), {{ logged("@message") }};
{% endcall %}

-- Ends a step that succeeded, and says what it did.
{% macro stamp(moment) %}COALESCE(CONCAT('"', {{ time.format(moment, "%Y-%m-%d %H:%M:%S.%f") }}, '"'), 'null'){% endmacro %}
{% call p.routine("leave_step") %}
  SET @result = CONCAT('{"outcome": "', @outcome, '", "rows": ', COALESCE(CAST(@total_rows AS {{ time.types.as_text }}), 'null'),
    ', "window_start": ', {{ stamp("@total_start") }}, ', "window_end": ', {{ stamp("@total_end") }},
    ', "warnings": [', COALESCE(@all_warnings, ''), ']}');
  CALL leave_session(TRUE);
  SET @clock = NULL;
{% endcall %}

-- Clears up after an error, once the transaction has been undone, and logs it.
{% call p.routine("fail_step", {"message": "text"}) %}
  IF (@clock IS NOT NULL) THEN
    CALL log_run('failed', @message);
    CALL drop_stage();
  END IF;
  CALL leave_session(FALSE);
  SET @clock = NULL;
{% endcall %}
