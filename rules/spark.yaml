engine: spark
nulls: low
# A result past 38 digits is cut to no fewer places than these.
max_scale: 6
null_type: text
numbers: [integer, decimal, double]
strings: "[rR]'[^']*'|'(?:[^\\\\']|\\\\[\\\\'\"nrt])*'|\"(?:[^\\\\\"]|\\\\[\\\\'\"nrt])*\""
habits: [drops_scale, prefers_aliases, reuses_aliases, shared_columns_first, skips_empty_totals,
  types_outputs, widens_reals]
# Over no rows, its grouping sets give no total.
lacks: [qualify, rollup, cube, grouping sets, groups, lateral values,
  window inheritance, unordered windows, comment on, not null, rounding stores]
types:
  BOOLEAN: boolean
  TINYINT: tinyint
  SMALLINT: smallint
  INT: integer
  INTEGER: integer
  BIGINT: bigint
  LONG: bigint
  DECIMAL: decimal(10, 0)
  NUMERIC: decimal(10, 0)
  FLOAT: real
  REAL: real
  DOUBLE: double
  STRING: text
  TEXT: text
  VARCHAR: text
  DATE: date
  TIMESTAMP: timestamptz
  TIMESTAMP_LTZ: timestamptz
  TIMESTAMP_NTZ: timestamp
in_casts: {uuid: STRING, texts: ARRAY<STRING>, ints: ARRAY<INT>}
formats: {yyyy: "%Y", yy: "%y", MM: "%m", dd: "%d", HH: "%H", hh: "%I", mm: "%M", ss: "%S", MMM: "%b",
  MMMM: "%B", EEE: "%a", EEEE: "%A", a: "%p", DDD: "%j"}
