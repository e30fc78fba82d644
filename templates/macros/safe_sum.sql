CASE WHEN {{ terms | join(" IS NULL AND ") }} IS NULL THEN NULL ELSE
{%- for term in terms %} {% if not loop.first %}{{ sign }} {% endif %}COALESCE({{ term }}, 0){% endfor %} END
