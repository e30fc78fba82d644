DO {% filter dollar("batch") +%}
DECLARE
  batch _vulcan.batch;
BEGIN
{% if first %}
  batch.model := {{ table | literal }};
  batch.clock := _vulcan.clock();
  batch.asked := _vulcan.asked(_vulcan.setting('window_start'), _vulcan.setting('window_end'));
  CALL _vulcan.open(batch, definition => {{ definition | literal }});
{% else %}
  batch := _vulcan.batch();
{% endif %}
{% if window %}
  CALL _vulcan.next_window({{ window }});
{% endif %}
  DELETE FROM _vulcan.models WHERE name = batch.model;
  INSERT INTO _vulcan.models (name, entry, loaded, ready_until, execution_time)
  VALUES (batch.model, (batch.declared).entry, batch.loaded, batch.ready_until, batch.clock);
  PERFORM set_config('vulcan.batch', batch::text, true), set_config('vulcan.result', json_build_object(
    'loading', batch.loading, 'window_start', batch.window_start, 'window_end', batch.window_end, 'more', batch.resume_at IS NOT NULL)::text, true);
END
{% endfilter %};
