{% if first %}
SET VARIABLE vulcan_batch = _vulcan.step({{ table | literal }});
SET VARIABLE vulcan_batch = _vulcan.open({{ definition | literal }});
{% endif %}
{% if window %}
SET VARIABLE vulcan_batch = _vulcan.next_window({{ window }});
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.unloaded_descendants();
{% else %}
SET VARIABLE vulcan_batch = _vulcan.once();
{% endif %}
INSERT OR REPLACE INTO _vulcan.models FROM _vulcan.progress();
SET VARIABLE vulcan_result = struct_update(_vulcan.result(NULL), loading := _vulcan.loading());
