//! A model's statements and writes reach no further than they should.

use vulcanc::dialect::Engine;

use super::set_source;
use super::time_range::{IN_WINDOW, SOURCE, model};
use crate::support::{Project, Route, Times};

#[test]
fn statements_are_skipped_with_the_load() {
    let statements = "; INSERT INTO log VALUES (1)";
    Project::new().model(&(model("s.m", "", "", IN_WINDOW) + statements)).on_each_engine(|w| {
        w.execute(&format!("{SOURCE}; CREATE TABLE log (n INT)"));
        w.run_at("2030-03-02");
        w.run_at("2030-03-02 06:00");
        w.expect("SELECT n FROM log", &["1"]);
    });
}

#[test]
fn statements_of_every_form_are_skipped() {
    let statements = "; TRUNCATE src; WITH one AS (SELECT 1 AS n) INSERT INTO log SELECT n FROM one;
        MERGE INTO tally USING (SELECT 1 AS n) AS one ON tally.n > 0 AND one.n = 1
        WHEN MATCHED AND (one.n = 0 OR one.n = 1) THEN UPDATE SET n = CASE WHEN true THEN tally.n + 1 END";
    Project::new().model(&(model("s.m", "", "", IN_WINDOW) + statements)).play(
        &Route::RUNNERS,
        "it lacks some of these statements",
        |w| {
            w.execute(SOURCE);
            w.execute("CREATE TABLE log (n INT); CREATE TABLE tally AS SELECT 1 AS n");
            w.run_at("2030-03-02");
            set_source(w, "(1, '2030-03-02')");
            w.run_at("2030-03-02 06:00");
            w.expect("SELECT id, log.n, tally.n FROM src, log, tally", &["1|1|2"]);
        },
    );
}

#[test]
fn a_statement_before_the_query_may_use_the_table_once_it_exists() {
    let model = "MODEL (name s.m, kind INCREMENTAL_UNMANAGED);
        @IF(@runtime_stage = 'evaluating', DELETE FROM s.m WHERE id = 1);
        SELECT 1::INT AS id UNION ALL SELECT 2::INT";
    let project = Project::new().except(&[Engine::Spark], "Parquet tables have no DELETE");
    project.model(model).on_each_shortest_route(|w| {
        w.run_at("2030-03-01");
        w.run_at("2030-03-02");
        w.expect("SELECT id FROM s.m", &["1", "2", "2"]);
    });
}

#[test]
fn a_statement_before_the_query_may_add_to_a_table_that_is_appended_to() {
    let model = "MODEL (name s.m, kind INCREMENTAL_UNMANAGED);
        @IF(@runtime_stage = 'evaluating', INSERT INTO s.m VALUES (0));
        SELECT 1::INT AS id";
    Project::new().model(model).on_each_shortest_route(|w| {
        w.run_at("2030-03-01");
        w.run_at("2030-03-02");
        w.expect("SELECT id FROM s.m", &["1", "0", "1"]);
    });
}

#[test]
fn a_search_path_holds_for_its_own_model_only() {
    let project = Project::new()
        .model("MODEL (name s.a, kind FULL); SET search_path = 'raw'; SELECT id FROM t")
        .model("MODEL (name b, kind FULL); SELECT id FROM s.a");
    project.play(&[Route::Psql, Route::DuckDbScript], "only they have a search path", |w| {
        w.execute("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id; CREATE TABLE raw.b AS SELECT 7 AS id");
        w.run();
        w.expect("SELECT id FROM b UNION ALL SELECT id FROM raw.b", &["1", "7"]);
    });
}

#[test]
fn a_table_put_in_a_models_place_is_not_replaced() {
    Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id").on_each_runner(|w| {
        w.run();
        w.execute("DROP TABLE s.m; CREATE TABLE s.m AS SELECT 7 AS precious");
        w.try_run(Times::default()).fails_with(&["s.m", "--adopt"]);
        w.expect("SELECT precious FROM s.m", &["7"]);
        w.vulcanc(&["run", "--adopt"]).succeeds();
        w.expect("SELECT id FROM s.m", &["1"]);
    });
}

