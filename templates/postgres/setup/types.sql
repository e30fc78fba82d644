IF installed.routines IS NOT NULL THEN
  -- Another release's routines go with the types that they use.
  DROP TYPE _vulcan.batch, _vulcan.assertion CASCADE;
END IF;

-- One transaction's work on one model. A script hands it from step to step.
CREATE TYPE _vulcan.batch AS (
  model text,
  clock timestamp,      -- the execution time
  asked tsrange,        -- window_start and window_end, if given
  started_at timestamp,
  declared _vulcan.declarations,
  first boolean,        -- the table does not exist yet
  changed boolean,      -- something about the model differs from what is deployed
  loading boolean,      -- there are rows to write
  due boolean,          -- any of the three
  stage text,           -- the table that holds the query's rows
  columns text[],
  window_start timestamp, window_end timestamp,
  low text, high text,  -- the window as values of the time column
  loaded tsmultirange, ready_until timestamp, resume_at timestamp, published_at timestamp,
  refused boolean, vacuum boolean, row_count bigint, warnings text[]
);

CREATE TYPE _vulcan.assertion AS (name text, source text, blocking boolean, predicate text, query text);

CREATE OR REPLACE FUNCTION _vulcan.setting(name text) RETURNS text LANGUAGE sql STABLE
RETURN nullif(current_setting('vulcan.' || name, true), '');

CREATE OR REPLACE FUNCTION _vulcan.now() RETURNS timestamp LANGUAGE sql
RETURN clock_timestamp() AT TIME ZONE 'UTC';

-- Reads a parameter. Without an offset it is in UTC.
CREATE OR REPLACE FUNCTION _vulcan.moment(parameter text) RETURNS timestamp LANGUAGE sql STABLE SET TimeZone = 'UTC'
RETURN nullif(parameter, '')::timestamptz::timestamp;

CREATE OR REPLACE PROCEDURE _vulcan.stop(problem text, remedy text) LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION USING MESSAGE = problem, HINT = remedy, ERRCODE = 'VC002';
END $$;
