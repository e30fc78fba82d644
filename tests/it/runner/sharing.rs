//! DuckDB models that share a transaction end as they would each in its own.

use std::fs::File;
use std::process::Command;

use crate::support::{Outcome, Project, Route, Warehouse};

const LOG: &str = "SELECT model, outcome, row_count FROM _vulcan.runs";

/// Four models that wait for nothing, of which the third fails on a negative number.
fn siblings() -> Project {
    Project::new()
        .model("MODEL (name s.a, kind INCREMENTAL_UNMANAGED); SELECT n FROM src")
        .model("MODEL (name s.b, kind FULL, assertions (forall_non_blocking(criteria := n > 5))); SELECT n FROM src")
        .model("MODEL (name s.c, kind FULL, assertions (forall(criteria := n > 0))); SELECT n FROM src")
        .model("MODEL (name s.d, kind FULL); SELECT n FROM src")
}

fn with_source(project: Project, n: i32, scenario: impl Fn(&mut Warehouse)) {
    project.large().on_routes(&[Route::DuckDbRunner], |w| {
        w.execute(&format!("CREATE TABLE src AS SELECT {n} AS n"));
        scenario(w);
    });
}

#[test]
fn siblings_commit_together_and_are_recorded_apart() {
    let model = |name| format!("MODEL (name s.{name}, kind FULL); SELECT txid_current() AS id");
    let project = ('a'..='h').fold(Project::new(), |project, name| project.model(&model(name)));
    with_source(project, 1, |w| {
        w.vulcanc(&["run"]).succeeds_with(&["8 published"]);
        let ids = Vec::from_iter(('a'..='h').map(|name| format!("FROM s.{name}"))).join(" UNION ");
        w.expect(&format!("SELECT count(*) < 8 FROM ({ids})"), &["true"]);
        w.expect("SELECT count(DISTINCT model), count(*) FROM _vulcan.runs", &["8|8"]);
        w.expect("SELECT count(*) FROM _vulcan.models WHERE published_at IS NOT NULL", &["8"]);
        let overlapping = "SELECT count(*) FROM _vulcan.runs AS run, _vulcan.models AS other
            WHERE other.finished_at > run.started_at AND other.finished_at < run.started_at + to_milliseconds(run.duration_ms)";
        w.expect(overlapping, &["0"]);
    });
}

#[test]
fn a_failure_costs_the_others_nothing() {
    with_source(siblings(), -1, |w| {
        w.vulcanc(&["run"]).fails_with(&["3 published, 1 failed, 1 warning"]);
        w.expect("SELECT * FROM s.a, s.b, s.d", &["-1|-1|-1"]);
        w.expect_nothing_in("s.c");
        w.expect(
            LOG,
            &["s.a|published|1", "s.b|published|1", "s.c|failed|NULL", "s.d|published|1"],
        );
    });
}

#[test]
fn failing_fast_keeps_what_came_before() {
    with_source(siblings(), -1, |w| {
        w.vulcanc(&["run", "--fail-fast"]).fails_with(&["2 published, 1 failed, 1 skipped"]);
        w.expect(LOG, &["s.a|published|1", "s.b|published|1", "s.c|failed|NULL"]);
    });
}

#[test]
fn a_model_that_cannot_be_recorded_fails_alone() {
    let outdate = "UPDATE _vulcan.declarations SET definition = 'v1:0' WHERE name = 's.c'";
    with_source(siblings().config(&format!("before_all: [\"{outdate}\"]\n")), 1, |w| {
        w.vulcanc(&["run"]).fails_with(&["s.c: this script is not the version", "3 published"]);
        w.expect_nothing_in("s.c");
        w.expect("SELECT * FROM s.a, s.b, s.d", &["1|1|1"]);
    });
}

#[test]
fn the_children_of_a_model_that_cannot_be_recorded_are_undone_with_it() {
    let outdate = "UPDATE _vulcan.declarations SET definition = 'v1:0' WHERE name = 's.b'";
    let chain = Project::new()
        .config(&format!("before_all: [\"{outdate}\"]\n"))
        .model("MODEL (name s.a, kind FULL); SELECT n FROM src")
        .model("MODEL (name s.b, kind FULL); SELECT n FROM s.a")
        .model("MODEL (name s.c, kind EMBEDDED, depends_on s.b); SELECT 1 AS n")
        .model("MODEL (name s.d, kind FULL); SELECT n FROM s.c")
        .model("MODEL (name s.e, kind FULL, depends_on s.d); SELECT 1 AS n; DELETE FROM src");
    with_source(chain, 1, |w| {
        w.vulcanc(&["run"]).fails_with(&["1 published, 1 failed, 2 skipped", "waits for s.b"]);
        w.expect(LOG, &["s.a|published|1", "s.b|failed|NULL"]);
        ["s.b", "s.d", "s.e"].into_iter().for_each(|table| w.expect_nothing_in(table));
    });
}

