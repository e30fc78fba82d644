
-- DuckDB's own
i // 2
-7 // 2
1 / 0
i / 0.0
2 ** 3
i == j
ROUND(i / 8, 2)
ROUND(f * g, 1)
IFNULL(i, 0)
IF(flag, n, 0)
TRY_CAST(num AS INT)
LEN(s)
CONTAINS(s, 'll')
ENDS_WITH(s, 'lo')
REGEXP_MATCHES(s, '^\w+$')
REGEXP_MATCHES(s, 'a.b')
REGEXP_EXTRACT(s, '\d+')
REGEXP_EXTRACT(s, '(\w+) (\w+)', 2)
STRING_SPLIT(s, ',')[2]
YEAR(d) * 100 + MONTH(d)
DAYOFWEEK(d)
DAYNAME(d)
LAST_DAY(d)
STRFTIME(ts, '%Y-%m-%d %H:%M')
DATE_DIFF('day', ts, tt)
DATE_DIFF('month', d, e)
DATEDIFF('hour', ts, tt)
d + INTERVAL 1 MONTH
d - INTERVAL (i) DAY
EPOCH(ts)
SELECT MEDIAN(i) AS a, COUNT_IF(flag) AS b, QUANTILE_CONT(f, 0.9) AS c FROM t
SELECT flag, i > 0 AS up, SUM(n) AS total FROM t GROUP BY ALL ORDER BY ALL
SELECT s, u FROM t ORDER BY ALL DESC
SELECT * EXCLUDE (w) FROM k
SELECT * REPLACE (w / 2 AS w) FROM k
SELECT id, i, FROM t
FROM t SELECT id, i / 2 AS v WHERE v > 1
SELECT flag, SUM(i) AS total FROM t GROUP BY flag HAVING total > 0
SELECT DISTINCT s, RANK() OVER (ORDER BY s) AS place FROM t QUALIFY place < 4 ORDER BY s
SELECT x FROM (SELECT i AS x FROM t)
SELECT id FROM t QUALIFY RANK() OVER (ORDER BY i) < 4 ORDER BY s, id
SELECT range AS v FROM RANGE(3)
