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
  refused BOOLEAN, failures VARCHAR[], warnings VARCHAR[], rejected VARCHAR[][], rejects_kept INTEGER
);
CREATE OR REPLACE MACRO _vulcan.batch() AS getvariable('vulcan_batch');

-- Whether the batch has rows to write. The optimiser drops a statement that this makes empty.
CREATE OR REPLACE MACRO _vulcan.loading() AS getvariable('vulcan_batch').loading;

CREATE OR REPLACE MACRO _vulcan.setting(name) AS nullif(getvariable('vulcan_' || name)::VARCHAR, '');

-- Reads a parameter. Without an offset it is in UTC, as the session is while a script runs.
CREATE OR REPLACE MACRO _vulcan.moment(parameter) AS parameter::TIMESTAMPTZ::TIMESTAMP;

-- The time now. `now()` stands still within a transaction, and a version 7 UUID does not.
CREATE OR REPLACE MACRO _vulcan.now() AS make_timestamp(epoch_us(uuid_extract_timestamp(uuidv7())));

-- Begins a step: reads the clock and the window asked for, whose end is inclusive.
CREATE OR REPLACE MACRO _vulcan.step(step) AS (
  SELECT CASE
    -- run.sql names the step before, since many clients go on after an error.
    WHEN _vulcan.setting('after') IS NOT NULL AND _vulcan.setting('after') IS DISTINCT FROM _vulcan.setting('done')
      THEN error(format('{}: not run, because {} did not succeed', step, _vulcan.setting('after')))
    WHEN high <= low THEN error(format('the window ends ({}) before it starts ({})', _vulcan.setting('window_end'), _vulcan.setting('window_start')))
    ELSE {
      model: step, started_at: _vulcan.now(), loading: true, refused: false, failures: []::VARCHAR[], warnings: []::VARCHAR[],
      rejected: []::VARCHAR[][], rejects_kept: _vulcan.setting('rejects_kept')::INTEGER,
      clock: coalesce(_vulcan.moment(coalesce(_vulcan.setting('execution_time'), _vulcan.setting('clock'))), _vulcan.now()),
      asked: CASE WHEN coalesce(low, high) IS NOT NULL THEN [low, high] END,
      window_start: NULL::TIMESTAMP, window_end: NULL::TIMESTAMP, ready_until: NULL::TIMESTAMP, resume_at: NULL::TIMESTAMP
    } END
  FROM (SELECT _vulcan.moment(_vulcan.setting('window_start')) AS low, _vulcan.moment(_vulcan.setting('window_end'))
    + CASE WHEN _vulcan.setting('window_end') LIKE '%:%' THEN INTERVAL 1 MICROSECOND ELSE INTERVAL 1 DAY END AS high)
);

-- Opens a model's batch. A stale script stops here.
CREATE OR REPLACE MACRO _vulcan.open(version) AS (
  SELECT CASE
    WHEN new.definition IS DISTINCT FROM version OR (history AND old.definition <> version) THEN error(_vulcan.batch().model
      || ': this script is not the version that the warehouse expects. Run setup.sql of the same bundle first; it says if the change needs `vulcanc run --migrate`')
    ELSE struct_update(_vulcan.batch(),
      declared := new, first := old.entry IS NULL, changed := changed, published_at := old.published_at,
      loaded := coalesce(old.loaded, []),
      resume_at := CASE WHEN old.resume_for IS NOT DISTINCT FROM _vulcan.batch().asked THEN old.resume_at END,
      loading := CASE WHEN new.kind = 'SEED' THEN changed ELSE true END)
  END
  FROM (SELECT _vulcan.batch().model AS name) AS step
  LEFT JOIN (FROM _vulcan.declarations WHERE name = _vulcan.batch().model) AS new ON true
  LEFT JOIN (FROM _vulcan.models WHERE name = _vulcan.batch().model) AS old ON true,
  LATERAL (SELECT json_exists(old.entry, 'history') AS history,
    (old.fingerprint, old.entry::VARCHAR) IS DISTINCT FROM (new.fingerprint, new.entry::VARCHAR) AS changed)
);

-- A model that holds history but has no window runs once for each execution time.
CREATE OR REPLACE MACRO _vulcan.once() AS struct_update(_vulcan.batch(), loading := _vulcan.batch().published_at IS NULL OR NOT EXISTS (
  FROM _vulcan.runs WHERE model = _vulcan.batch().model AND execution_time = _vulcan.batch().clock AND outcome = 'published'));

-- Where the compiler could not tell a query's columns: stops if they are no longer the table's.
CREATE OR REPLACE MACRO _vulcan.same_columns(target) AS (
  SELECT CASE WHEN count(*) = 0 THEN _vulcan.batch() ELSE error(format(
    '{}: the table holds history, and it and its query now differ in the columns {}. Alter the table to match, or declare `columns`',
    _vulcan.batch().model, string_agg(column_name, ', '))) END
  FROM (DESCRIBE FROM query_table(target)) AS old FULL JOIN (DESCRIBE FROM query_table('vulcan_stage')) AS new USING (column_name)
  WHERE old.column_type IS DISTINCT FROM new.column_type
);
