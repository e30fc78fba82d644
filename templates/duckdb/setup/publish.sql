-- Notes an assertion's failure, if the rows that it aggregates are any.
CREATE OR REPLACE MACRO _vulcan.check(assertion, source, offender, blocking := true) AS [
  struct_update(_vulcan.batch(),
    rejected := list_concat(_vulcan.batch().rejected, CASE WHEN blocking THEN min([assertion, to_json(offender)::VARCHAR], coalesce(_vulcan.batch().rejects_kept, 1)) END),
    failures := _vulcan.batch().failures || CASE WHEN blocking THEN reports ELSE [] END,
    warnings := _vulcan.batch().warnings || CASE WHEN blocking THEN [] ELSE reports END)
  FOR reports IN [CASE WHEN count(*) = 0 THEN [] ELSE [concat(
    _vulcan.batch().model, ': assertion ', assertion, ' (', source, ') failed on ', count(*), ' row', CASE WHEN count(*) > 1 THEN 's' END,
    E':\n  ', array_to_string(min(left(to_json(offender), 300), 5), E'\n  '),
    CASE WHEN assertion = 'grains' THEN E'\n  To get only a warning, write `grain` for `grains` in this model.' END)] END]
][1];

-- Raises an error if a blocking assertion failed, which undoes everything that the batch wrote.
CREATE OR REPLACE MACRO _vulcan.verdict() AS
  CASE WHEN _vulcan.batch().failures = [] THEN _vulcan.batch() ELSE error(concat(array_to_string(_vulcan.batch().failures, E'\n'),
    -- Nothing but the error outlives the rollback, so it carries the rejected rows to the runner, which stores them.
    CASE WHEN _vulcan.batch().rejects_kept > 1 THEN chr(30) || to_json(_vulcan.batch().rejected) END)) END;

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
