-- Planning is most of what a small model costs, and it grows with each function call. So these macros
-- call few, and leave what is seldom needed to `query`, which plans only the text that it is given.

-- One batch of one model. A script hands it from step to step in this variable. A statement that does nothing
-- unless a field is set, or if it is, says so in a comment, such as "vulcanc: if batch.doubt", and the runner leaves it out.
SET VARIABLE vulcan_batch = NULL::STRUCT(
  model VARCHAR, definition VARCHAR,
  clock TIMESTAMP,      -- the execution time
  started_at TIMESTAMP, finished_at TIMESTAMP,
  first BOOLEAN,        -- the model has no rows yet
  changed BOOLEAN,      -- something about the model differs from what is deployed
  loading BOOLEAN,      -- there are rows to write
  more BOOLEAN,         -- and another batch after them
  window_start TIMESTAMP, window_end TIMESTAMP, restated TIMESTAMP[], refused BOOLEAN,
  waits_for VARCHAR[], parents_ready TIMESTAMP,
  loaded TIMESTAMP[], ready_until TIMESTAMP, resume_at TIMESTAMP, resume_for TIMESTAMP[], published_at TIMESTAMP,
  doubt VARCHAR,        -- what the last probe could not clear: rows, keys or nothing
  outcome VARCHAR, "rows" BIGINT, warnings VARCHAR[]
);
CREATE OR REPLACE MACRO _vulcan.batch() AS getvariable('vulcan_batch');

-- Whether the batch has rows to write. The optimiser drops a statement that this makes empty.
CREATE OR REPLACE MACRO _vulcan.loading() AS getvariable('vulcan_batch').loading;

-- Has the client show warnings, and returns them.
CREATE OR REPLACE MACRO _vulcan.warn(texts) AS write_log(list_aggregate(texts, 'string_agg', E'\n'), level := 'warning', return_value := texts);

CREATE OR REPLACE MACRO _vulcan.setting(name) AS nullif(getvariable('vulcan_' || name)::VARCHAR, '');

-- Reads a parameter. Without an offset it is in UTC, as the session is while a script runs.
CREATE OR REPLACE MACRO _vulcan.moment(parameter) AS parameter::TIMESTAMPTZ::TIMESTAMP;

-- The time now. `now()` stands still within a transaction, and a version 7 UUID does not.
CREATE OR REPLACE MACRO _vulcan.now() AS make_timestamp(epoch_us(uuid_extract_timestamp(uuidv7())));

-- The parameters window_start and window_end as a range. The end is inclusive: a date covers its day.
CREATE OR REPLACE MACRO _vulcan.after(window_end) AS
  _vulcan.moment(window_end) + CASE WHEN window_end LIKE '%:%' THEN INTERVAL 1 MICROSECOND ELSE INTERVAL 1 DAY END;
CREATE OR REPLACE MACRO _vulcan.asked() AS (
  SELECT CASE WHEN high <= low THEN error(format('the window ends ({}) before it starts ({})', _vulcan.setting('window_end'), _vulcan.setting('window_start')))
    WHEN coalesce(low, high) IS NOT NULL THEN [low, high] END
  FROM (SELECT _vulcan.moment(_vulcan.setting('window_start')) AS low, _vulcan.after(_vulcan.setting('window_end')) AS high));

-- Stops a step unless the one before it succeeded. run.sql names that, since many clients go on after an error.
CREATE OR REPLACE MACRO _vulcan.in_turn(step) AS CASE WHEN getvariable('vulcan_after') <> coalesce(getvariable('vulcan_done'), '')
  THEN error(concat(step, ': not run, because ', getvariable('vulcan_after'), ' did not succeed')) ELSE step END;

-- The execution time. A script keeps it in `vulcan_now`, and reads it as it begins its transaction.
CREATE OR REPLACE MACRO _vulcan.clock() AS _vulcan.moment(coalesce(_vulcan.setting('execution_time'), getvariable('vulcan_clock'), now()::VARCHAR));
CREATE OR REPLACE MACRO _vulcan.begin(step) AS CASE WHEN _vulcan.in_turn(step) = step THEN _vulcan.clock() END;
SET VARIABLE vulcan_now = _vulcan.clock();
SET VARIABLE vulcan_began = _vulcan.now();

