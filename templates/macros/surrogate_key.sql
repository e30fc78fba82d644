{#- The fields as text with `|` between them, hashed to lower-case hex. -#}
{%- set text = {
  "athena": "VARCHAR", "bigquery": "STRING", "clickhouse": "Nullable(String)", "databricks": "STRING",
  "fabric": "VARCHAR(MAX)", "mysql": "CHAR", "redshift": "VARCHAR(MAX)", "snowflake": "VARCHAR",
  "spark": "STRING", "trino": "VARCHAR", "tsql": "VARCHAR(MAX)",
}[engine] or "TEXT" %}
{%- set joint = " + '|' + " if engine in ["tsql", "fabric"] else ", '|', " if engine == "mysql" else " || '|' || " %}
{%- set key %}
  {%- if engine == "mysql" %}CONCAT({% endif %}
  {%- for field in fields %}COALESCE(CAST({{ field }} AS {{ text }}), {{ null_key }}){% if not loop.last %}{{ joint }}{% endif %}{% endfor %}
  {%- if engine == "mysql" %}){% endif %}
{%- endset %}
{%- set bits = hash[3:] if hash in ["SHA256", "SHA512"] %}
{%- if not bits and hash not in ["MD5", "SHA1"] %}
{{ hash }}({{ key }})
{%- elif engine == "postgres" and bits %}
ENCODE({{ hash }}(CONVERT_TO({{ key }}, 'UTF8')), 'hex')
{%- elif engine == "bigquery" %}
TO_HEX({{ hash }}({{ key }}))
{%- elif engine == "clickhouse" %}
LOWER(HEX({{ hash }}({{ key }})))
{%- elif engine in ["trino", "athena"] %}
LOWER(TO_HEX({{ hash }}(TO_UTF8({{ key }}))))
{%- elif engine in ["tsql", "fabric"] %}
LOWER(CONVERT(VARCHAR(128), HASHBYTES('{{ "SHA2_" ~ bits if bits else hash }}', {{ key }}), 2))
{%- elif bits and engine != "duckdb" %}
SHA2({{ key }}, {{ bits }})
{%- else %}
{{ hash }}({{ key }})
{%- endif %}