#[test]
fn other_peoples_columns_constraints_and_rows_are_kept() {
    let model = "MODEL (name s.m, kind FULL); SELECT 1 AS id, 2 AS v; CREATE INDEX own ON s.m (id)";
    Project::new().model(model).play(&[Route::Psql], super::POSTGRES_ONLY, |w| {
        w.run();
        w.execute("ALTER TABLE s.m ADD COLUMN extra INT DEFAULT 5, ADD CONSTRAINT uq UNIQUE (id, v)");
        w.run();
        w.expect("SELECT extra FROM s.m", &["5"]);
        w.execute("CREATE TABLE child (id INT, v INT, FOREIGN KEY (id, v) REFERENCES s.m (id, v) ON DELETE CASCADE); INSERT INTO child VALUES (1, 2)");
        w.try_run(Times::default()).fails_with(&["child"]);
        w.expect("SELECT id FROM child", &["1"]);
        w.execute("DROP TABLE child");
        w.edit().write_model("MODEL (name s.m, kind FULL); SELECT 1 AS id");
        w.try_run(Times::default()).fails_with(&["uq"]);
    });
}

#[test]
fn versions_are_right_whatever_the_querys_columns_are_called() {
    let scd2 = |name, query| {
        format!(
            "MODEL (name {name}, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns *)); {query}"
        )
    };
    let project = Project::new()
        .model(&scd2("s.a", "SELECT * FROM src"))
        .model(&scd2("s.b", "SELECT id, source, 'x' AS valid_from FROM src"));
    project.on_each_shortest_route(|w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS id, 2 AS source");
        w.run_at("2030-03-01");
        w.run_at("2030-03-02");
        w.execute("UPDATE src SET source = 3");
        w.run_at("2030-03-03");
        w.expect("SELECT source FROM s.a UNION ALL SELECT source FROM s.b", &["2", "3", "2", "3"]);
        w.execute("ALTER TABLE src ADD COLUMN valid_to INT");
        // On Spark the source is declared, so the guard finds the change before the script would.
        let cause = if w.route == Route::SparkScript { "history held by s.a" } else { "valid_to" };
        w.try_run(Times::at("2030-03-04")).fails_with(&[cause]);
    });
}

#[test]
fn a_model_may_live_in_another_duckdb_catalog() {
    let config = "gateways: {g: {connection: {type: duckdb, catalogs: {w: w.duckdb, lake: lake.duckdb}}}}\nmodel_defaults: {dialect: duckdb}";
    let project = Project::empty()
        .file("config.yaml", config)
        .model("MODEL (name lake.s.a, kind FULL); SELECT 1 AS id");
    for _ in 0..2 {
        project.vulcanc(&["run"]).succeeds_with(&["lake.s.a", "1 row"]);
    }
}

#[test]
fn settings_that_would_lose_or_double_rows_do_not_compile() {
    let appends =
        "MODEL (name s.m, kind INCREMENTAL_UNMANAGED, allow_partials true); SELECT @start_ds AS d";
    let seconds =
        "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column (t, '%s'))); SELECT 1 AS t";
    let zoned = model("s.m", "", ", session_properties (timezone = 'Asia/Tokyo')", IN_WINDOW);
    for (model, phrase) in [(appends, "twice"), (seconds, "`%s`"), (&zoned, "UTC")] {
        Project::new().model(model).vulcanc(&["build"]).fails_with(&[phrase]);
    }
}

#[test]
fn a_materialized_view_that_made_way_for_a_change_has_the_new_rows() {
    let project = Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS id");
    project.play(&[Route::Psql], super::POSTGRES_ONLY, |w| {
        w.run();
        w.execute("CREATE MATERIALIZED VIEW theirs AS SELECT id FROM s.m");
        w.edit().write_model("MODEL (name s.m, kind FULL); SELECT 'x'::TEXT AS id");
        w.run();
        w.expect("SELECT id FROM theirs", &["x"]);
    });
}
