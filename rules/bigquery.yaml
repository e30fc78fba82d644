engine: bigquery
nulls: low
max_scale: 9
max_whole: 29
null_type: bigint
numbers: [bigint, double, double]
strings: "[rR]'[^']*'|[rR]\"[^\"]*\"|'(?:[^\\\\']|\\\\[\\\\'\"nrt])*'|\"(?:[^\\\\\"]|\\\\[\\\\'\"nrt])*\""
habits: [groups_by_alias, prefers_aliases, reuses_aliases, shared_columns_first, skips_empty_totals, types_outputs]
# Over no rows, its grouping sets give no total.
lacks: [qualify, rollup, cube, grouping sets,
  mixed moments, inner nulls order, groups, unordered windows, lateral, values, column lists,
  inner recursion, outer joins after commas, idle frames, idle orders, constant partitions,
  bare set operators, mixed set operators, intersect all, except all, comment on, changes without where]
types:
  BOOL: boolean
  BOOLEAN: boolean
  INT64: bigint
  INT: bigint
  INTEGER: bigint
  BIGINT: bigint
  SMALLINT: bigint
  NUMERIC: decimal(38, 9)
  DECIMAL: decimal(38, 9)
  FLOAT64: double
  FLOAT: double
  DOUBLE: double
  STRING: text
  TEXT: text
  DATE: date
  TIME: time
  DATETIME: timestamp
  TIMESTAMP: timestamptz
in_casts: {hugeint: INT64, decimal: NUMERIC, fine: BIGNUMERIC, uuid: STRING}
# %Y has no leading zeros.
formats: {"%E4Y": "%Y", "%Y": "%Y", "%y": "%y", "%m": "%m", "%d": "%d", "%H": "%H", "%I": "%I", "%M": "%M", "%S": "%S",
  "%b": "%b", "%B": "%B", "%a": "%a", "%A": "%A", "%j": "%j", "%p": "%p", "%V": "%V", "%G": "%G", "%u": "%u"}
spelling:
  stored_digits: IF(ABS($1) >= $2, ERROR('cannot reproduce so many digits of a quotient'), CAST(CAST($1 AS STRING) AS BIGNUMERIC))
  float_partition: FORMAT('%.17g', $1 + 0)
  no_table: FROM (SELECT 1)
  aggregated: ANY_VALUE($1)
  named_rows: UNNEST(ARRAY(SELECT AS STRUCT _value AS $2 FROM $1 AS _value))
  offset: LIMIT 9223372036854775807 OFFSET $1
