-- The ledger. Its times are in UTC, and it commits together with the rows that it describes.
CREATE SCHEMA IF NOT EXISTS _vulcan;
CREATE TABLE IF NOT EXISTS _vulcan.ledger AS SELECT {{ ledger_version }} AS format_version;
SET VARIABLE vulcan_guard = (
  SELECT error(format('the ledger has format {}, and this bundle knows only {{ ledger_version }}; build it again with a newer vulcanc', format_version))
  FROM _vulcan.ledger WHERE format_version > {{ ledger_version }});

-- What the last setup.sql expects each model to be.
CREATE TABLE IF NOT EXISTS _vulcan.declarations (
  name VARCHAR PRIMARY KEY, target VARCHAR, kind VARCHAR, definition VARCHAR, fingerprint VARCHAR, entry JSON
);

-- What each model is now, and how far it has loaded. vulcanc owns these objects and no others.
CREATE TABLE IF NOT EXISTS _vulcan.models (
  name VARCHAR PRIMARY KEY, target VARCHAR, kind VARCHAR, definition VARCHAR, fingerprint VARCHAR, entry JSON,
  loaded TIMESTAMP[],      -- the edges of the loaded ranges: start, end, start, end…
  ready_until TIMESTAMP,   -- children load no further than this
  resume_at TIMESTAMP,     -- where the next batch starts, if a run left some
  resume_for TIMESTAMP[],  -- the window that that run was asked for
  execution_time TIMESTAMP, published_at TIMESTAMP, finished_at TIMESTAMP
);

CREATE TABLE IF NOT EXISTS _vulcan.runs (
  model VARCHAR, execution_time TIMESTAMP, started_at TIMESTAMP, duration_ms BIGINT,
  window_start TIMESTAMP, window_end TIMESTAMP, row_count BIGINT,
  outcome VARCHAR, warnings VARCHAR[], error VARCHAR
);

-- Copies of the rows that migrations replaced, kept until `vulcanc prune`.
CREATE TABLE IF NOT EXISTS _vulcan.retired (model VARCHAR, environment VARCHAR, fingerprint VARCHAR, target VARCHAR, retired_at TIMESTAMP, loaded JSON);

CREATE TABLE IF NOT EXISTS _vulcan.migrations (model VARCHAR, action VARCHAR, old_fingerprint VARCHAR, new_fingerprint VARCHAR, applied_at TIMESTAMP);

-- Outside production: the rows that failed each model's last failed check.
CREATE TABLE IF NOT EXISTS _vulcan.rejected (model VARCHAR, assertion VARCHAR, execution_time TIMESTAMP, data JSON);

-- A view cannot hold a variable, so one that uses the execution time reads it here.
CREATE TABLE IF NOT EXISTS _vulcan.view_clocks (name VARCHAR PRIMARY KEY, execution_time TIMESTAMP);
