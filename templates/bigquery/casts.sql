{# A value as a declared type. A cast takes neither sizes nor a collation. #}
{% macro declared(value, type) %}
{% set words = type | split(" ") | list %}
{% set collated = words | length > 2 and words[-2] | upper == "COLLATE" and "<" not in type %}
{% set bare = "BYTES" if type | upper is startingwith("BYTES") else words[:-2] | join(" ") if collated else type %}
{% set cast = ("CAST(" ~ value ~ " AS " ~ bare ~ ")") | mended %}
{{ "COLLATE(" ~ cast ~ ", " ~ words[-1] ~ ")" if collated else cast }}
{%- endmacro %}
