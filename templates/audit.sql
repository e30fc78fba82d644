{# For `vulcanc audit`: the stored rows that fail `check`, within a window if there is one. #}
{% import "spelling.sql" as sql %}
{% set examined = target %}
{% if edges %}
{% set time = sql.time_of(write) %}
{% set examined %}(SELECT * FROM {{ target }} WHERE {{ time }} >= {{ edges[0] | literal }} AND {{ time }} < {{ edges[1] | literal }}) AS {{ alias }}{% endset %}
{% endif %}
{% include "offenders.sql" %}
