-- Sums up the rows that failed one assertion, which is given as its position, name, source line and whether it blocks.
CREATE OR REPLACE MACRO _vulcan.finding(assertion, offender) AS {
  position: assertion[1], name: assertion[2], source: assertion[3], blocking: assertion[4],
  offenders: count(*), samples: min(offender::VARCHAR, coalesce(try_cast(getvariable('vulcan_rejects_kept') AS INTEGER), 5))
};

-- The findings of a query that gives an assertion and one of its offenders in each row.
CREATE OR REPLACE MACRO _vulcan.findings_sql(offenders) AS
  concat('(SELECT list(finding) FROM (SELECT _vulcan.finding(assertion, offender) AS finding FROM (', offenders, ') AS checks (assertion, offender) GROUP BY assertion))');
CREATE OR REPLACE MACRO _vulcan.findings(suspect, offenders) AS (FROM query(CASE WHEN suspect THEN _vulcan.findings_sql(offenders) ELSE 'SELECT NULL' END));

-- How many remainders a key leaves when it is divided by 1,048,576. If there is one for each row, no key is repeated.
CREATE OR REPLACE MACRO _vulcan.ticked(key) AS coalesce(bit_count(bitstring_agg(try_cast(key AS BIGINT) & 1048575, 0, 1048575)), 0);

-- The batch with its number of rows, and with what a probe of them found.
CREATE OR REPLACE MACRO _vulcan.doubt(failing, unproved) AS CASE WHEN failing THEN 'rows' WHEN unproved THEN 'keys' END;
CREATE OR REPLACE MACRO _vulcan.probed(written, failing := false, unproved := false) AS
  struct_update(_vulcan.batch(), "rows" := written, doubt := _vulcan.doubt(failing, unproved), finished_at := _vulcan.now());

-- The same for a script that needed no batch until then, and so saved a statement.
CREATE OR REPLACE MACRO _vulcan.probed_anew(step, version, outcome, written, failing := false, unproved := false) AS {
  model: step, definition: version, outcome: outcome, warnings: NULL, started_at: getvariable('vulcan_began'), clock: getvariable('vulcan_now'),
  "rows": written, doubt: _vulcan.doubt(failing, unproved), finished_at: _vulcan.now()
};

-- Whether a key may be repeated. `test` is asked only if the probe left a doubt.
CREATE OR REPLACE MACRO _vulcan.repeats(test) AS (FROM query(CASE WHEN _vulcan.batch().doubt IS NOT NULL THEN test ELSE 'SELECT false' END));
CREATE OR REPLACE MACRO _vulcan.has_failing() AS _vulcan.batch().doubt = 'rows';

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
  WHEN count(*) > 0 THEN _vulcan.warn(list(report ORDER BY position)) END
  FROM finding;

CREATE OR REPLACE MACRO _vulcan.warned(texts) AS struct_update(_vulcan.batch(), warnings := list_concat(_vulcan.batch().warnings, texts), finished_at := _vulcan.now());

-- The batch with the warnings about some offenders, or about the findings in `vulcan_findings`, unless there is an error.
CREATE OR REPLACE MACRO _vulcan.verdict_on(suspect, offenders) AS _vulcan.warned((FROM query(CASE WHEN suspect
  THEN concat('FROM _vulcan.report(', _vulcan.findings_sql(offenders), ')') ELSE 'SELECT NULL' END)));
CREATE OR REPLACE MACRO _vulcan.verdict() AS _vulcan.warned((FROM query(CASE WHEN len(getvariable('vulcan_findings')) > 0
  THEN 'FROM _vulcan.report(getvariable(''vulcan_findings''))' ELSE 'SELECT NULL' END)));
