{#- 7922 miles is the Earth's diameter. -#}
7922 * ASIN(SQRT(POWER(SIN(RADIANS(({{ lat2 }} - {{ lat1 }}) / 2.0)), 2)
{#- #} + COS(RADIANS({{ lat1 }})) * COS(RADIANS({{ lat2 }})) * POWER(SIN(RADIANS(({{ lon2 }} - {{ lon1 }}) / 2.0)), 2)))
{%- if unit == "km" %} * 1.60934{% endif %}
