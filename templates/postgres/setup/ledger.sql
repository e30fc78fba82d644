-- The ledger. Its times are in UTC, and it commits together with the rows that it describes.
IF to_regnamespace('_vulcan') IS NULL THEN CREATE SCHEMA _vulcan; END IF;

CREATE TABLE _vulcan.ledger (format_version int NOT NULL, routines text);
INSERT INTO _vulcan.ledger VALUES ({{ ledger_version }});

-- What the last setup.sql expects each model to be.
CREATE TABLE _vulcan.declarations (
  name text PRIMARY KEY, target text, kind text, definition text, fingerprint text, entry jsonb
);

-- What each model is now, and how far it has loaded. vulcanc owns these objects and no others.
CREATE TABLE _vulcan.models (
  name text PRIMARY KEY, target text, kind text, definition text, fingerprint text, entry jsonb,
  relation regclass,
  loaded tsmultirange NOT NULL,
  ready_until timestamp,  -- children load no further than this
  resume_at timestamp,    -- where the next batch starts, if a run left some
  resume_for tsrange,     -- the window that that run was asked for
  execution_time timestamp, published_at timestamp, finished_at timestamp
);

CREATE TABLE _vulcan.runs (
  model text, execution_time timestamp, started_at timestamp, duration_ms bigint,
  window_start timestamp, window_end timestamp, row_count bigint,
  outcome text, warnings text[], error text
);
CREATE INDEX ON _vulcan.runs (model, execution_time);

-- Copies of the rows that migrations replaced, kept until `vulcanc prune`.
CREATE TABLE _vulcan.retired (model text, environment text, fingerprint text, target text, retired_at timestamp, loaded jsonb);

CREATE TABLE _vulcan.migrations (model text, action text, old_fingerprint text, new_fingerprint text, applied_at timestamp);

-- Outside production: the rows that failed each model's last failed check.
CREATE TABLE _vulcan.rejected (model text, assertion text, execution_time timestamp, data json);
