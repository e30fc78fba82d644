-- Each value is what Spark is expected to give. None was taken from the engine.
3 / 2 => 1.5
3 div 2 => 1
1.0 / 3 => refused
NULL <=> NULL => true
CAST(2.7 AS INT) => 2
CAST(-2.7 AS INT) => -2
ROUND(2.5, 0) => 3
ROUND(CAST(1.005 AS DOUBLE), 2) => 1.01
GREATEST(10, NULL, 2) => 10
IF(1 < 2, "a", "b") => a
CONCAT('a', NULL) => NULL
CONCAT_WS(' ', 'a', NULL, 'b') => a b
INITCAP('sPark sql-x') => Spark Sql-x
SUBSTR('Spark SQL', -3) => SQL
TRY_CAST('1.5' AS INT) => NULL
REGEXP_REPLACE('100-200', '[0-9]+', 'num') => num-num
DATEDIFF(DATE '2009-07-31', DATE '2009-07-30') => 1
DATE_ADD(DATE '2016-07-30', 1) => 2016-07-31
ADD_MONTHS(DATE '2016-08-31', 1) => 2016-09-30
DAYOFWEEK(DATE '2009-07-30') => 5
DATE_FORMAT(DATE '2016-04-08', 'yyyy-MM') => 2016-04
TRUNC(DATE '2019-08-04', 'week') => 2019-07-29
SELECT AVG(n) AS v FROM t WHERE id < 4 => 0.833333
SELECT COUNT_IF(flag) AS v FROM t WHERE id < 0 => 0
SELECT id FROM `t` ORDER BY i, id LIMIT 1 => 5
