{# What a migration says and records of one model, on any engine. #}
{% set doings = {"keep": "keeps its rows", "rebuild": "is built anew", "adopt": "is taken over", "restore": "gets its retired rows back"} %}
-- {{ model.name | comment }} {{ doings[model.action] }}.
INSERT INTO _vulcan.migrations VALUES ({{ model.name | literal }}, '{{ model.action }}', {{ model.expected | literal }}, {{ model.fingerprint | literal }}, _vulcan.now());
{# The line above ends with a line break. #}