-- Begins a batch that needs nothing from the ledger.
CREATE OR REPLACE MACRO _vulcan.step(step, version := NULL) AS
  {model: step, definition: version, outcome: 'published', warnings: NULL, started_at: getvariable('vulcan_began'), clock: getvariable('vulcan_now')};

CREATE OR REPLACE MACRO _vulcan.stale(model) AS error(concat(model,
  ': this script is not the version that the warehouse expects. Run setup.sql of the same bundle first; it says if the change needs `vulcanc run --migrate`'));

-- Begins a batch with what the ledger knows of its model.
CREATE OR REPLACE MACRO _vulcan.open(model, version) AS (
  SELECT struct_insert(_vulcan.step(model, version), first := count(entry) = 0, loading := true, waits_for := NULL, parents_ready := NULL,
    loaded := first(loaded), resume_at := first(resume_at), resume_for := first(resume_for), published_at := first(published_at))
  FROM _vulcan.models WHERE name = model
);

-- Whether a batch's script is the one that setup.sql announced.
CREATE OR REPLACE MACRO _vulcan.is_declared(batch, declaration) AS batch.definition = declaration.definition
  AND batch.waits_for IS NOT DISTINCT FROM (declaration.entry -> 'waits_for')::VARCHAR[];

-- Tells whether the model has changed. A stale script stops here, and otherwise when it is recorded.
CREATE OR REPLACE MACRO _vulcan.compared() AS (
  SELECT struct_update(batch, changed := CASE WHEN _vulcan.is_declared(batch, new) AND (old.definition = batch.definition OR json_exists(old.entry, 'history') IS NOT TRUE)
    THEN old.fingerprint IS DISTINCT FROM new.fingerprint OR old.entry IS DISTINCT FROM new.entry ELSE _vulcan.stale(batch.model) END)
  FROM (FROM _vulcan.declarations WHERE name = _vulcan.batch().model) AS new
  POSITIONAL JOIN (FROM _vulcan.models WHERE name = _vulcan.batch().model) AS old
  POSITIONAL JOIN (SELECT _vulcan.batch() AS batch)
);

CREATE OR REPLACE MACRO _vulcan.load_if(due) AS (
  SELECT struct_update(_vulcan.batch(), loading := is_due, outcome := CASE WHEN is_due THEN 'published' ELSE 'skipped' END, resume_at := NULL) FROM (SELECT due AS is_due));

-- A seed is loaded when its file has changed.
CREATE OR REPLACE MACRO _vulcan.if_changed() AS _vulcan.load_if(_vulcan.batch().changed);

-- A model that holds history but has no window runs once for each execution time.
CREATE OR REPLACE MACRO _vulcan.once() AS _vulcan.load_if(_vulcan.batch().published_at IS NULL OR NOT EXISTS (
  FROM _vulcan.runs WHERE model = _vulcan.batch().model AND execution_time = getvariable('vulcan_now') AND outcome = 'published'));

-- Where the compiler could not tell a query's columns, or their types: stops if they are no longer the table's.
CREATE OR REPLACE MACRO _vulcan.same_columns(target, names_known) AS (
  SELECT CASE WHEN count(*) = 0 THEN _vulcan.batch() ELSE error(format(
    '{}: the table holds history, and it and its query now differ in the columns {}. Alter the table to match, or declare `columns`',
    _vulcan.batch().model, string_agg(column_name, ', '))) END
  FROM (DESCRIBE FROM query_table(target)) AS old FULL JOIN (DESCRIBE FROM query_table('vulcan_stage')) AS new USING (column_name)
  WHERE old.column_type IS DISTINCT FROM new.column_type AND (new.column_type IS NOT NULL OR NOT names_known)
);

-- Stops an SCD2 query that has a validity column of its own. DuckDB would rename the second in silence.
CREATE OR REPLACE MACRO _vulcan.distinct_columns(stage, valid_from, valid_to) AS (
  SELECT CASE WHEN count(*) = 0 THEN _vulcan.batch() ELSE error(format(
    '{}: the query has a column named {} or {}. Leave it out, or set valid_from_name and valid_to_name', _vulcan.batch().model, valid_from, valid_to)) END
  FROM (DESCRIBE FROM query_table(stage))
  WHERE lower(column_name) IN (trim(valid_from, '"') || '_1', trim(valid_to, '"') || '_1')
);
