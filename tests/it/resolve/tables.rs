//! Which tables a query reads, and the order that follows.

use vulcanc::dialect::Engine;

use super::{BOTH, check, project, with_query};
use crate::support::Project;

/// The tables of `query`, as written there.
fn tables(engine: Engine, query: &str) -> Vec<String> {
    let checked = check(&with_query(query), engine);
    let query = checked.model("s.m").query.as_ref().unwrap();
    let mut ranges: Vec<_> = query.tables.iter().map(|table| table.range.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.into_iter().map(|range| query.sql.as_str()[range].to_owned()).collect()
}

const CASES: &[(&str, &[&str])] = &[
    ("WITH pay AS (SELECT 1 AS n) SELECT n FROM pay, x.pay", &["x.pay"]),
    ("WITH pay AS (SELECT * FROM pay) SELECT * FROM pay", &["pay"]),
    ("WITH RECURSIVE pay AS (SELECT 1 AS n UNION SELECT n FROM pay) SELECT * FROM pay", &[]),
    ("WITH a AS (SELECT * FROM b), b (n) AS (SELECT * FROM a) SELECT * FROM b", &["b"]),
    ("SELECT 1 AS n FROM (WITH pay AS (SELECT 1) SELECT * FROM pay) AS t, pay", &["pay"]),
    (
        "SELECT (SELECT 1 FROM s.x) AS n FROM s.y WHERE EXISTS (SELECT 1 FROM s.z)",
        &["s.x", "s.y", "s.z"],
    ),
    ("SELECT extract(day FROM d) AS n, a IS DISTINCT FROM b AS m FROM s.y -- FROM s.no", &["s.y"]),
    ("SELECT 1 AS n FROM s.y, unnest(xs), generate_series(1, 3), read_csv('s.x')", &["s.y"]),
    (
        "SELECT 1 AS n FROM (s.x JOIN s.y ON TRUE), LATERAL (SELECT 1 FROM S . \"w\") AS l",
        &["s.x", "s.y", "S . \"w\""],
    ),
    (
        "SELECT 1 AS n FROM s.x ORDER BY (SELECT 1 FROM s.y) LIMIT (SELECT 1 FROM s.z)",
        &["s.x", "s.y", "s.z"],
    ),
];

#[test]
fn ctes_hide_tables_only_where_they_are_in_sight() {
    for engine in BOTH {
        for (query, expected) in CASES {
            assert_eq!(tables(engine, query), *expected, "{engine}: {query}");
        }
    }
}

#[test]
fn a_query_beyond_the_parser_has_the_same_tables() {
    for (query, expected) in CASES {
        let query = format!("SELECT [n FOR n IN [1]] AS ns FROM ({query}\n)");
        assert_eq!(tables(Engine::DuckDb, &query), *expected, "{query}");
    }
    let pivot = "PIVOT raw.orders ON note USING sum(amount)";
    let checked = check(&with_query(&format!("SELECT * FROM ({pivot})")), Engine::DuckDb);
    assert_eq!(checked.parents("s.m"), ["raw.orders"]);
    assert!(checked.model("s.m").columns.is_none() && checked.model("s.m").reads.is_empty());
    assert!(checked.text().contains("cannot parse this query"), "{}", checked.text());
}

#[test]
fn sql_that_stops_short_is_an_error() {
    let endings =
        ["WHERE", "WHERE id +", "WHERE id = 1 AND", "JOIN", ",", "GROUP", "ORDER BY", "WHERE raw."];
    for engine in BOTH {
        let queries = endings.map(|ending| format!("SELECT id FROM raw.orders {ending}"));
        for query in
            queries.iter().map(String::as_str).chain(["SELECT id,", "SELECT CASE WHEN a THEN 1"])
        {
            let text = check(&with_query(query), engine).text();
            assert!(text.contains("error: the SQL stops before it is complete"), "{query}: {text}");
        }
    }
}

#[test]
fn names_match_by_the_dialects_case_rules_and_without_the_catalog() {
    let project = Project::new()
        .file("external_models.yaml", "- name: lake.crm.accounts\n")
        .model("MODEL (name s.item); SELECT 1 AS n")
        .model("MODEL (name s.m); SELECT 1 AS n FROM warehouse.S.ITEM, crm.accounts, \"s.item\"");
    assert_eq!(check(&project, Engine::Postgres).parents("s.m"), ["crm.accounts", "s.item"]);
    assert_eq!(check(&project, Engine::DuckDb).parents("s.m"), ["s.item", "lake.crm.accounts"]);
}

#[test]
fn a_cycle_is_an_error_with_its_path() {
    let project = project()
        .model("MODEL (name s.a); SELECT n FROM s.b")
        .model("MODEL (name s.b, depends_on (s.c)); SELECT 1 AS n")
        .model("MODEL (name s.c); SELECT n FROM s.a")
        .model("MODEL (name s.below); SELECT n FROM s.c");
    let expected = "models read each other in a cycle: s.a -> s.b -> s.c -> s.a <s.b>";
    assert_eq!(check(&project, Engine::DuckDb).findings(), [expected]);
}

#[test]
fn what_an_assertion_reads_is_no_parent() {
    let project = project()
        .file(
            "audits/a.sql",
            "AUDIT (name known); SELECT * FROM @this_model WHERE n NOT IN (SELECT n FROM s.child)",
        )
        .model("MODEL (name s.m, assertions (known)); SELECT 1 AS n")
        .model("MODEL (name s.child); SELECT n FROM s.m");
    let checked = check(&project, Engine::Postgres);
    assert_eq!(checked.parents("s.m"), [""; 0]);
    let tables = &checked.model("s.m").assertions[0].1;
    assert_eq!(tables.iter().map(|it| it.name.to_string()).collect::<Vec<_>>(), ["s.child"]);
}

#[test]
fn leapsql_queries_call_models_by_bare_names() {
    let project = Project::empty()
        .file("leapsql.yaml", "target: {type: duckdb}\n")
        .file("seeds/orders.csv", "id\n1\n")
        .file("models/staging/orders.sql", "SELECT id FROM orders")
        .file("models/staging/paid.sql", "SELECT id FROM staging.orders")
        .file("models/marts/top.sql", "SELECT id FROM paid");
    let checked = check(&project, Engine::DuckDb);
    assert_eq!(checked.parents("staging.orders"), ["main.orders"]);
    assert_eq!(checked.parents("marts.top"), ["staging.paid"]);

    let text = check(&project.file("models/old/paid.sql", "SELECT 1 AS id"), Engine::DuckDb).text();
    assert!(text.contains("write `old.paid` or `staging.paid`"), "{text}");
}
