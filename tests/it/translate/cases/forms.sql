-- Cases for the rules that samples of their classes do not reach.
ROUND(n, 3)
i || s
CAST(NULL AS DATE) IS NULL
(SELECT z FROM undeclared)::DATE
(SELECT y FROM undeclared) LIKE 'T%'
SELECT flag, GROUPING(flag) AS v FROM t GROUP BY ROLLUP (flag)
