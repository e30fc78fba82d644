CREATE OR REPLACE FUNCTION _vulcan.floor(moment timestamp, unit interval) RETURNS timestamp LANGUAGE sql IMMUTABLE
RETURN CASE WHEN unit = '1 year' THEN date_trunc('year', moment) WHEN unit = '1 month' THEN date_trunc('month', moment)
  ELSE coalesce(date_bin(unit, moment, '2000-01-01'), moment) END;

CREATE OR REPLACE FUNCTION _vulcan.ceil(moment timestamp, unit interval) RETURNS timestamp LANGUAGE sql IMMUTABLE
RETURN coalesce(_vulcan.floor(moment - interval '1 microsecond', unit) + unit, moment);

CREATE OR REPLACE FUNCTION _vulcan.span(low timestamp, high timestamp) RETURNS tsmultirange LANGUAGE sql IMMUTABLE
RETURN CASE WHEN low < high THEN tsmultirange(tsrange(low, high)) ELSE '{}' END;

-- The parameters window_start and window_end as a range. The end is inclusive: a date covers its day.
CREATE OR REPLACE FUNCTION _vulcan.asked(window_start text, window_end text) RETURNS tsrange LANGUAGE plpgsql AS $$
DECLARE
  low timestamp := _vulcan.moment(window_start);
  high timestamp := _vulcan.moment(window_end) + CASE WHEN window_end LIKE '%:%' THEN '1 microsecond' ELSE '1 day' END::interval;
BEGIN
  IF high <= low THEN
    CALL _vulcan.stop(format('the window ends (%s) before it starts (%s)', window_end, window_start), 'Swap window_start and window_end.');
  END IF;
  RETURN CASE WHEN coalesce(low, high) IS NOT NULL THEN tsrange(low, high) END;
END $$;

