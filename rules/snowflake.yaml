engine: snowflake
nulls: high
max_scale: 12
null_type: text
numbers: [integer, decimal, decimal]
strings: "\\$\\$.*|'(?:[^\\\\]|\\\\[\\\\'\"nrtbf])*'"
habits: [reuses_aliases, shared_columns_first, trims_zeros, types_outputs]
types:
  BOOLEAN: boolean
  # All of these are NUMBER(38, 0). A value past 64 bits stops the run.
  BIGINT: bigint
  INT: bigint
  INTEGER: bigint
  SMALLINT: bigint
  TINYINT: bigint
  NUMBER: decimal(38, 0)
  DECIMAL: decimal(38, 0)
  NUMERIC: decimal(38, 0)
  DOUBLE: double
  DOUBLE PRECISION: double
  FLOAT: double
  REAL: double
  VARCHAR: text
  STRING: text
  TEXT: text
  CHAR: text
  DATE: date
  TIME: time
  TIMESTAMP_NTZ: timestamp
  TIMESTAMPNTZ: timestamp
  TIMESTAMP: timestamp
  DATETIME: timestamp
  TIMESTAMP_LTZ: timestamptz
  TIMESTAMPLTZ: timestamptz
formats: {YYYY: "%Y", YY: "%y", MM: "%m", DD: "%d", HH24: "%H", HH12: "%I", MI: "%M", SS: "%S", MMMM: "%B",
  MON: "%b", Mon: "%b", DY: "%a", yyyy: "%Y", mm: "%m", dd: "%d"}
