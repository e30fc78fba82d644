//! DuckDB's quick tests clear only what the full ones would, whether or not the runner leaves statements out.

use std::process::Command;

use vulcanc::dialect::Engine;

use crate::support::{Outcome, Project, Route, Times};

const ROUTES: [Route; 2] = [Route::DuckDbScript, Route::DuckDbRunner];

#[test]
fn a_numeric_key_is_judged_alike_whether_or_not_the_bitmap_tells_its_values_apart() {
    // The columns have the names of the probe's parameters.
    let model = "MODEL (name s.m, kind FULL, assertions (unique_values(columns := key), not_null(columns := failing)));
        SELECT k::DECIMAL(30, 1) AS key, 1 AS failing, 2 AS written, 3 AS unproved, 4 AS step FROM src";
    let keys = [
        ("3, -1, 5000000000", None),
        ("1, 1048577", None),
        ("1.1, 1.2, -1, 1048576, 1e25, NULL, NULL", None),
        ("2, 1, 2", Some("2.0")),
        ("1, 1048576, 1048576", Some("1048576.0")),
        ("-1, 1, -1", Some("-1.0")),
    ];
    Project::new().model(model).on_routes(&ROUTES, |w| {
        for (keys, repeated) in keys {
            w.execute(&format!("CREATE OR REPLACE TABLE src AS SELECT unnest([{keys}]) AS k"));
            let outcome = w.try_run(Times::default());
            match repeated {
                Some(key) => drop(outcome.fails_with(&["unique_values", "failed on 1 row", key])),
                None => drop(outcome.succeeds_with(&[])),
            }
        }
        w.expect(
            "SELECT row_count FROM _vulcan.runs WHERE outcome = 'published'",
            &["2", "3", "7"],
        );
    });
}

#[test]
fn one_batch_steps_over_every_loaded_range_whatever_its_time_column_is_called() {
    let project = Project::new().model(
        "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column loaded), start '2030-03-01');
        SELECT DATE '2030-03-01' + day::INT - 1 AS loaded, round FROM range(1, 7) AS days (day), src",
    );
    project.on_routes(&ROUTES, |w| {
        w.execute("CREATE TABLE src AS SELECT 1 AS round");
        for day in ["2030-03-02", "2030-03-04"] {
            w.try_run(Times::at("2030-03-06").window(day, day)).succeeds();
        }
        w.execute("UPDATE src SET round = 2");
        w.run_at("2030-03-06");
        w.expect("SELECT day(loaded), round FROM s.m", &["1|2", "2|1", "3|2", "4|1", "5|2"]);
    });
}

#[test]
fn a_script_that_waits_for_other_parents_than_were_declared_is_stale() {
    let outdate = r#"UPDATE _vulcan.declarations SET entry = json_merge_patch(entry, '{"waits_for": ["s.new"]}')"#;
    let project = Project::new().config(&format!("before_all:\n  - >\n    {outdate}\n")).model(
        "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column day), start '2025-01-01');
        SELECT DATE '2025-01-01' AS day",
    );
    project.on_routes(&ROUTES, |w| {
        w.try_run(Times::default()).fails_with(&["s.m: this script is not the version"]);
        w.expect_nothing_in("s.m");
    });
}

#[test]
fn a_stale_script_in_another_catalog_stops_before_it_appends() {
    let outdate = r#"UPDATE _vulcan.declarations SET entry = json_merge_patch(entry, '{"waits_for": ["s.new"]}')"#;
    let config = format!(
        "model_defaults: {{dialect: duckdb}}\nbefore_all:\n  - >\n    {outdate}\n\
        gateways: {{g: {{connection: {{type: duckdb, catalogs: {{own: own.duckdb, other: other.duckdb}}}}}}}}\n"
    );
    let project = Project::empty().file("config.yaml", config).model(
        "MODEL (name other.s.m, kind INCREMENTAL_UNMANAGED, start '2025-01-01'); SELECT @start_ds AS day",
    );
    project.vulcanc(&["run"]).fails_with(&["other.s.m: this script is not the version"]);
    let tables =
        ["-no-init", "-list", "-noheader", "other.duckdb", "SELECT count(*) FROM duckdb_tables()"];
    let found = Outcome::of(Command::new("duckdb").args(tables).current_dir(project.root()));
    assert_eq!(found.stdout.trim(), "0");
}

#[test]
fn a_restatement_that_is_partly_refused_is_an_error() {
    let project = Project::new().model(
        "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column day, disable_restatement true), start '2025-01-01');
        SELECT DATE '2025-01-02' AS day UNION ALL SELECT DATE '2025-01-06'",
    );
    project.on_routes(&Route::RUNNERS, |w| {
        w.run_at("2025-01-05");
        let window = ["--start", "2025-01-02", "--end", "2025-01-07"];
        let run = ["run", "--execution-time", "2025-01-10", "--select", "s.m"];
        w.vulcanc(&[&run[..], &window].concat()).fails_with(&["s.m was not restated"]);
        w.expect("SELECT outcome, row_count FROM _vulcan.runs", &["published|1", "published|1"]);
    });
}

#[test]
fn a_first_load_finds_a_fault_in_the_authors_part_of_the_merge() {
    let project = Project::new().model(
        "MODEL (name s.m, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id, when_matched WHEN MATCHED THEN UPDATE SET v = unheard_of(source.v)));
        SELECT 1::INT AS id, 2::INT AS v",
    );
    project.on_routes(&ROUTES, |w| drop(w.try_run(Times::default()).fails_with(&["unheard_of"])));
}

#[test]
fn a_condition_may_hold_a_window_function() {
    let project = Project::new().model(
        "MODEL (name s.m, kind FULL, grain id, assertions (forall(criteria := id > lag(id) OVER (ORDER BY id))));
        SELECT unnest([1, 2])::INT AS id",
    );
    project.on_routes(&ROUTES, |w| {
        w.run();
        w.expect("FROM s.m", &["1", "2"]);
    });
}

#[test]
fn what_would_lose_rows_or_pass_bad_ones_does_not_compile() {
    let refused = |properties: &str, words: &[&str]| {
        let model =
            format!("MODEL (name s.m, dialect duckdb, {properties}); SELECT 1 AS id, 2 AS v");
        Project::new().model(&model).build(Engine::DuckDb).fails_with(words);
    };
    refused("assertions (forall(criteria := COLUMNS(*) IS NOT NULL))", &["`COLUMNS`", "s.m.sql:1"]);
    let clauses =
        "WHEN MATCHED THEN UPDATE SET v = source.v WHEN NOT MATCHED BY SOURCE THEN DELETE";
    let kind = format!("kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id, when_matched ({clauses}))");
    refused(&kind, &["a missing one kept", "s.m.sql:1"]);
}
