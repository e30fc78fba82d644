{# A set of edges is a sorted JSON list of times, all written alike, so that they sort as text. #}
{% from "language.sql" import types, time_format, precise %}
{% set now, no_edges = "SYSDATE()", "'[]'" %}
{% macro moment(text) %}'{{ text }}'::TIMESTAMP_NTZ{% endmacro %}
{% macro add(part, time, count) %}DATEADD({{ part }}, {{ count }}, {{ time }}){% endmacro %}
{% macro since(part, origin, time) %}DATEDIFF({{ part }}, {{ origin }}, {{ time }}){% endmacro %}
{% macro divide(number, by) %}FLOOR({{ number }} / {{ by }}){% endmacro %}
{% macro format(time, pattern) %}TO_CHAR({{ time }}, {{ time_format(pattern) }}){% endmacro %}
{# Snowflake would take `20300301` for seconds since 1970. #}
{% macro parse(text) %}CONVERT_TIMEZONE('UTC', TRY_TO_TIMESTAMP_TZ(IFF({{ text }} LIKE '____-%', {{ text }}, NULL)))::TIMESTAMP_NTZ{% endmacro %}

{% macro list(edges) %}PARSE_JSON({{ edges }})::ARRAY{% endmacro %}
{% macro edge(time) %}TO_CHAR({{ time }}, {{ precise }})::VARIANT{% endmacro %}
{% macro at(edges, index) %}GET({{ list(edges) }}, {{ index }})::VARCHAR::TIMESTAMP_NTZ{% endmacro %}
{# How many edges are earlier: where the time would stand among them. #}
{% macro earlier(edges, time) %}IFF({{ time }} IS NULL, NULL, ARRAY_POSITION({{ edge(time) }}, ARRAY_SORT(ARRAY_APPEND({{ list(edges) }}, {{ edge(time) }})))){% endmacro %}
{% macro passed(edges, time) %}{{ earlier(edges, add("MICROSECOND", time, 1)) }}{% endmacro %}

{% macro first(edges) %}{{ at(edges, 0) }}{% endmacro %}
{% macro last(edges) %}{{ at(edges, "GREATEST(ARRAY_SIZE(" ~ list(edges) ~ ") - 1, 0)") }}{% endmacro %}
{% macro after(edges, time) %}{{ at(edges, passed(edges, time)) }}{% endmacro %}
{% macro holds(edges, time) %}MOD({{ passed(edges, time) }}, 2) = 1{% endmacro %}

{% macro mark(edges, low, high, inside) %}
{% macro border(time, count) %}IFF((MOD({{ count }}, 2) = 1) = {{ inside }}, ARRAY_CONSTRUCT(), ARRAY_CONSTRUCT({{ edge(time) }})){% endmacro %}
CASE WHEN {{ low }} < {{ high }} THEN TO_JSON(ARRAY_CAT(
      ARRAY_CAT(ARRAY_SLICE({{ list(edges) }}, 0, {{ earlier(edges, low) }}), {{ border(low, earlier(edges, low)) }}),
      ARRAY_CAT({{ border(high, passed(edges, high)) }}, ARRAY_SLICE({{ list(edges) }}, {{ passed(edges, high) }}, ARRAY_SIZE({{ list(edges) }})))
    )) ELSE {{ edges }} END
{%- endmacro %}
