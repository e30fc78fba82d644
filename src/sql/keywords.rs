//! Words that shape a query, and those that cannot stand unquoted as a name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::dialect::{Engine, PerEngine};

/// The words that each start a clause after `FROM`. `GROUP` and `ORDER` do so only before `BY`.
pub const CLAUSE_STARTS: &[&str] =
    &["where", "having", "qualify", "window", "limit", "offset", "union", "except", "intersect"];

/// The functions in which `FROM` only separates arguments.
pub const FROM_FUNCTIONS: &[&str] = &["extract", "substring", "substr", "trim", "overlay"];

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

/// From `information_schema.keywords`, with the words that only some releases reserve.
const MYSQL: &str = "\
    accessible add all alter analyze and as asc asensitive before between bigint binary blob \
    both by call cascade case change char character check collate column condition constraint \
    continue convert create cross cube cume_dist current_date current_time current_timestamp \
    current_user cursor database databases day_hour day_microsecond day_minute day_second dec \
    decimal declare default delayed delete dense_rank desc describe deterministic distinct \
    distinctrow div double drop dual each else elseif empty enclosed escaped except exists exit \
    explain external false fetch first_value float float4 float8 for force foreign from fulltext \
    function generated get grant group grouping groups having high_priority hour_microsecond \
    hour_minute hour_second if ignore in index infile inner inout insensitive insert int int1 \
    int2 int3 int4 int8 integer intersect interval into io_after_gtids io_before_gtids is \
    iterate join json_table key keys kill lag last_value lateral lead leading leave left library \
    like limit linear lines load localtime localtimestamp lock long longblob longtext loop \
    low_priority manual match maxvalue mediumblob mediumint mediumtext middleint \
    minute_microsecond minute_second mod modifies natural no_write_to_binlog not nth_value ntile \
    null numeric of on optimize optimizer_costs option optionally or order out outer outfile \
    over parallel partition percent_rank precision primary procedure purge qualify range rank \
    read read_write reads real recursive references regexp release rename repeat replace require \
    resignal restrict return revoke right rlike row row_number rows schema schemas \
    second_microsecond select sensitive separator set show signal smallint spatial specific sql \
    sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl \
    starting stored straight_join system table tablesample terminated then tinyblob tinyint \
    tinytext to trailing trigger true undo union unique unlock unsigned update usage use using \
    utc_date utc_time utc_timestamp values varbinary varchar varcharacter varying virtual when \
    where while window with write xor year_month zerofill";

const TRINO: &str = "\
    alter and as between by case cast constraint create cross cube current_catalog current_date \
    current_path current_role current_schema current_time current_timestamp current_user \
    deallocate delete describe distinct drop else end escape except execute exists extract false \
    for from full group grouping having in inner insert intersect into is join json_array \
    json_exists json_object json_query json_table json_value left like listagg localtime \
    localtimestamp natural normalize not null on or order outer prepare recursive right rollup \
    select skip table then trim true uescape union unnest using values when where with";

const SNOWFLAKE: &str = "\
    all alter and any as between by case cast check column connect constraint create cross \
    current current_date current_time current_timestamp current_user delete distinct drop else \
    exists false following for from full grant group having ilike in increment inner insert \
    intersect into is join lateral left like localtime localtimestamp minus natural not null of \
    on or order qualify regexp revoke right rlike row rows sample select set some start table \
    tablesample then to trigger true try_cast union unique update using values when whenever \
    where with";

const BIGQUERY: &str = "\
    all and any array as asc assert_rows_modified at between by case cast collate contains \
    create cross cube current default define desc distinct else end enum escape except exclude \
    exists extract false fetch following for from full graph_table group grouping groups hash \
    having if ignore in inner intersect interval into is join lateral left like limit lookup \
    merge natural new no not null nulls of on or order outer over partition preceding proto \
    qualify range recursive respect right rollup rows select set some struct tablesample then to \
    treat true unbounded union unnest using when where window with within";

/// Whether this engine is known to refuse `word` as a name. Spark reserves none by default.
pub fn is_reserved_on(engine: Engine, word: &str) -> bool {
    static WORDS: PerEngine<FxHashSet<&str>> = PerEngine::new(|engine| {
        let (reserved, free) = match engine {
            Engine::Postgres => (RESERVED, FREE_ON_POSTGRES),
            Engine::DuckDb => (RESERVED, FREE_ON_DUCKDB),
            Engine::MySql => (MYSQL, ""),
            Engine::Trino => (TRINO, ""),
            Engine::Snowflake => (SNOWFLAKE, ""),
            Engine::BigQuery => (BIGQUERY, ""),
            _ => ("", ""),
        };
        reserved.split_whitespace().filter(|&word| free.split(' ').all(|it| it != word)).collect()
    });
    is_among(WORDS.get(engine), word)
}

/// Whether PostgreSQL or DuckDB reserves `word`. Hashes depend on this, so it must not change.
pub fn is_reserved(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| RESERVED.split(' ').collect());
    is_among(&WORDS, word)
}

/// Whether a reserved word is a value or a table by itself, as `utc_date` is.
pub fn stands_alone(engine: Engine, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    !matches!(engine, Engine::Postgres | Engine::DuckDb)
        && (["current_", "utc_", "localtime"].iter().any(|start| word.starts_with(start))
            || matches!(word.as_str(), "dual" | "default"))
}

fn is_among(words: &FxHashSet<&str>, word: &str) -> bool {
    if word.bytes().any(|c| c.is_ascii_uppercase()) {
        words.contains(word.to_ascii_lowercase().as_str())
    } else {
        words.contains(word)
    }
}
