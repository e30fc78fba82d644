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

-- Notes how far all of these models have got. The batch loads no further.
CREATE OR REPLACE MACRO _vulcan.wait_for(parents) AS (
  SELECT struct_update(_vulcan.batch(), waits_for := parents, parents_ready := CASE WHEN count(*) < len(parents) THEN '-infinity' ELSE min(greatest(
    coalesce(CASE WHEN json_exists(entry, 'replay') THEN ready_until ELSE execution_time END, '-infinity'), CASE WHEN len(later) % 2 = 1 THEN later[1] END)) END)
  FROM (SELECT *, list_filter(loaded, lambda e: e > _vulcan.moment(_vulcan.setting('window_start'))) AS later FROM _vulcan.models WHERE name IN parents)
);

-- All that decides the batch's window. `replay` says what may be loaded again:
--   range    any range                      onward   a range and all that came after it
--   gaps     only what was never loaded     never    only what comes after all that is loaded
-- `grain` is how finely the time column tells time, where that is coarser than the unit.
-- DuckDB cannot loop, so with `merged` one batch takes every range that is due.
CREATE OR REPLACE MACRO _vulcan.next_window(
  unit, start, finish := 'infinity', sliding := false, lookback := 0, batch_size := NULL, partials := false, replay := 'range',
  grain := NULL, time_format := '%Y-%m-%d %H:%M:%S', merged := false
) AS {
  'unit': unit, 'start': start, 'finish': finish, 'sliding': sliding, 'lookback': lookback, 'batch_size': batch_size,
  'partials': partials, 'replay': replay, 'grain': grain::VARCHAR, 'time_format': time_format, 'merged': merged,
  clock: getvariable('vulcan_now'), loaded: coalesce(_vulcan.batch().loaded, []), left_at: _vulcan.batch().resume_at, left_for: _vulcan.batch().resume_for,
  parameters: (getvariable('vulcan_window_start'), getvariable('vulcan_window_end')),
  -- The end of what may count as loaded.
  complete: _vulcan.floor(least(getvariable('vulcan_now'), finish::TIMESTAMP, _vulcan.batch().parents_ready), unit)
};
SET VARIABLE vulcan_question = _vulcan.next_window('1 day', '1970-01-01', replay => 'none');

-- Chooses the window: the first intervals that are complete and not loaded, or those asked for.
CREATE OR REPLACE MACRO _vulcan.choose() AS TABLE
  WITH given AS (
    SELECT *, loaded[-1] AS reached, least(clock, finish::TIMESTAMP) AS latest,
      CASE WHEN left_for IS NOT DISTINCT FROM asked THEN left_at END AS resume_at,
      -- A start that moves with the clock never skips time after the first load.
      _vulcan.floor(CASE WHEN sliding THEN least(start::TIMESTAMP, loaded[1], asked[1]) ELSE start::TIMESTAMP END, unit) AS earliest,
      asked IS NOT NULL AND replay IN ('range', 'onward') AS restating,
      -- The end of what may be read.
      CASE WHEN partials AND complete = _vulcan.floor(latest, unit) THEN latest ELSE complete END AS until
    FROM (SELECT unnest(getvariable('vulcan_question')), _vulcan.asked() AS asked)
  ), wanted AS (
    SELECT *, greatest(earliest, _vulcan.floor(asked[1], unit)) AS wanted_start,
      least(finish::TIMESTAMP, coalesce(_vulcan.ceil(asked[2], unit), until)) AS wanted_end,
      CASE WHEN asked IS NULL AND reached < until AND resume_at IS NULL THEN greatest(earliest, reached - unit::INTERVAL * lookback) END AS redo_start
    FROM given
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
      CASE WHEN todo <> [] THEN _vulcan.gaps(kept, window_end, high)[1] END AS next_start,
      -- The window as values of the time column.
      list_transform([window_start] || CASE WHEN merged THEN todo[2:-2] ELSE [] END || [window_end], lambda e, i: strftime(CASE WHEN i % 2 = 1
        THEN _vulcan.floor(_vulcan.floor(e, unit), grain) ELSE _vulcan.ceil(e, coalesce(grain, '1 second')) END, getvariable('vulcan_question').time_format)) AS edges
    FROM chosen
  )
  SELECT {
    question: getvariable('vulcan_question')::VARCHAR,
    batch: {
      loading: todo <> [], window_start: CASE WHEN todo <> [] THEN window_start END, window_end: CASE WHEN todo <> [] THEN window_end END,
      loaded: now_loaded, more: next_start IS NOT NULL, resume_at: next_start, resume_for: asked, refused: overlaps_loaded AND NOT restating,
      outcome: CASE WHEN overlaps_loaded AND NOT restating THEN 'refused' WHEN todo <> [] THEN 'published' ELSE 'skipped' END,
      restated: CASE WHEN restating AND overlaps_loaded THEN [low, high] END,
      ready_until: coalesce(_vulcan.gaps(now_loaded, CASE replay WHEN 'never' THEN coalesce(now_loaded[1], earliest) ELSE earliest END, _vulcan.floor(finish, unit))[1], 'infinity')
    },
    start_time: _vulcan.start_time(CASE WHEN todo <> [] THEN window_start END), end_time: _vulcan.end_time(CASE WHEN todo <> [] THEN window_end END),
    low: CASE WHEN todo <> [] THEN edges[1] END, high: edges[-1],
    skipped: CASE WHEN len(edges) > 2 THEN list_transform(range(2, len(edges), 2), lambda i: edges[i:i + 1]) END
  }
  FROM done;

