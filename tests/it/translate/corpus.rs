//! Expressions and queries as people write them, one to a line under `cases/`.

use vulcanc::dialect::Engine;

use super::compare::{Verdict, assert_none_differs, verdicts};
use super::{as_query, engines, translated};

pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with("--")).map(as_query)
}

fn check(text: &str, source: Engine, target: Engine) {
    let cases = translated(&lines(text).collect::<Vec<_>>(), source, target);
    let verdicts = verdicts(&cases, source, target);
    for (case, verdict) in cases.iter().zip(&verdicts) {
        if let Verdict::Refused(why) | Verdict::Void(why) = verdict {
            eprintln!("{}\n  {why:.200}", case.written);
        }
    }
    let agreeing = verdicts.iter().filter(|verdict| **verdict == Verdict::Agrees).count();
    eprintln!("{source}: {agreeing} of {} are translated and agree", cases.len());
    assert_none_differs(&cases, &verdicts);
    assert!(!verdicts.iter().any(|verdict| matches!(verdict, Verdict::Void(_))));
    assert!(agreeing * 10 >= cases.len() * 9);
}

#[test]
fn postgres_to_duckdb() {
    let text = [include_str!("cases/shared.sql"), include_str!("cases/postgres.sql")].concat();
    check(&text, Engine::Postgres, Engine::DuckDb);
}

#[test]
fn duckdb_to_postgres() {
    let text = [include_str!("cases/shared.sql"), include_str!("cases/duckdb.sql")].concat();
    check(&text, Engine::DuckDb, Engine::Postgres);
}

/// No source engine runs these. Each line has an expression and the value that is expected of it.
#[test]
fn other_dialects_give_the_expected_values() {
    let mut wrong = vec![];
    for (source, text) in [
        (Engine::Snowflake, include_str!("cases/snowflake.sql")),
        (Engine::Spark, include_str!("cases/spark.sql")),
        (Engine::BigQuery, include_str!("cases/bigquery.sql")),
    ] {
        let (queries, expected): (Vec<_>, Vec<_>) = text
            .lines()
            .filter_map(|line| line.rsplit_once(" => "))
            .map(|(it, value)| {
                (
                    if it.starts_with("SELECT") {
                        it.to_owned()
                    } else {
                        format!("SELECT {it} AS v")
                    },
                    value,
                )
            })
            .unzip();
        let cases = translated(&queries, source, Engine::DuckDb);
        let queries: Vec<_> =
            cases.iter().map(|it| it.target.clone().unwrap_or("SELECT 'refused'".into())).collect();
        for ((case, answer), expected) in
            cases.iter().zip(engines::run(Engine::DuckDb, &queries)).zip(expected)
        {
            let cells = answer
                .map(|it| it.rows.concat().into_iter().map(|cell| cell.unwrap_or("NULL".into())));
            let given =
                cells.map_or_else(|error| error, |cells| cells.collect::<Vec<_>>().join("|"));
            if given != expected {
                wrong.push(format!(
                    "{source}: {} gave {given}, not {expected}: {:?}",
                    case.written, case.target
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
