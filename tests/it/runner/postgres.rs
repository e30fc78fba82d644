//! Several connections at once.

use super::{finish, outcomes, spawn};
use crate::support::{Project, Route, Times, wait_for};

fn readers_of_the_source() -> Project {
    let project = Project::new().config("before_all: [\"SET work_mem = '7MB'\"]\n");
    for name in ["a", "b", "c", "d"] {
        let query =
            "SELECT current_setting('work_mem') AS memory, pg_backend_pid() AS pid FROM src";
        project.write_model(&format!("MODEL (name s.{name}, kind FULL); {query}"));
    }
    project
}

const ALL: &str =
    "(TABLE s.a UNION ALL TABLE s.b UNION ALL TABLE s.c UNION ALL TABLE s.d) AS models";

#[test]
fn models_run_at_once_each_with_the_settings_of_before_all() {
    readers_of_the_source().on_routes(&[Route::PostgresRunner], |w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS id");
        let mut holder = w.connect();
        holder.batch_execute("BEGIN; LOCK TABLE src").unwrap();
        let run = spawn(w.command(Times::default()).args(["--jobs", "3"]));
        let waiting = "SELECT pid FROM pg_locks WHERE relation = 'src'::regclass AND NOT granted";
        wait_for("three models at once", || (w.rows(waiting).len() == 3).then_some(()));
        holder.batch_execute("COMMIT").unwrap();
        finish(run).succeeds();
        w.expect(&format!("SELECT memory, count(DISTINCT pid) FROM {ALL} GROUP BY 1"), &["7MB|3"]);
    });
}

#[test]
fn a_limit_on_connections_only_slows_the_run() {
    readers_of_the_source().on_routes(&[Route::PostgresRunner], |w| {
        let name = w.rows("SELECT current_database()").remove(0);
        w.execute(&format!(
            "DROP ROLE IF EXISTS {name}; CREATE ROLE {name} LOGIN CONNECTION LIMIT 1; GRANT ALL ON DATABASE {name} TO {name};
             CREATE TABLE src AS SELECT 1 AS id; GRANT SELECT ON src TO {name}"
        ));
        let url = format!("{}?user={name}", w.url());
        w.project().vulcanc(&["run", "--gateway", "postgres", "--url", &url]).succeeds();
        w.expect(&format!("SELECT count(*), count(DISTINCT pid) FROM {ALL}"), &["4|1"]);
        w.execute(&format!("DROP OWNED BY {name} CASCADE; DROP ROLE {name}"));
    });
}

#[test]
fn the_longest_path_starts_first() {
    let project = Project::new();
    for (name, source) in [("a", "src"), ("b", "src"), ("x", "src"), ("y", "s.x"), ("z", "s.y")] {
        project.write_model(&format!("MODEL (name s.{name}, kind FULL); SELECT id FROM {source}"));
    }
    project.on_routes(&[Route::PostgresRunner], |w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS id");
        let mut holder = w.connect();
        holder.batch_execute("BEGIN; LOCK TABLE src").unwrap();
        let run = spawn(w.command(Times::default()).args(["--jobs", "2"]));
        let waiting = "SELECT query LIKE '%s.x%' FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event = 'relation'";
        let started =
            wait_for("two models", || Some(w.rows(waiting)).filter(|rows| rows.len() == 2));
        holder.batch_execute("COMMIT").unwrap();
        finish(run).succeeds();
        assert_eq!(started, ["false", "true"]);
    });
}

#[test]
fn a_lost_connection_fails_one_model_and_is_opened_again() {
    let project = Project::new()
        .model("MODEL (name s.a, kind FULL); SELECT pg_terminate_backend(pg_backend_pid()) AS gone")
        .model("MODEL (name s.b, kind FULL); SELECT 1 AS id");
    project.on_routes(&[Route::PostgresRunner], |w| {
        assert_eq!(outcomes(w, &["--jobs", "1"]), ["s.a failed", "s.b published"]);
        w.expect("SELECT model FROM _vulcan.runs WHERE outcome = 'failed'", &["s.a"]);
    });
}

#[test]
fn a_connection_that_the_server_ended_while_idle_fails_nothing() {
    let project = Project::new()
        .config("before_all: [\"SET idle_session_timeout = '500ms'\"]\n")
        .model("MODEL (name s.slow, kind FULL); SELECT 1 AS id FROM pg_sleep(1.5)")
        .model("MODEL (name s.quick, kind FULL); SELECT 1 AS id")
        .model("MODEL (name s.x, kind FULL); SELECT id FROM s.slow")
        .model("MODEL (name s.y, kind FULL); SELECT id FROM s.slow");
    project.on_routes(&[Route::PostgresRunner], |w| {
        w.vulcanc(&["run", "--jobs", "2"]).succeeds_with(&["4 published"]);
    });
}
