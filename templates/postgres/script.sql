{% include "heading.sql" +%}
CALL _vulcan.run_step({{ header.name | literal }}, {{ body }});
