-- Those of the models whose cron has ticked since they last ran, as the keys of an object.
CREATE OR REPLACE FUNCTION _vulcan.due(
  clock timestamp, zone text, models text[],
  minutes int[] DEFAULT NULL, hours int[] DEFAULT NULL, days int[] DEFAULT NULL, months int[] DEFAULT NULL, weekdays int[] DEFAULT NULL
) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
  day date := clock AT TIME ZONE 'UTC' AT TIME ZONE zone;
  tick timestamp;
BEGIN
  -- Eight years hold a 29th of February. With both days and weekdays given, either makes a tick.
  FOR back IN 0..2922 LOOP
    IF (months IS NULL OR extract(month FROM day) = ANY (months)) AND ((days IS NULL AND weekdays IS NULL)
      OR extract(day FROM day) = ANY (days) OR extract(dow FROM day) = ANY (weekdays) OR (-1 = ANY (days) AND extract(day FROM day + 1) = 1))
    THEN
      SELECT max(moment) INTO tick
      FROM generate_series(0, 23) AS hour, generate_series(0, 59) AS minute,
        timezone('UTC', (day + make_time(hour, minute, 0)) AT TIME ZONE zone) AS moment
      WHERE (hours IS NULL OR hour = ANY (hours)) AND (minutes IS NULL OR minute = ANY (minutes)) AND moment <= clock;
      EXIT WHEN tick IS NOT NULL;
    END IF;
    day := day - 1;
  END LOOP;
  RETURN (
    SELECT coalesce(jsonb_object_agg(name, true), '{}') FROM unnest(models) AS name LEFT JOIN _vulcan.models USING (name)
    WHERE execution_time IS NULL OR execution_time < tick OR resume_at IS NOT NULL);
END $$;