#[test]
fn a_failure_takes_no_session_from_the_models_around_it() {
    let reader =
        |name| format!("MODEL (name s.{name}, kind FULL); SELECT count(*) AS n FROM listed");
    let filled = "before_all: ['CREATE TEMP TABLE listed (n INT)', 'INSERT INTO temp.listed VALUES (1)', 'INSERT INTO src FROM listed']\n";
    with_source(siblings().config(filled).model(&reader("a0")).model(&reader("z")), -1, |w| {
        w.vulcanc(&["run"]).fails_with(&["5 published"]);
        w.expect("SELECT *, (SELECT count(*) FROM src) FROM s.a0, s.z", &["1|1|2"]);
    });
    let project = siblings()
        .model("MODEL (name s.a0, kind FULL); SET VARIABLE rate = 2; SELECT 1 AS n")
        .model("MODEL (name s.a1, kind FULL); SELECT getvariable('rate') AS rate FROM s.a0");
    with_source(project, -1, |w| {
        w.vulcanc(&["run"]).fails_with(&["5 published"]);
        w.expect("FROM s.a1", &["2"]);
    });
}

#[test]
fn a_child_runs_later_than_its_parent_by_the_clock() {
    let project = Project::new()
        .model("MODEL (name s.a, kind FULL); SELECT now() AS loaded_at")
        .model("MODEL (name s.b, kind FULL); SELECT loaded_at < now() AS is_later FROM s.a");
    with_source(project, 1, |w| {
        w.run();
        w.expect("FROM s.b", &["true"]);
    });
}

#[test]
fn statements_around_a_query_are_never_repeated() {
    let counted = "MODEL (name s.a0, kind FULL); SELECT 1 AS n; CREATE OR REPLACE TABLE last_call AS SELECT nextval('calls')";
    with_source(siblings().model(counted), -1, |w| {
        w.execute("CREATE SEQUENCE calls");
        w.vulcanc(&["run"]).fails_with(&["4 published"]);
        w.expect("SELECT nextval('calls')", &["2"]);
    });
}

#[test]
fn the_runners_landmarks_in_a_model_stay_text() {
    let text = "\nBEGIN; -- The runner may let other models share this transaction and its opening.\nSET VARIABLE vulcan_began = _vulcan.now();\n\n-- Record the batch, and commit.\nSET VARIABLE vulcan_results = _vulcan.own_result();\n/* vulcanc: if batch.doubt */";
    let model =
        |name, after| format!("MODEL (name s.{name}, kind FULL); SELECT '{text}' AS t{after}");
    let project = Project::new().model(&model("a", "")).model(&model("b", "; DELETE FROM src"));
    with_source(project.model(&model("c", "")), 1, |w| {
        w.run();
        w.expect("FROM s.a UNION ALL FROM s.b UNION ALL FROM s.c", &[text; 3]);
    });
}

#[test]
fn a_client_that_goes_on_runs_no_child_of_a_model_that_was_not_recorded() {
    let project = Project::new()
        .config("before_all: [\"DELETE FROM _vulcan.declarations WHERE name = 's.a'\"]\n")
        .model("MODEL (name s.a, kind FULL); SELECT 1 AS n")
        .model("MODEL (name s.b, kind FULL, depends_on s.a); SELECT 1 AS n");
    project.on_routes(&[Route::DuckDbScript], |w| {
        let script = w.bundle() + "/run.sql";
        let script = File::open(w.project().root().join(script)).unwrap();
        let file = w.url().replace("duckdb:", "");
        let careless = Outcome::of(Command::new("duckdb").args(["-no-init", &file]).stdin(script));
        assert!(careless.stderr.contains("s.b: not run, because s.a did not"), "{careless:?}");
        w.expect_nothing_in("s.a");
        w.expect_nothing_in("s.b");
    });
}
