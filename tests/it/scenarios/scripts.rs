//! The bundle under stock clients.

use std::process::Command;

use crate::support::{Outcome, Project, Route, Times};

fn failing_first() -> Project {
    Project::new()
        .model("MODEL (name s.a, kind FULL); SELECT CAST(v AS INT) AS n FROM src")
        .model("MODEL (name s.b, kind FULL, depends_on s.a); SELECT 1 AS n")
}

#[test]
fn an_error_stops_the_run_with_a_failing_status() {
    failing_first().on_every_client(|w| {
        w.execute("CREATE TABLE src AS SELECT 'oops' AS v");
        w.try_run(Times::default()).fails_with(&["oops"]);
        w.expect_nothing_in("s.b");
    });
}

#[test]
fn a_client_that_goes_on_after_an_error_runs_no_children() {
    failing_first().play(&[Route::PlainSql], super::POSTGRES_ONLY, |w| {
        w.execute("CREATE TABLE src AS SELECT 'oops' AS v");
        let script = w.project().root().to_owned().join(w.bundle()).join("run.sql");
        let careless =
            Outcome::of(Command::new("psql").args(["-X", &w.url(), "-f", script.as_str()]));
        assert!(careless.stderr.contains("oops"), "{careless:?}");
        w.expect_nothing_in("s.b");
    });
}

#[test]
fn a_failure_is_logged_by_every_route_that_can() {
    let routes = [&Route::POSTGRES[..], &Route::MYSQL, &[Route::DuckDbRunner, Route::TrinoRunner]];
    failing_first().play(&routes.concat(), "a script ends at its first error", |w| {
        w.execute("CREATE TABLE src AS SELECT 'oops' AS v");
        w.try_run(Times::default()).fails_with(&[]);
        w.execute("UPDATE src SET v = '1'");
        w.run();
        w.expect(
            "SELECT model, outcome, row_count, error LIKE '%oops%' FROM _vulcan.runs",
            &["s.a|failed|NULL|true", "s.a|published|1|NULL", "s.b|published|1|NULL"],
        );
    });
}

#[test]
fn psql_leaves_colons_in_a_query_alone() {
    let model = r#"MODEL (name s.m, kind FULL); SELECT xs[1:PORT] AS xs, ':USER' AS who FROM src"#;
    Project::new().model(model).play(&Route::SIX, super::POSTGRES_ONLY, |w| {
        w.execute("CREATE TABLE src AS SELECT ARRAY[7, 8, 9] AS xs, 2 AS port");
        w.run();
        w.expect("SELECT array_to_string(xs, ','), who FROM s.m", &["7,8|:USER"]);
    });
}

#[test]
fn no_parameter_or_variable_captures_a_column() {
    let names = [
        "start_ts",
        "execution_time",
        "window_start",
        "window_end",
        "model",
        "run",
        "batch",
        "result",
        "found",
        "t",
    ];
    let columns = names.join(", ");
    let model = format!(
        "MODEL (name s.m, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key (model, run)), assertions (not_null(columns := ({columns}))));
         SELECT {columns} FROM src"
    );
    Project::new().model(&model).on_every_route(|w| {
        w.execute(&format!(
            "CREATE TABLE src AS SELECT {}",
            names.map(|name| format!("1 AS {name}")).join(", ")
        ));
        w.run_at("2030-03-02");
        w.execute("UPDATE src SET start_ts = 2");
        w.run_at("2030-03-03");
        w.expect("SELECT * FROM s.m", &["2|1|1|1|1|1|1|1|1|1"]);
    });
}

#[test]
fn procedures_and_plain_sql_run_inside_the_callers_transaction() {
    Project::new().model("MODEL (name s.m, kind FULL); SELECT id FROM src").play(
        &[Route::Procedure],
        super::POSTGRES_ONLY,
        |w| {
            w.execute("CREATE TABLE src AS SELECT 1 AS id");
            w.run();
            w.execute("UPDATE src SET id = 2");
            for statement in ["CALL _vulcan.run_all()", &w.project().read("build/postgres/run.sql")]
            {
                w.execute("BEGIN; SET LOCAL TIME ZONE 'Asia/Tokyo'");
                w.execute(statement);
                w.expect("SELECT id, current_setting('TimeZone') FROM s.m", &["2|Asia/Tokyo"]);
                w.execute("ROLLBACK");
                w.expect("SELECT id FROM s.m", &["1"]);
            }
        },
    );
}

#[test]
fn redeploying_leaves_one_procedure_with_the_new_logic() {
    Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id").play(
        &[Route::Procedure],
        super::POSTGRES_ONLY,
        |w| {
            w.run();
            w.edit()
                .write_model("MODEL (name s.m, kind FULL); SELECT 2 AS id, @execution_ds AS day");
            w.run();
            w.execute(r#"CALL _vulcan."s.m"(execution_time => '2030-03-02')"#);
            w.expect("SELECT id, day FROM s.m", &["2|2030-03-02"]);
            w.expect("SELECT COUNT(*) FROM pg_proc WHERE proname = 's.m'", &["1"]);
        },
    );
}

#[test]
fn one_script_runs_alone_after_setup() {
    Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id").on_each_engine(|w| {
        let bundle = w.bundle();
        let files = ["setup.sql", "models/s/m.sql"];
        let scripts = files.map(|file| w.project().read(&format!("{bundle}/{file}")));
        // What scripts share on Spark lasts as long as a session.
        for session in scripts.chunks(if w.route == Route::SparkScript { 2 } else { 1 }) {
            w.send(&session.concat(), Times::default()).succeeds();
        }
        w.expect("SELECT id FROM s.m", &["1"]);
    });
}
