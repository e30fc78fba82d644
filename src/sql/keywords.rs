//! Words that cannot stand unquoted as the name of a table or column.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The reserved words of PostgreSQL (`pg_get_keywords()`) and of DuckDB (`duckdb_keywords()`).
const RESERVED: &str = "\
    all analyse analyze and anti any array as asc asof asymmetric at authorization binary \
    both by case cast check collate collation column columns concurrently constraint create \
    cross current_catalog current_date current_role current_schema current_time \
    current_timestamp current_user default deferrable desc describe distinct do else end \
    except false fetch for foreign freeze from full generated glob grant group having ilike \
    in initially inner intersect into is isnull join lambda lateral leading left like limit \
    localtime localtimestamp map natural not notnull null offset on only or order outer \
    overlaps pivot pivot_longer pivot_wider placing positional primary qualify references \
    returning right select semi session_user show similar some struct summarize symmetric \
    system_user table tablesample then to trailing true try_cast tuple union unique unpack \
    unpivot user using variadic verbose when where window with";

pub fn is_reserved(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| RESERVED.split(' ').collect());
    if word.bytes().any(|c| c.is_ascii_uppercase()) {
        WORDS.contains(word.to_ascii_lowercase().as_str())
    } else {
        WORDS.contains(word)
    }
}
