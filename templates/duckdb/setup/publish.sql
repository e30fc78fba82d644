-- Sums up the rows that failed one assertion, which is given as its position, name, source line and whether it blocks.
CREATE OR REPLACE MACRO _vulcan.finding(assertion, offender) AS {
  position: assertion[1], name: assertion[2], source: assertion[3], blocking: assertion[4],
  offenders: count(*), samples: min(offender::VARCHAR, coalesce(try_cast(getvariable('vulcan_rejects_kept') AS INTEGER), 5))
};

-- Raises an error if a blocking assertion failed, which undoes everything that the batch wrote.
CREATE OR REPLACE MACRO _vulcan.report(findings) AS TABLE
  WITH finding AS (
    SELECT *, concat(
      _vulcan.batch().model, ': assertion ', name, ' (', source, ') failed on ', offenders, ' row', CASE WHEN offenders > 1 THEN 's' END,
      E':\n  ', array_to_string(list_transform(samples[:5], lambda sample: left(sample, 300)), E'\n  '),
      CASE WHEN name = 'grains' THEN E'\n  To get only a warning, write `grain` for `grains` in this model.' END) AS report
    FROM (SELECT unnest(findings, max_depth := 2))
  )
  SELECT CASE WHEN bool_or(blocking) THEN error(concat(
    string_agg(report, E'\n' ORDER BY position) FILTER (blocking),
    -- Nothing but the error outlives the rollback, so it carries the rejected rows to the runner, which stores them.
    CASE WHEN _vulcan.setting('rejects_kept') IS NOT NULL
      THEN chr(30) || to_json(flatten(list(list_transform(samples, lambda sample: [name, sample])) FILTER (blocking))) END))
  ELSE struct_update(_vulcan.batch(), warnings := _vulcan.batch().warnings || list(report ORDER BY position)) END
  FROM finding;

-- Planning the report takes longer than most checks do, so it is planned only when there is one.
CREATE OR REPLACE MACRO _vulcan.verdict() AS (FROM query(CASE WHEN getvariable('vulcan_findings') IS NULL
  THEN 'SELECT _vulcan.batch()' ELSE 'FROM _vulcan.report(getvariable(''vulcan_findings''))' END));

-- What the batch did, as the runner reads it. The client shows the warnings.
CREATE OR REPLACE MACRO _vulcan.result(staged, success := 'published') AS {
  model: _vulcan.batch().model,
  outcome: CASE WHEN _vulcan.batch().refused THEN 'refused' WHEN _vulcan.loading() THEN success ELSE 'skipped' END,
  "rows": CASE WHEN _vulcan.loading() THEN staged::BIGINT END,
  window_start: CASE WHEN _vulcan.loading() THEN _vulcan.batch().window_start END,
  window_end: CASE WHEN _vulcan.loading() THEN _vulcan.batch().window_end END,
  warnings: _vulcan.batch().warnings,
  more: _vulcan.loading() AND _vulcan.batch().resume_at IS NOT NULL,
  shown: CASE WHEN _vulcan.batch().warnings <> [] THEN write_log(array_to_string(_vulcan.batch().warnings, E'\n'), level := 'warning') END
};

SET VARIABLE vulcan_result = _vulcan.result(NULL);

-- The batch's rows for the ledger. The commit that follows makes them visible with the model's own.
CREATE OR REPLACE MACRO _vulcan.progress() AS TABLE
  SELECT unnest(declared), loaded, ready_until, resume_at, asked, clock, CASE WHEN loading THEN moment ELSE published_at END, moment
  FROM (SELECT unnest(_vulcan.batch()), _vulcan.now() AS moment);

CREATE OR REPLACE MACRO _vulcan.log_entry() AS TABLE
  SELECT model, _vulcan.batch().clock, _vulcan.batch().started_at, date_diff('millisecond', _vulcan.batch().started_at, _vulcan.now()),
    window_start, window_end, "rows", CASE WHEN outcome = 'refused' AND _vulcan.loading() THEN 'published' ELSE outcome END, warnings, NULL
  FROM (SELECT unnest(getvariable('vulcan_result'))) WHERE outcome <> 'skipped';

-- In run.sql: names the step that has just succeeded, or stops the run if it has batches left.
CREATE OR REPLACE MACRO _vulcan.finished() AS CASE WHEN getvariable('vulcan_result').more
  THEN error(getvariable('vulcan_result').model || ': one batch is loaded and more remain. Run this file again, or let `vulcanc run` repeat it')
  ELSE getvariable('vulcan_result').model END;
