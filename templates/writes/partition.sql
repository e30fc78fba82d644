DELETE FROM {{ target }} AS target
WHERE EXISTS (SELECT 1 FROM {{ sql.stage }} AS source WHERE {{ sql.same(write.key) }});
{{ sql.insert(target) }};
