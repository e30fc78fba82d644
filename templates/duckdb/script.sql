{% include "heading.sql" +%}
SET VARIABLE vulcan_zone = current_setting('TimeZone');
SET TimeZone = 'UTC';
{{ body }}
SET TimeZone = getvariable('vulcan_zone');
