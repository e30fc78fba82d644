//! Comparing two versions of a project, and taking a warehouse from one to the other.

mod adoption;
mod commands;
mod environments;
mod failures;
mod migrations;
mod random;
mod reports;
mod schema;

use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Project, Route, Warehouse, vulcanc};

/// A migration by each engine's stock client, and by the runner.
const ROUTES: [Route; 4] =
    [Route::Psql, Route::PostgresRunner, Route::DuckDbScript, Route::DuckDbRunner];

/// When two days of `SOURCE` are complete, and when three are.
const NOW: &str = "2030-03-03";
const LATER: &str = "2030-03-04";

const SOURCE: &str = "CREATE TABLE src (id INT, day DATE, a BIGINT, b TEXT);
    INSERT INTO src VALUES (1, '2030-03-01', 10, 'x'), (2, '2030-03-02', 20, 'y'), (3, '2030-03-03', 30, 'z')";

/// The model `s.daily`, with further settings of its kind and columns after `id` and `day`.
fn daily(settings: &str, columns: &str) -> String {
    format!(
        "MODEL (name s.daily, kind INCREMENTAL_BY_TIME_RANGE (time_column day{settings}), start '2030-03-01');
SELECT id::INT AS id, day::DATE AS day, {columns}
FROM src WHERE day BETWEEN @start_date AND @end_date"
    )
}

/// Runs a scenario on a warehouse that has loaded two days of the project.
fn once_deployed(project: &Project, routes: &[Route], scenario: impl Fn(&mut Warehouse)) {
    project.on_routes(routes, |w| {
        w.execute(SOURCE);
        w.run_at(NOW);
        scenario(w);
    });
}

/// Compares the warehouse with the project.
fn diff(w: &Warehouse, flags: &[&str]) -> Outcome {
    let arguments = ["diff", &w.url(), ".", "--gateway", w.route.engine().name()];
    w.project().vulcanc(&[&arguments, flags].concat())
}

#[track_caller]
fn stdout(outcome: Outcome) -> String {
    let text = outcome.stdout.clone();
    outcome.succeeds();
    text
}

#[track_caller]
fn json(outcome: Outcome) -> Value {
    serde_json::from_str(&stdout(outcome)).unwrap()
}

/// Each change of a JSON report as `model category`, sorted.
fn categories(report: &Value) -> Vec<String> {
    let word = |change: &Value, key: &str| change[key].as_str().unwrap().to_owned();
    let changes = report["changes"].as_array().unwrap().iter();
    let mut all: Vec<_> =
        changes.map(|change| word(change, "model") + " " + &word(change, "category")).collect();
    all.sort();
    all
}

/// The stock client, about to run a script.
fn client(w: &Warehouse, script: &str, at: &str) -> Command {
    w.project().write("script.sql", script);
    let mut command = Command::new(if w.is_postgres() { "psql" } else { "duckdb" });
    match w.url().strip_prefix("duckdb:") {
        Some(file) => command.args([
            file,
            "-no-init",
            "-cmd",
            &format!("SET VARIABLE vulcan_execution_time = '{at}'"),
        ]),
        None => command
            .args(["-X", "-q", "-v", "ON_ERROR_STOP=1", &w.url()])
            .env("PGOPTIONS", format!("-c vulcan.execution_time={at}")),
    };
    command.args(["-f", "script.sql"]).current_dir(w.project().root());
    command
}

/// The process that deploys the project by the warehouse's route, unless there is no migration to give it.
fn migration(w: &Warehouse, at: &str, flags: &[&str]) -> Result<Command, Outcome> {
    if Route::RUNNERS.contains(&w.route) {
        let mut command = vulcanc();
        command.args(["run", "--migrate", "--execution-time", at, "--url", &w.url()]).args(flags);
        command.args(["--gateway", w.route.engine().name()]).current_dir(w.project().root());
        return Ok(command);
    }
    let written = diff(w, &[&["--sql"], flags].concat());
    if written.code == Some(0) { Ok(client(w, &written.stdout, at)) } else { Err(written) }
}

fn migrate(w: &Warehouse, at: &str, flags: &[&str]) -> Outcome {
    migration(w, at, flags).map_or_else(|refusal| refusal, |mut command| Outcome::of(&mut command))
}

/// The name of the only retired table.
#[track_caller]
fn retired_table(w: &mut Warehouse) -> String {
    let [name] = w.rows("SELECT DISTINCT target FROM _vulcan.retired").try_into().unwrap();
    name
}
