CREATE OR REPLACE MACRO _vulcan.floor(moment, unit) AS coalesce(time_bucket(unit::INTERVAL, moment::TIMESTAMP), moment::TIMESTAMP);

CREATE OR REPLACE MACRO _vulcan.ceil(moment, unit) AS
  coalesce(time_bucket(unit::INTERVAL, moment::TIMESTAMP - INTERVAL 1 MICROSECOND) + unit::INTERVAL, moment::TIMESTAMP);

-- A set of time ranges is the sorted list of their edges. This puts one range in, or takes it out.
CREATE OR REPLACE MACRO _vulcan.mark(edges, low, high, inside) AS CASE WHEN low < high THEN
  list_filter(edges, lambda e: e < low) || CASE WHEN (len(list_filter(edges, lambda e: e < low)) % 2 = 1) <> inside THEN [low] ELSE [] END
  || CASE WHEN (len(list_filter(edges, lambda e: e > high)) % 2 = 1) <> inside THEN [high] ELSE [] END || list_filter(edges, lambda e: e > high)
ELSE edges END;

-- The parts of a range that a set lacks.
CREATE OR REPLACE MACRO _vulcan.gaps(edges, low, high) AS CASE WHEN low < high THEN
  CASE WHEN len(list_filter(edges, lambda e: e <= low)) % 2 = 0 THEN [low] ELSE [] END || list_filter(edges, lambda e: e > low AND e < high)
  || CASE WHEN len(list_filter(edges, lambda e: e < high)) % 2 = 0 THEN [high] ELSE [] END
ELSE [] END;

-- Chooses the batch's window: the first intervals that are complete, not loaded, and loaded by every
-- parent; or those asked for. `replay` says what may be loaded again:
--   range    any range                      onward   a range and all that came after it
--   gaps     only what was never loaded     never    only what comes after all that is loaded
-- `grain` is how finely the time column tells time, where that is coarser than the unit.
-- DuckDB cannot loop, so with `merged` one batch takes every range that is due.
CREATE OR REPLACE MACRO _vulcan.next_window(
  unit, start, finish := 'infinity', sliding := false, lookback := 0, batch_size := NULL, partials := false, replay := 'range',
  grain := NULL, time_format := '%Y-%m-%d %H:%M:%S', merged := false
) AS (
  WITH given AS (
    SELECT loaded, asked, resume_at, loaded[-1] AS reached, least(clock, finish::TIMESTAMP) AS latest,
      -- A start that moves with the clock never skips time after the first load.
      _vulcan.floor(CASE WHEN sliding THEN least(start::TIMESTAMP, loaded[1], asked[1]) ELSE start::TIMESTAMP END, unit) AS earliest,
      asked IS NOT NULL AND replay IN ('range', 'onward') AS restating
    FROM (SELECT unnest(_vulcan.batch()))
  ), parents AS (
    SELECT min(greatest(coalesce(ready_until, '-infinity'), CASE WHEN len(passed) % 2 = 1 THEN loaded[len(passed) + 1] END)) AS ready
    FROM (SELECT unnest((_vulcan.batch().declared.entry -> 'waits_for')::VARCHAR[]) AS name)
    LEFT JOIN (
      SELECT name, CASE WHEN json_exists(entry, 'replay') THEN ready_until ELSE execution_time END AS ready_until,
        loaded, list_filter(loaded, lambda e: e <= _vulcan.batch().asked[1]) AS passed FROM _vulcan.models) USING (name)
  ), limits AS (
    -- The end of what may count as loaded, and the end of what may be read.
    SELECT *, _vulcan.floor(least(latest, ready), unit) AS complete,
      CASE WHEN partials AND complete = _vulcan.floor(latest, unit) THEN latest ELSE complete END AS until
    FROM given, parents
  ), wanted AS (
    SELECT *, greatest(earliest, _vulcan.floor(asked[1], unit)) AS wanted_start,
      least(finish::TIMESTAMP, coalesce(_vulcan.ceil(asked[2], unit), until)) AS wanted_end,
      CASE WHEN asked IS NULL AND reached < until AND resume_at IS NULL THEN greatest(earliest, reached - unit::INTERVAL * lookback) END AS redo_start
    FROM limits
  ), bounds AS (
    SELECT *, _vulcan.gaps(loaded, wanted_start, wanted_end) AS missing,
      CASE WHEN restating THEN coalesce(resume_at, wanted_start) WHEN replay = 'never' THEN coalesce(least(redo_start, reached), earliest) ELSE wanted_start END AS low,
      CASE WHEN NOT restating THEN least(wanted_end, until) WHEN replay = 'onward' THEN greatest(wanted_end, reached) ELSE wanted_end END AS high
    FROM wanted
  ), redo AS (
    SELECT *, wanted_start < wanted_end AND missing <> [wanted_start, wanted_end] AND asked IS NOT NULL AND resume_at IS NULL AS overlaps_loaded,
      CASE WHEN restating THEN low WHEN replay = 'onward' THEN least(missing[1], redo_start) ELSE redo_start END AS unload_start,
      CASE WHEN restating OR replay = 'onward' THEN high ELSE reached END AS unload_end
    FROM bounds
  ), unloaded AS (
    SELECT *, _vulcan.mark(loaded, unload_start, unload_end, false) AS kept FROM redo
  ), due AS (
    SELECT *, _vulcan.gaps(kept, low, high) AS todo FROM unloaded
  ), cut AS (
    SELECT *, CASE WHEN merged THEN todo[-1] ELSE todo[2] END AS gap_end,
      least(_vulcan.ceil(gap_end, unit), _vulcan.floor(todo[1], unit) + unit::INTERVAL * batch_size, greatest(until, gap_end)) AS cut_end
    FROM due
  ), chosen AS (
    -- Rows are replaced a whole grain at a time, so the query must cover whole grains too.
    SELECT *, _vulcan.floor(coalesce(_vulcan.floor(todo[1], unit), earliest), grain) AS window_start,
      CASE WHEN todo = [] THEN earliest ELSE greatest(cut_end, least(_vulcan.ceil(cut_end, grain), greatest(complete, reached))) END AS window_end
    FROM cut
  ), done AS (
    SELECT *, CASE WHEN todo = [] THEN loaded ELSE _vulcan.mark(kept, window_start, least(window_end, greatest(complete, reached)), true) END AS now_loaded,
      [window_start] || CASE WHEN merged THEN todo[2:-2] ELSE [] END || [window_end] AS ranges
    FROM chosen
  )
  SELECT struct_update(_vulcan.batch(),
    loading := todo <> [], window_start := window_start, window_end := window_end, loaded := now_loaded,
    resume_at := CASE WHEN todo <> [] THEN _vulcan.gaps(kept, window_end, high)[1] END,
    ready_until := coalesce(_vulcan.gaps(now_loaded, CASE replay WHEN 'never' THEN coalesce(now_loaded[1], earliest) ELSE earliest END, _vulcan.floor(finish, unit))[1], 'infinity'),
    restated := CASE WHEN restating AND overlaps_loaded THEN [low, high] END,
    refused := overlaps_loaded AND NOT restating,
    warnings := CASE WHEN overlaps_loaded AND NOT restating
      THEN [_vulcan.batch().model || ': what is already loaded was kept, because this model cannot be restated'] ELSE [] END,
    edges := list_transform(ranges, lambda e, i: strftime(CASE WHEN i % 2 = 1
      THEN _vulcan.floor(_vulcan.floor(e, unit), grain) ELSE _vulcan.ceil(e, coalesce(grain, '1 second')) END, time_format)))
  FROM done
);

