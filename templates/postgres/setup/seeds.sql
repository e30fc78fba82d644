-- Gives back `code`, and leaves a seed's rows for it to take. Inside that code, the server would
-- scan them once more for each level of quotes.
CREATE OR REPLACE FUNCTION _vulcan.with_rows(code text, lines text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('vulcan.rows', lines, true);
  RETURN code;
END $$;

-- They must not linger, since a parallel query copies every setting into shared memory.
CREATE OR REPLACE FUNCTION _vulcan.take_rows() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  lines text := current_setting('vulcan.rows');
BEGIN
  PERFORM set_config('vulcan.rows', '', true);
  RETURN lines;
END $$;