-- Choosing takes longer than a small model does, and most models ask what the one before them asked.
-- No model asks the question above, so this stand-in serves only while the macros are made.
SET VARIABLE vulcan_window = {question: getvariable('vulcan_question')::VARCHAR, batch: {refused: false}, low: NULL::VARCHAR, high: NULL::VARCHAR, skipped: NULL::VARCHAR[][]};
CREATE OR REPLACE MACRO _vulcan.answer() AS (FROM query(CASE WHEN getvariable('vulcan_window').question = getvariable('vulcan_question')::VARCHAR
  THEN 'SELECT getvariable(''vulcan_window'')' ELSE 'FROM _vulcan.choose()' END));

CREATE OR REPLACE MACRO _vulcan.with_window() AS struct_concat(getvariable('vulcan_window').batch, {
  model: _vulcan.batch().model, definition: _vulcan.batch().definition, clock: getvariable('vulcan_now'), started_at: _vulcan.batch().started_at,
  warnings: NULL, first: _vulcan.batch().first, waits_for: _vulcan.batch().waits_for, published_at: _vulcan.batch().published_at
});

CREATE OR REPLACE MACRO _vulcan.refusal() AS CASE WHEN _vulcan.batch().refused
  THEN _vulcan.warn([_vulcan.batch().model || ': what is already loaded was kept, because this model cannot be restated']) END;

-- Whether a value of the time column lies in the batch's window, if it has one. All but the two comparisons is
-- folded away, unless a merged batch steps over ranges that are already loaded.
CREATE OR REPLACE MACRO _vulcan.in_window(value) AS
  value >= cast_to_type(getvariable('vulcan_window').low, value) AND value < cast_to_type(getvariable('vulcan_window').high, value)
  AND (getvariable('vulcan_window').skipped IS NULL
    OR list_filter(getvariable('vulcan_window').skipped, lambda vulcan_range:
      value >= cast_to_type(vulcan_range[1], value) AND value < cast_to_type(vulcan_range[2], value)) = []);

-- After a restatement, the models downstream load the same range again, in this run or the next.
CREATE OR REPLACE MACRO _vulcan.restated_descendants() AS TABLE
  WITH RECURSIVE descendant AS (
    SELECT _vulcan.batch().model AS name
    UNION SELECT child.name FROM descendant JOIN _vulcan.models AS child ON list_contains((child.entry -> 'waits_for')::VARCHAR[], descendant.name)
  )
  SELECT name, _vulcan.mark(loaded, low, high, false), least(ready_until, greatest(low, loaded[1]))
  FROM _vulcan.models JOIN descendant USING (name), (SELECT _vulcan.batch().restated[1] AS low, _vulcan.batch().restated[2] AS high)
  WHERE name <> _vulcan.batch().model AND (entry ->> 'replay') IN ('range', 'onward');

CREATE OR REPLACE MACRO _vulcan.unloaded_descendants() AS TABLE FROM query(CASE WHEN _vulcan.batch().restated IS NOT NULL
  THEN 'FROM _vulcan.restated_descendants()' ELSE 'SELECT NULL::VARCHAR, NULL::TIMESTAMP[], NULL::TIMESTAMP WHERE false' END) AS unloaded (model, still_loaded, still_ready);
