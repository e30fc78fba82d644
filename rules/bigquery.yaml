engine: bigquery
nulls: low
max_scale: 9
null_type: bigint
numbers: [bigint, double, double]
strings: "[rR]'[^']*'|[rR]\"[^\"]*\"|'(?:[^\\\\']|\\\\[\\\\'\"nrt])*'|\"(?:[^\\\\\"]|\\\\[\\\\'\"nrt])*\""
habits: [groups_by_alias, reuses_aliases, shared_columns_first, types_outputs]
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
formats: {"%Y": "%Y", "%y": "%y", "%m": "%m", "%d": "%d", "%H": "%H", "%I": "%I", "%M": "%M", "%S": "%S",
  "%b": "%b", "%B": "%B", "%a": "%a", "%A": "%A", "%j": "%j"}
