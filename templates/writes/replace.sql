DELETE FROM {{ target }};
{{ sql.insert(target) }};
