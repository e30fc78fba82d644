-- One transaction's work on one model. A script hands it from step to step in this variable.
SET VARIABLE vulcan_batch = NULL::STRUCT(
  model VARCHAR,
  clock TIMESTAMP,      -- the execution time
  asked TIMESTAMP[],    -- window_start and window_end, if given
  started_at TIMESTAMP,
  declared STRUCT(name VARCHAR, target VARCHAR, kind VARCHAR, definition VARCHAR, fingerprint VARCHAR, entry JSON),
  first BOOLEAN,        -- the table does not exist yet
  changed BOOLEAN,      -- something about the model differs from what is deployed
  loading BOOLEAN,      -- there are rows to write
  window_start TIMESTAMP, window_end TIMESTAMP,
  edges VARCHAR[],      -- the window as values of the time column
  restated TIMESTAMP[], loaded TIMESTAMP[], ready_until TIMESTAMP, resume_at TIMESTAMP, published_at TIMESTAMP,
  refused BOOLEAN, warnings VARCHAR[]
);
CREATE OR REPLACE MACRO _vulcan.batch() AS getvariable('vulcan_batch');

-- Whether the batch has rows to write. The optimiser drops a statement that this makes empty.
CREATE OR REPLACE MACRO _vulcan.loading() AS getvariable('vulcan_batch').loading;

CREATE OR REPLACE MACRO _vulcan.setting(name) AS nullif(getvariable('vulcan_' || name)::VARCHAR, '');

-- Reads a parameter. Without an offset it is in UTC, as the session is while a script runs.
CREATE OR REPLACE MACRO _vulcan.moment(parameter) AS parameter::TIMESTAMPTZ::TIMESTAMP;

-- The time now. `now()` stands still within a transaction, and a version 7 UUID does not.
CREATE OR REPLACE MACRO _vulcan.now() AS make_timestamp(epoch_us(uuid_extract_timestamp(uuidv7())));

-- The parameters window_start and window_end as a range. The end is inclusive: a date covers its day.
CREATE OR REPLACE MACRO _vulcan.asked(window_start, window_end) AS TABLE
  SELECT CASE WHEN high <= low THEN error(format('the window ends ({}) before it starts ({})', window_end, window_start)) ELSE [low, high] END
  FROM (SELECT _vulcan.moment(window_start) AS low,
    _vulcan.moment(window_end) + CASE WHEN window_end LIKE '%:%' THEN INTERVAL 1 MICROSECOND ELSE INTERVAL 1 DAY END AS high);

-- Begins a step, and reads the clock. run.sql names the step before, since many clients go on after an error.
CREATE OR REPLACE MACRO _vulcan.step(step) AS {
  model: CASE WHEN getvariable('vulcan_after') <> coalesce(getvariable('vulcan_done'), '')
    THEN error(concat(step, ': not run, because ', getvariable('vulcan_after'), ' did not succeed')) ELSE step END,
  clock: _vulcan.moment(coalesce(_vulcan.setting('execution_time'), getvariable('vulcan_clock')::VARCHAR, now()::VARCHAR)),
  asked: (FROM query(CASE concat(getvariable('vulcan_window_start'), getvariable('vulcan_window_end')) WHEN '' THEN 'SELECT NULL::TIMESTAMP[]'
    ELSE 'FROM _vulcan.asked(_vulcan.setting(''window_start''), _vulcan.setting(''window_end''))' END)),
  started_at: _vulcan.now(), loading: true, refused: false, warnings: []::VARCHAR[],
  window_start: NULL::TIMESTAMP, window_end: NULL::TIMESTAMP, ready_until: NULL::TIMESTAMP, resume_at: NULL::TIMESTAMP
};

-- Opens a model's batch. A stale script stops here.
CREATE OR REPLACE MACRO _vulcan.open(version) AS (
  SELECT struct_update(_vulcan.batch(),
    declared := CASE WHEN new.definition = version AND (old.definition = version OR NOT coalesce(json_exists(old.entry, 'history'), false)) THEN new
      ELSE error(_vulcan.batch().model || ': this script is not the version that the warehouse expects. '
        || 'Run setup.sql of the same bundle first; it says if the change needs `vulcanc run --migrate`') END,
    first := old.entry IS NULL, published_at := old.published_at, loaded := coalesce(old.loaded, []),
    changed := (old.fingerprint || old.entry) IS DISTINCT FROM (new.fingerprint || new.entry),
    loading := new.kind <> 'SEED' OR (old.fingerprint || old.entry) IS DISTINCT FROM (new.fingerprint || new.entry),
    resume_at := CASE WHEN old.resume_for IS NOT DISTINCT FROM _vulcan.batch().asked THEN old.resume_at END)
  FROM (SELECT first(declarations) AS new FROM _vulcan.declarations WHERE name = _vulcan.batch().model)
  POSITIONAL JOIN (SELECT models AS old FROM _vulcan.models WHERE name = _vulcan.batch().model)
);

-- A model that holds history but has no window runs once for each execution time.
CREATE OR REPLACE MACRO _vulcan.once() AS struct_update(_vulcan.batch(), loading := _vulcan.batch().published_at IS NULL OR NOT EXISTS (
  FROM _vulcan.runs WHERE model = _vulcan.batch().model AND execution_time = _vulcan.batch().clock AND outcome = 'published'));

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
