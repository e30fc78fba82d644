//! Expressions and queries as people write them, one to a line under `cases/`.

use vulcanc::dialect::Engine;

use super::compare::{Pair, Verdict, assert_none_differs, report};
use super::{BOTH_WAYS, as_query, translated};

pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with("--")).map(as_query)
}

/// Those of the file that `VULCANC_TEST_QUERIES` names, where `%` stands for the source.
pub fn chosen(source: Engine) -> Option<Vec<String>> {
    let path = std::env::var("VULCANC_TEST_QUERIES").ok()?.replace('%', source.name());
    Some(lines(&std::fs::read_to_string(path).unwrap()).collect())
}

pub fn shared() -> impl Iterator<Item = String> {
    lines(include_str!("cases/shared.sql"))
}

pub fn queries(source: Engine) -> Vec<String> {
    let own = match source {
        Engine::Postgres => include_str!("cases/postgres.sql"),
        _ => include_str!("cases/duckdb.sql"),
    };
    shared().chain(lines(own)).collect()
}

/// What is translated only between PostgreSQL and DuckDB.
pub fn for_the_other(source: Engine) -> impl Iterator<Item = String> {
    lines(match source {
        Engine::Postgres => include_str!("cases/postgres-duckdb.sql"),
        _ => include_str!("cases/duckdb-postgres.sql"),
    })
}

fn check(source: Engine, target: Engine) {
    let all = || queries(source).into_iter().chain(for_the_other(source)).collect();
    let cases = translated(&chosen(source).unwrap_or_else(all), source, target);
    let verdicts = Pair::new(source, target).verdicts(&cases);
    let agreeing = report(&format!("{source} to {target}"), &cases, &verdicts);
    assert_none_differs(&cases, &verdicts);
    assert!(!verdicts.iter().any(|verdict| matches!(verdict, Verdict::Void(_))));
    assert!(agreeing * 10 >= cases.len() * 9);
}

#[test]
fn postgres_to_duckdb() {
    check(Engine::Postgres, Engine::DuckDb);
}

#[test]
fn duckdb_to_postgres() {
    check(Engine::DuckDb, Engine::Postgres);
}

/// Each would give other rows, or fail without a word of why.
#[test]
fn what_would_differ_is_refused_or_stops() {
    for (source, target) in BOTH_WAYS {
        let text = include_str!("cases/refused.sql");
        let own = text.lines().filter_map(|line| line.strip_prefix(&format!("{source}: ")));
        let (queries, reasons): (Vec<_>, Vec<_>) = own
            .map(|line| line.rsplit_once(" !! ").unwrap())
            .map(|(it, why)| (as_query(it), why))
            .unzip();
        let verdicts = Pair::new(source, target).verdicts(&translated(&queries, source, target));
        for ((query, reason), verdict) in queries.iter().zip(reasons).zip(verdicts) {
            let is_refused = matches!(&verdict, Verdict::Refused(why) if why.contains(reason));
            assert!(is_refused, "{query}: {verdict:?}");
        }
    }
}

#[test]
fn a_place_that_no_output_has_is_left_for_the_target_to_reject() {
    let query = "SELECT COUNT(*) AS c FROM (SELECT 1 AS a) AS q GROUP BY 0".to_owned();
    let case = translated(&[query], Engine::Postgres, Engine::MySql).remove(0);
    assert!(case.target.unwrap().ends_with("GROUP BY 0"));
}
