//! Driving the `duckdb` program.

use std::process::Command;

use crate::support::{Outcome, Project, Route, vulcanc};

fn with_connection(connection: &str) -> Project {
    let config = format!(
        "model_defaults: {{dialect: duckdb}}\ngateways:\n  g:\n    connection: {connection}\n"
    );
    Project::empty().file("config.yaml", config)
}

#[track_caller]
fn value(project: &Project, file: &str, select: &str) -> String {
    let sql =
        format!("ATTACH '{file}' AS under_test (TYPE duckdb, READ_ONLY); USE under_test; {select}");
    let mut duckdb = Command::new("duckdb");
    duckdb.current_dir(project.root()).args(["-no-init", "-list", "-noheader", "-c", &sql]);
    Outcome::of(&mut duckdb).succeeds().trim().to_owned()
}

#[test]
fn a_missing_program_gets_the_command_that_installs_it() {
    let project = Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id");
    let run = |name, value| Outcome::of(vulcanc().arg("run").arg(project.root()).env(name, value));
    run("PATH", "").fails_with(&["pip install duckdb-cli"]);
    run("VULCANC_DUCKDB", "/no/duckdb").fails_with(&["/no/duckdb", "pip install duckdb-cli"]);
}

#[test]
fn lines_that_look_like_commands_stay_sql() {
    let query = "SELECT /* /* */ ;\n.print a\n*/ E'\\';\n.print b\n' AS e, ';\n.quit\n' AS s, 1 +\n.5 AS n, 2 AS a$b$";
    let project = Project::new().model(&format!("MODEL (name s.m, kind FULL);\n{query}"));
    project.on_routes(&[Route::DuckDbRunner], |w| {
        w.run();
        w.expect("SELECT * FROM s.m", &["';\n.print b\n|;\n.quit\n|1.5|2"]);
    });
}

#[test]
fn what_a_statement_prints_is_not_taken_for_an_answer() {
    let hook =
        "COPY (SELECT 'no line end') TO '/dev/stdout' (HEADER false, PREFIX '{', SUFFIX '!')";
    Project::new()
        .config(&format!("before_all: [\"{hook}\", \"FROM range(100000)\"]\n"))
        .model("MODEL (name s.m, kind FULL, assertions (forall_non_blocking(criteria := id > 1))); SELECT 1 AS id")
        .vulcanc(&["run"])
        .succeeds_with(&["1 published, 1 warning"]);
}

#[test]
fn after_an_error_the_next_process_has_the_same_session() {
    let project = Project::new()
        .config("before_all: [\"SET VARIABLE answer = 42\", \"INSERT INTO starts VALUES (1)\"]\n")
        .model("MODEL (name s.a, kind FULL); SELECT error('no') AS id")
        .model("MODEL (name s.b, kind FULL); SELECT getvariable('answer') AS answer, @execution_ds AS day");
    project.on_routes(&[Route::DuckDbRunner], |w| {
        w.execute("CREATE TABLE starts (id INT)");
        w.vulcanc(&["run", "--execution-time", "2030-03-01"]).fails_with(&["s.a: no"]);
        w.expect("SELECT * FROM s.b, starts", &["42|2030-03-01|1"]);
    });
}

#[test]
fn paths_in_the_project_start_there_and_a_url_starts_in_the_shell() {
    let project = with_connection("{type: duckdb, database: data/new/w.duckdb}")
        .file("rows.csv", "id\n7\n")
        .model("MODEL (name s.m, kind FULL); SELECT id FROM read_csv('rows.csv')");
    let shell = Project::empty();
    let bundle = project.root().join("build/duckdb");
    shell.vulcanc(&["run", project.root().as_str()]).succeeds();
    assert_eq!(value(&project, "data/new/w.duckdb", "FROM s.m"), "7");
    shell.vulcanc(&["build", project.root().as_str()]).succeeds();
    shell.vulcanc(&["run", bundle.as_str(), "--url", "duckdb:it's here.db"]).succeeds();
    assert_eq!(value(&shell, "it''s here.db", "FROM s.m"), "7");
}

#[test]
fn with_no_connection_the_file_is_in_the_project() {
    let project = Project::empty()
        .file("config.yaml", "model_defaults: {dialect: duckdb}\n")
        .model("MODEL (name s.m, kind FULL); SELECT 1 AS id");
    project.vulcanc(&["run"]).succeeds_with(&["duckdb:warehouse.duckdb"]);
    assert_eq!(value(&project, "warehouse.duckdb", "FROM s.m"), "1");
}