-- The value of a time variable such as @start_ds, as SQL or as text inside a string.
CREATE OR REPLACE FUNCTION _vulcan.time_literal(moment timestamp, form text, in_string boolean) RETURNS text LANGUAGE plpgsql STRICT AS $$
DECLARE
  stamp text := replace(to_char(moment, 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '');
  millis bigint := floor(extract(epoch FROM moment) * 1000);
  value text := CASE
    WHEN form IN ('ds', 'date') THEN left(stamp, 10)
    WHEN form IN ('ts', 'dtntz') THEN stamp
    WHEN form IN ('tstz', 'dt') THEN stamp || '+00:00'
    WHEN form = 'epoch' THEN round(millis / 1000.0, 3)::text
    WHEN form = 'millis' THEN millis::text
    WHEN form = 'hour' THEN extract(hour FROM moment)::text
  END;
BEGIN
  RETURN CASE
    WHEN in_string THEN value
    WHEN form IN ('ds', 'ts', 'tstz') THEN quote_literal(value)
    WHEN form = 'date' THEN format('CAST(%L AS DATE)', value)
    WHEN form = 'dt' THEN format('CAST(%L AS TIMESTAMPTZ)', value)
    WHEN form = 'dtntz' THEN format('CAST(%L AS TIMESTAMP)', value)
    ELSE '(' || value || ')'
  END;
END $$;

-- Chooses the batch's window: the first intervals that are complete, not loaded, and loaded by every
-- parent; or those asked for. `replay` says what may be loaded again:
--   range    any range                      onward   a range and all that came after it
--   gaps     only what was never loaded     never    only what comes after all that is loaded
-- `grain` is how finely the time column tells time, where that is coarser than the unit.
CREATE PROCEDURE _vulcan.next_window(
  INOUT batch _vulcan.batch, unit interval, start timestamp, finish timestamp DEFAULT 'infinity', sliding boolean DEFAULT false,
  lookback int DEFAULT 0, batch_size int DEFAULT NULL, partials boolean DEFAULT false, replay text DEFAULT 'range',
  grain interval DEFAULT NULL, time_format text DEFAULT 'YYYY-MM-DD HH24:MI:SS'
) LANGUAGE plpgsql AS $$
DECLARE
  reached timestamp := upper(batch.loaded);
  resuming boolean := batch.resume_at IS NOT NULL;
  complete timestamp;  -- the end of what may count as loaded
  until timestamp;     -- the end of what may be read
  wanted tsmultirange;
  todo tsmultirange;
  gap tsrange;
BEGIN
  -- A start that moves with the clock never skips time after the first load.
  start := _vulcan.floor(CASE WHEN sliding THEN least(start, lower(batch.loaded), lower(batch.asked)) ELSE start END, unit);
  SELECT _vulcan.floor(least(batch.clock, finish, min(greatest(coalesce(CASE WHEN parent.entry ? 'replay' THEN parent.ready_until ELSE parent.execution_time END, '-infinity'),
    (SELECT upper(part) FROM unnest(parent.loaded) AS part WHERE part @> lower(batch.asked))))), unit) INTO complete
  FROM jsonb_array_elements_text((batch.declared).entry -> 'waits_for') AS ancestor (name) LEFT JOIN _vulcan.models AS parent USING (name);
  until := CASE WHEN partials AND complete = _vulcan.floor(least(batch.clock, finish), unit) THEN least(batch.clock, finish) ELSE complete END;
  wanted := _vulcan.span(greatest(start, _vulcan.floor(lower(batch.asked), unit)), least(finish, coalesce(_vulcan.ceil(upper(batch.asked), unit), until)));

  IF batch.asked IS NOT NULL AND replay IN ('range', 'onward') THEN
    todo := _vulcan.span(coalesce(batch.resume_at, lower(wanted)), CASE replay WHEN 'onward' THEN greatest(upper(wanted), reached) ELSE upper(wanted) END);
    IF todo && batch.loaded AND NOT resuming THEN CALL _vulcan.unload_descendants(batch.model, todo); END IF;
  ELSE
    batch.refused := batch.asked IS NOT NULL AND wanted && batch.loaded AND NOT resuming;
    todo := CASE replay WHEN 'never' THEN _vulcan.span(coalesce(reached, start), upper(wanted)) ELSE wanted - batch.loaded END * _vulcan.span('-infinity', until);
    IF replay = 'onward' THEN todo := _vulcan.span(lower(todo), until); END IF;
    IF batch.asked IS NULL AND reached < until AND NOT resuming THEN
      todo := todo + _vulcan.span(greatest(start, reached - unit * lookback), reached);
    END IF;
  END IF;
  IF batch.refused THEN
    batch.warnings := ARRAY[format('%s: what is already loaded was kept, because this model cannot be restated', batch.model)];
    RAISE WARNING '%', batch.warnings[1];
  END IF;

  batch.loading := NOT isempty(todo);
  batch.due := batch.loading OR batch.changed;
  batch.window_start := start;
  batch.window_end := start;
  batch.resume_at := NULL;
  IF batch.loading THEN
    gap := (SELECT part FROM unnest(todo) AS part LIMIT 1);
    batch.window_start := _vulcan.floor(lower(gap), unit);
    batch.window_end := least(_vulcan.ceil(upper(gap), unit), batch.window_start + unit * batch_size, greatest(until, upper(gap)));
    -- Rows are replaced a whole grain at a time, so the query must cover whole grains too.
    batch.window_start := _vulcan.floor(batch.window_start, grain);
    batch.window_end := greatest(batch.window_end, least(_vulcan.ceil(batch.window_end, grain), greatest(complete, reached)));
    batch.loaded := batch.loaded - todo + _vulcan.span(batch.window_start, least(batch.window_end, greatest(complete, reached)));
    batch.resume_at := lower(todo * _vulcan.span(batch.window_end, 'infinity'));
  END IF;
  batch.low := to_char(batch.window_start, time_format);
  batch.high := to_char(_vulcan.ceil(batch.window_end, coalesce(grain, least(unit, '1 second'))), time_format);
  batch.ready_until := coalesce(lower(
    _vulcan.span(CASE replay WHEN 'never' THEN coalesce(lower(batch.loaded), start) ELSE start END, _vulcan.floor(finish, unit)) - batch.loaded), 'infinity');
END $$;

-- After a restatement, the models downstream load the same range again, in this run or the next.
CREATE OR REPLACE PROCEDURE _vulcan.unload_descendants(model text, restated tsmultirange) LANGUAGE plpgsql SET jit = off AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('vulcanc'), 1);
  WITH RECURSIVE descendant AS (
    SELECT model AS name UNION SELECT child.name FROM descendant JOIN _vulcan.models AS child ON child.entry -> 'waits_for' ? descendant.name
  )
  UPDATE _vulcan.models SET loaded = loaded - restated, ready_until = least(ready_until, lower(loaded * restated))
  WHERE name IN (SELECT name FROM descendant) AND name <> model AND entry ->> 'replay' IN ('range', 'onward');
END $$;
