
-- A Python function gives the rows. The runner sets vulcan_frame to `ask`, and reads the window from it.
{% include "python/frame.sql" %};
SET VARIABLE vulcan_frame = CASE
  WHEN NOT _vulcan.loading() THEN NULL
  WHEN _vulcan.setting('frame') IS DISTINCT FROM 'ask' THEN error({{ needs_runner | literal }})
  ELSE to_json(_vulcan.batch())::VARCHAR END;
-- The runner calls the function here.

