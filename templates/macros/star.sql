{% if typed %}CAST({{ table }}.{{ name }} AS {{ data_type }}){% else %}{{ table }}.{{ name }}{% endif %} AS {{ alias }}
