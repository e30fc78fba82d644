CREATE OR REPLACE PROCEDURE _vulcan.{{ procedure | quoted }}(execution_time text DEFAULT NULL, window_start text DEFAULT NULL, window_end text DEFAULT NULL)
LANGUAGE plpgsql AS {% filter dollar("procedure") %}BEGIN -- in {{ environment }}
CALL _vulcan.run_step({{ name | literal }}, {{ body_as_excerpt }}, execution_time, window_start, window_end);
END{% endfilter %};

