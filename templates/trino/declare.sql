{% if declarations %}
{% import "objects.sql" as catalog %}
{% import "journal.sql" as journal %}
{% set objects %}
  SELECT name AS object_name, bool_or(table_type = 'VIEW') FILTER (WHERE object = name) AS is_view, count(*) > 1 AS begun
  FROM (SELECT name, object FROM vulcan_bundle CROSS JOIN UNNEST(ARRAY[name, '_vulcan.batch_' || slug]) AS objects (object))
  JOIN ({{ catalog.listing(declarations | map(attribute="target") | list + ["_vulcan.ledger"], "tables", "table_type") }}) USING (object)
  GROUP BY name HAVING bool_or(object = name)
{%- endset %}
{# Trino takes statements of a million characters. Half of that leaves room for a selection. #}
{% set parts = namespace(starts=[0], length=0, digests=[]) %}
{% for model in declarations %}
{% set length = model.entry | length + 3 * model.name | length + (400 if model.lakehouse.window else 100) %}
{% if parts.length and parts.length + length > 500000 %}{% set parts.starts, parts.length = parts.starts + [loop.index0], 0 %}{% endif %}
{% set parts.length = parts.length + length %}
{% endfor %}
{% if parts.starts | length > 1 %}
-- The bundle's models are too many for one statement. Each part of them is stored once, under its hash.
CREATE TABLE IF NOT EXISTS _vulcan.bundles (
  part VARCHAR, name VARCHAR, target VARCHAR, kind VARCHAR, definition VARCHAR, fingerprint VARCHAR, depth INTEGER, slug VARCHAR, settings VARCHAR, entry VARCHAR
);
{% for start in parts.starts %}
{% set rows = journal.bundle(declarations[start:loop.nextitem or declarations | length]) %}
{% set parts.digests = parts.digests + [rows | digest | literal] %}
INSERT INTO _vulcan.bundles
SELECT {{ parts.digests | last }} AS part, * FROM ({{ rows }}
) AS models {{ journal.bundle_columns }}
WHERE NOT EXISTS (SELECT 1 FROM _vulcan.bundles WHERE part = {{ parts.digests | last }});
{% endfor %}

{% endif %}
-- The bundle's models, if nothing stands in their way.
INSERT INTO _vulcan.journal (name, event, logged_at, version)
WITH vulcan_bundle {{ journal.bundle_columns }} AS (
{%- if parts.digests +%}
  SELECT DISTINCT {{ journal.bundle_columns[1:-1] }} FROM _vulcan.bundles WHERE part IN ({{ parts.digests | join(", ") }})
{%- else %}{{ journal.bundle(declarations) }}
{%- endif +%}
), {% include "setup/guard.sql" %};
{% endif %}
