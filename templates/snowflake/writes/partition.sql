{# Unlike DELETE, MERGE is documented with an alias for its target. #}
MERGE INTO {{ target }} AS target
USING (SELECT DISTINCT {% for part in write.key %}{{ part.source }} AS vulcan_key_{{ loop.index }}{{ ", " if not loop.last }}{% endfor %} FROM {{ sql.stage }} AS source) AS staged
ON {% for part in write.key %}{{ sql.equal(part.target, "staged.vulcan_key_" ~ loop.index, part.nullable) }}{{ " AND " if not loop.last }}{% endfor +%}
WHEN MATCHED THEN DELETE;
{{ sql.insert(target) }};
