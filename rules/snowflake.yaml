engine: snowflake
nulls: high
max_scale: 12
null_type: text
numbers: [integer, decimal, decimal]
strings: "\\$\\$.*|'(?:[^\\\\]|\\\\[\\\\'\"nrtbf])*'"
habits: [prefers_aliases, reuses_aliases, shared_columns_first, trims_zeros, types_outputs]
# Whether its grouping sets give a total over no rows is not known.
# Its manual says both that `_` in a format prints nothing and that it prints itself.
lacks: [rollup, cube, grouping sets, window, groups, unordered windows, intersect all, except all,
  idle frames, mixed moments, underscores in formats]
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
in_casts: {uuid: VARCHAR}
formats: {YYYY: "%Y", YY: "%y", MM: "%m", DD: "%d", HH24: "%H", HH12: "%I", MI: "%M", SS: "%S", MMMM: "%B",
  MON: "%b", Mon: "%b", DY: "%a", yyyy: "%Y", mm: "%m", dd: "%d"}
spelling:
  stored_digits: CAST(TRIM(TO_VARCHAR($1, '0.00000000000000EEEEE')) AS $type)
  offset: LIMIT NULL OFFSET $1
  # Its regular expressions are POSIX's, in which a class has no escapes.
  "$": $
  (?s:.): .
  '[^\n]': "[^\n]"
  '\t\n\f\r ': "\t\n\f\r "
  '\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000}':
    "\t-\r \u1680\u2000-\u2006\u2008-\u200A\u2028\u2029\u205F\u3000"
