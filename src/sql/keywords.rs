//! Words that cannot stand unquoted as the name of a table or column.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::dialect::Engine;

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

const FREE_ON_POSTGRES: &str = "\
    anti asof at by columns describe generated glob lambda map pivot pivot_longer pivot_wider \
    positional qualify semi show struct summarize try_cast tuple unpack unpivot";

const FREE_ON_DUCKDB: &str = "\
    columns current_catalog current_date current_role current_schema current_time \
    current_timestamp current_user generated grant localtime localtimestamp map session_user \
    struct system_user try_cast tuple user";

/// Whether this engine is known to refuse `word` as a name.
pub fn is_reserved_on(engine: Engine, word: &str) -> bool {
    let free = match engine {
        Engine::Postgres => FREE_ON_POSTGRES,
        Engine::DuckDb => FREE_ON_DUCKDB,
        _ => return false,
    };
    is_reserved(word) && !free.split(' ').any(|free| free.eq_ignore_ascii_case(word))
}

pub fn is_reserved(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| RESERVED.split(' ').collect());
    if word.bytes().any(|c| c.is_ascii_uppercase()) {
        WORDS.contains(word.to_ascii_lowercase().as_str())
    } else {
        WORDS.contains(word)
    }
}