#[test]
fn a_file_may_be_named_like_a_schema() {
    for file in ["sales.duckdb", "Sales.db", "main.duckdb", "memory.duckdb"] {
        let project = with_connection(&format!("{{type: duckdb, database: {file}}}"))
            .model("MODEL (name sales.a, kind FULL); SELECT 1 AS id")
            .model("MODEL (name sales.b, kind VIEW); SELECT id FROM sales.a");
        project.vulcanc(&["run"]).succeeds();
        project.vulcanc(&["run"]).succeeds();
        assert_eq!(value(&project, file, "FROM sales.b"), "1");
    }
}

#[test]
fn the_connections_catalogs_and_settings_are_applied() {
    let source = with_connection("{type: duckdb, database: lake.duckdb}")
        .model("MODEL (name raw.t, kind FULL); SELECT 5 AS id");
    source.vulcanc(&["run"]).succeeds();
    let lake = source.root().join("lake.duckdb");
    let project = with_connection(&format!(
        "{{type: duckdb, catalogs: {{own: own.duckdb, other: {{type: duckdb, path: {lake}, read_only: true}}}},
           extensions: [json], connector_config: {{threads: 3}}}}"
    ))
    .model("MODEL (name s.m, kind FULL); SELECT id, current_setting('threads') AS threads FROM other.raw.t");
    project.vulcanc(&["run"]).succeeds();
    assert_eq!(value(&project, "own.duckdb", "FROM s.m"), "5|3");
}

#[test]
fn a_database_in_memory_says_that_nothing_is_kept() {
    with_connection("{type: duckdb, database: ':memory:'}")
        .model("MODEL (name s.m, kind FULL); SELECT 1 AS id")
        .vulcanc(&["run"])
        .succeeds_with(&["nothing will be kept", "1 published"]);
}

#[test]
fn a_table_made_from_its_casts_has_the_types_of_its_query() {
    let types = "BOOL, INT1, INT2, INT4, LONG, HUGEINT, DECIMAL, NUMERIC(7), DEC(9, 2), REAL, FLOAT, FLOAT(30), DOUBLE, \
        STRING, VARCHAR(3), CHAR, BPCHAR, TIME, DATETIME, TIMESTAMPTZ, INTERVAL, UUID, JSON";
    let casts = types.replace("9, 2", "9,2");
    let casts = casts.split(", ").enumerate().map(|(at, to)| format!(", NULL::{to} AS c{at}"));
    let query = format!("SELECT 1::INT AS id{}", String::from_iter(casts));
    let project = Project::new().model(&format!("MODEL (name s.full, kind FULL); {query}")).model(
        &format!("MODEL (name s.keyed, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)); {query}"),
    );
    project.on_routes(&[Route::DuckDbRunner], |w| {
        w.run();
        assert!(
            w.project().read("build/duckdb/models/s/keyed.sql").contains("(id INT, c0 BOOLEAN")
        );
        let types =
            |table| format!("SELECT column_name, column_type FROM (DESCRIBE s.\"{table}\")");
        assert_eq!(w.rows(&types("keyed")), w.rows(&types("full")));
    });
}

#[test]
fn a_key_has_one_collation_in_the_table_and_in_the_stage() {
    let keyed = |name, id| {
        format!("MODEL (name s.{name}, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id), columns (id TEXT, v INT));
            SELECT {id} AS id, v FROM src")
    };
    let project =
        Project::new().model(&keyed("plain", "id")).model(&keyed("own", "id COLLATE NOCASE"));
    project.on_routes(&[Route::DuckDbRunner], |w| {
        w.execute("CREATE TABLE src (id TEXT COLLATE NOCASE, v INT); INSERT INTO src VALUES ('a', 1), ('A', 2)");
        let failure = ["s.own: assertion unique_key", "1 published"];
        w.vulcanc(&["run", "--execution-time", "2030-03-01"]).fails_with(&failure);
        w.execute("DELETE FROM src; INSERT INTO src VALUES ('a', 7)");
        w.run_at("2030-03-02");
        w.expect("FROM s.plain", &["a|7", "A|2"]);
    });
}