-- Whether a value of the time column lies in the batch's window. All but the two comparisons is
-- folded away, unless a merged batch steps over ranges that are already loaded.
CREATE OR REPLACE MACRO _vulcan.in_window(value) AS _vulcan.loading()
  AND value >= cast_to_type(_vulcan.batch().edges[1], value) AND value < cast_to_type(_vulcan.batch().edges[-1], value)
  AND (len(_vulcan.batch().edges) = 2 OR list_bool_or(list_transform(_vulcan.batch().edges, lambda edge, i:
    i % 2 = 1 AND value >= cast_to_type(edge, value) AND value < cast_to_type(_vulcan.batch().edges[i + 1], value))));

-- After a restatement, the models downstream load the same range again, in this run or the next.
CREATE OR REPLACE MACRO _vulcan.unloaded_descendants() AS TABLE
  WITH RECURSIVE descendant AS (
    SELECT _vulcan.batch().model AS name
    UNION SELECT child.name FROM descendant JOIN _vulcan.models AS child ON list_contains((child.entry -> 'waits_for')::VARCHAR[], descendant.name)
  )
  SELECT models.* REPLACE (_vulcan.mark(loaded, low, high, false) AS loaded, least(ready_until, greatest(low, loaded[1])) AS ready_until)
  FROM _vulcan.models JOIN descendant USING (name), (SELECT _vulcan.batch().restated[1] AS low, _vulcan.batch().restated[2] AS high)
  WHERE _vulcan.batch().restated IS NOT NULL AND name <> _vulcan.batch().model AND (entry ->> 'replay') IN ('range', 'onward');
