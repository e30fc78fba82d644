//! Comparing two versions of a project, and taking a warehouse from one to the other.

mod adoption;
mod commands;
mod environments;
mod failures;
mod migrations;
mod random;
mod releases;
mod reports;
mod schema;

use std::process::Command;

use serde_json::Value;
use vulcanc::dialect::Engine;

use crate::support::Route::{self, *};
use crate::support::{Outcome, Project, Times, Warehouse, vulcanc};

/// With the reason why other engines are left out.
type Routes<'a> = (&'a [Route], &'a str);

/// A migration by each engine's stock client, and by the runner.
const ROUTES: Routes = (
    &[
        Psql,
        PostgresRunner,
        DuckDbScript,
        DuckDbRunner,
        MySqlScript,
        MySqlRunner,
        TrinoRunner,
        SparkScript,
    ],
    "",
);
const RUNNERS: Routes =
    (&[PostgresRunner, DuckDbRunner, MySqlRunner, TrinoRunner], "vulcanc has no driver for it");
const POSTGRES_ONLY: &str = "it is about PostgreSQL's own locks, objects or client";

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
fn once_deployed(project: &Project, (routes, reason): Routes, scenario: impl Fn(&mut Warehouse)) {
    project.play(routes, reason, |w| {
        w.execute(SOURCE);
        w.run_at(NOW);
        keep_manifest(w);
        scenario(w);
    });
}

/// vulcanc cannot read Spark's ledger, so its users keep the manifest that they deployed.
fn keep_manifest(w: &Warehouse) {
    if w.route == SparkScript {
        w.project().build(w.engine()).succeeds();
        w.project().write("deployed.json", w.project().read("build/spark/manifest.json"));
    }
}

/// Compares the warehouse with the project.
fn diff(w: &Warehouse, flags: &[&str]) -> Outcome {
    let deployed = if w.route == SparkScript { "deployed.json".into() } else { w.url() };
    let arguments = ["diff", &deployed, ".", "--gateway", w.route.engine().name()];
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
    w.project().write("script", script);
    w.client("script", Times::at(at))
}

/// The process that deploys the project by the warehouse's route.
fn migration(w: &Warehouse, at: &str, flags: &[&str]) -> Command {
    if w.route.is_runner() {
        let mut command = vulcanc();
        command.args(["run", "--migrate", "--execution-time", at, "--url", &w.url()]).args(flags);
        command.args(["--gateway", w.route.engine().name()]).current_dir(w.project().root());
        return command;
    }
    client(w, &stdout(diff(w, &[&["--sql"], flags].concat())), at)
}

fn migrate(w: &Warehouse, at: &str, flags: &[&str]) -> Outcome {
    if w.route.is_runner() {
        return Outcome::of(&mut migration(w, at, flags));
    }
    let written = diff(w, &[&["--sql"], flags].concat());
    if written.code != Some(0) {
        return written;
    }
    let outcome = w.send(&written.stdout, Times::at(at));
    if outcome.code == Some(0) {
        keep_manifest(w);
    }
    outcome
}

/// The name of the only retired table.
#[track_caller]
fn retired_table(w: &mut Warehouse) -> String {
    let [name] = w.rows("SELECT DISTINCT target FROM _vulcan.retired").try_into().unwrap();
    name
}

/// Each table and view of the schema `s`, as `name|VIEW` or `name|BASE TABLE`, sorted.
fn objects(w: &mut Warehouse) -> Vec<String> {
    if w.route != SparkScript {
        return w.rows(
            "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 's'",
        );
    }
    let mut names = |query| {
        let rows = w.rows(query).into_iter();
        Vec::from_iter(rows.map(|row| row.split('|').nth(1).unwrap().to_owned()))
    };
    let (all, views) = (names("SHOW TABLES IN s"), names("SHOW VIEWS IN s"));
    let kind = |name| if views.contains(name) { "VIEW" } else { "BASE TABLE" };
    all.iter().map(|name| format!("{name}|{}", kind(name))).collect()
}
