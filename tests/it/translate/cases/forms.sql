-- Cases for the rules that samples of their classes do not reach.
ROUND(n, 3)
i || s
CAST(NULL AS DATE) IS NULL
(SELECT z FROM undeclared)::DATE
(SELECT y FROM undeclared) LIKE 'T%'
SELECT flag, GROUPING(flag) AS v FROM t GROUP BY ROLLUP (flag)
CAST(NULL AS TEXT) IS NULL
SELECT id FROM t WHERE i <> ALL (SELECT id FROM k WHERE id > 0)
SELECT x FROM t, UNNEST(STRING_TO_ARRAY(s, ',')) AS g (x)
(SELECT ids[2] FROM (SELECT ARRAY[3, 4] AS ids) AS a)
TRUNC(i, 1)
GREATEST(i, j, 0, id, 3) + LEAST(i, j, 0, id, 3)
SELECT id, LAG(i, 2, j) OVER (ORDER BY id) AS v FROM t
SELECT id, BOOL_AND(flag) OVER (PARTITION BY f ORDER BY id) AS v FROM t
SELECT DISTINCT ON (g) id FROM t ORDER BY g, id
SELECT COUNT(*) AS v WHERE 1 < 2
