//! What the ledger remembers between runs, and what it protects.

use super::set_source;
use super::time_range::{IN_WINDOW, SOURCE, model};
use crate::runner::outcomes;
use crate::support::{Project, Route, Times};

const THREE_DAYS: &str = "(1, '2030-03-01'), (2, '2030-03-02'), (3, '2030-03-03')";

#[test]
fn a_newer_ledger_is_refused() {
    Project::new().model("MODEL (name s.m, kind FULL); SELECT 1 AS a").on_every_route(|w| {
        w.run();
        w.execute("UPDATE _vulcan.ledger SET format_version = 99; DELETE FROM s.m");
        w.try_run(Times::default()).fails_with(&["format 99"]);
        w.expect("SELECT a FROM s.m", &[]);
    });
}

#[test]
fn the_routines_of_another_release_are_replaced() {
    Project::new().model(&model("s.m", "", "", IN_WINDOW)).play(
        &[Route::Psql],
        super::POSTGRES_ONLY,
        |w| {
            w.execute(SOURCE);
            set_source(w, THREE_DAYS);
            w.run_at("2030-03-02");
            w.execute("UPDATE _vulcan.ledger SET routines = 'another'");
            w.run_at("2030-03-03");
            w.expect("SELECT id FROM s.m", &["1", "2"]);
        },
    );
}

#[test]
fn gaps_are_filled_around_what_is_loaded() {
    Project::new().model(&model("s.m", "", "", IN_WINDOW)).on_every_route(|w| {
        w.execute(SOURCE);
        set_source(w, THREE_DAYS);
        w.try_run(Times::at("2030-03-04").window("2030-03-02", "2030-03-02")).succeeds();
        w.expect("SELECT id FROM s.m", &["2"]);
        // The source has since lost that day, so loading it again would lose it here too.
        w.execute("DELETE FROM src WHERE id = 2");
        w.run_at("2030-03-04");
        w.expect("SELECT id FROM s.m", &["1", "2", "3"]);
    });
}

#[test]
fn a_model_loads_no_further_than_a_table_between_it_and_its_parent_has_seen() {
    let project = Project::new()
        .model(&model("s.a", "", "", IN_WINDOW))
        .model("MODEL (name s.b, kind FULL); SELECT id, ts FROM s.a")
        .model(&model(
            "s.c",
            "",
            "",
            "SELECT id, ts FROM s.b WHERE ts BETWEEN @start_ts AND @end_ts",
        ));
    project.on_each_runner(|w| {
        w.execute(SOURCE);
        set_source(w, THREE_DAYS);
        w.run_at("2030-03-02");
        w.vulcanc(&["run", "-s", "s.a", "-s", "s.c", "--execution-time", "2030-03-04"]).succeeds();
        w.run_at("2030-03-04");
        w.expect("SELECT id FROM s.c", &["1", "2", "3"]);
    });
}

#[test]
fn the_time_index_does_not_stand_in_the_way_of_a_migration() {
    Project::new().model(&model("s.m", "", "", IN_WINDOW)).on_each_runner(|w| {
        w.execute(SOURCE);
        set_source(w, THREE_DAYS);
        w.run_at("2030-03-02");
        w.edit().write_model("MODEL (name s.m, kind VIEW); SELECT id FROM src");
        w.vulcanc(&["run", "--migrate"]).succeeds();
        w.expect("SELECT id FROM s.m", &["1", "2", "3"]);
    });
}

#[test]
fn due_runs_what_has_ticked_in_its_own_zone() {
    let project = Project::new()
        .model("MODEL (name s.hourly, kind FULL, cron '@hourly'); SELECT id FROM s.tokyo")
        .model(
            "MODEL (name s.tokyo, kind FULL, cron '@daily', cron_tz 'Asia/Tokyo'); SELECT 1 AS id",
        );
    project.on_each_runner(|w| {
        let at = |time| outcomes(w, &["--due", "--execution-time", time]);
        assert_eq!(at("2030-03-01 13:10"), ["s.hourly published", "s.tokyo published"]);
        assert_eq!(at("2030-03-01 13:59"), ["s.hourly not_due", "s.tokyo not_due"]);
        assert_eq!(at("2030-03-01 14:00"), ["s.hourly published", "s.tokyo not_due"]);
        assert_eq!(at("2030-03-01 15:00"), ["s.hourly published", "s.tokyo published"]);
    });
}
