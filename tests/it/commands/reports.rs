//! `ls`, `render`, `audit` and `status`.

use serde_json::json;

use super::{json, two_models};
use crate::support::{Outcome, Project, Route, Times, Warehouse, vulcanc};

const DAILY: &str = "MODEL (
  name s.daily, kind INCREMENTAL_BY_TIME_RANGE (time_column day), start '2030-03-01',
  assertions (unique_values(columns := id), forall_non_blocking(criteria := (id < 9)))
);
SELECT id, day FROM src WHERE day BETWEEN @start_ds AND @end_ds";

const SOURCE: &str = "CREATE TABLE src (id INT, day DATE);
INSERT INTO src VALUES (4, '2030-03-01'), (4, '2030-03-02'), (9, '2030-03-02')";

#[test]
fn ls_lists_parents_first() {
    let project = two_models();
    insta::assert_snapshot!(project.vulcanc(&["ls"]).succeeds(), @r"
    model  kind  cron    file            tags
    s.a    FULL  @daily  models/s.a.sql  core
    t.b    VIEW  @daily  models/t.b.sql
    ");
    let listing = json(&project.vulcanc(&["ls", "--select", "t.*", "--format", "json"]));
    assert_eq!(listing["models"].as_array().unwrap().len(), 1);
    assert_eq!(listing["models"][0]["depends_on"], json!(["s.a"]));
}

#[test]
fn render_fills_in_times_only_when_given_one() {
    let project = Project::new().model(DAILY);
    let render = |line: &str| project.vulcanc(&line.split(' ').collect::<Vec<_>>());
    render("render s.daily").succeeds_with(&["BETWEEN @start_ds AND @end_ds"]);
    render("render . s.daily --start 2030-03-01 --end 2030-03-07")
        .succeeds_with(&["BETWEEN '2030-03-01' AND '2030-03-07'"]);
    render("render s.daily . --execution-time 2030-03-05T10:00")
        .succeeds_with(&["BETWEEN '2030-03-04' AND '2030-03-04'"]);
    render("render s.dialy").fails_with(&["did you mean `s.daily`?"]);
}

#[test]
fn audit_sees_the_whole_table_unless_given_a_range() {
    Project::new().model(DAILY).on_routes(&Route::RUNNERS, |w| {
        w.execute(SOURCE);
        w.run_at("2030-03-02");
        w.run_at("2030-03-03");
        w.vulcanc(&["audit", "--start", "2030-03-02", "--end", "2030-03-02"])
            .succeeds_with(&["1 passed, 1 warned"]);
        w.vulcanc(&["audit", "--end", "2030-03-01"]).succeeds_with(&["2 passed"]);
        w.vulcanc(&["audit"])
            .fails_with(&["failed  s.daily: unique_values (models/s.daily.sql:3)"]);

        let report = json(&w.vulcanc(&["audit", "--verbose", "--format", "json"]));
        let warned = &report["assertions"][1];
        assert_eq!(warned["rows"], json!([{"id": "9", "day": "2030-03-02"}]));
        w.expect(warned["query"].as_str().unwrap(), &["9|2030-03-02"]);
        w.vulcanc(&["audit", "--verbose"]).fails_with(&["9   2030-03-02"]);

        w.execute("DROP TABLE s.daily");
        w.vulcanc(&["audit"]).fails_with(&["does not exist", "2 could not run"]);
    });
}

fn states(w: &Warehouse) -> Vec<String> {
    let report = json(&w.vulcanc(&["status", "--format", "json"]));
    let models = report["models"].as_array().unwrap().iter();
    models.map(|model| model["state"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn status_follows_a_model_through_its_states() {
    let total =
        |n| format!("MODEL (name s.total, kind FULL); SELECT count(*) + {n} AS n FROM s.daily");
    Project::new().model(DAILY).model(&total(0)).on_routes(&Route::RUNNERS, |w| {
        assert_eq!(states(w), ["never_run", "never_run"]);
        w.execute(SOURCE);
        w.run_at("2030-03-02");
        assert_eq!(states(w), ["ok", "ok"]);
        w.vulcanc(&["run", "--select", "s.daily", "--execution-time", "2030-03-03"]).succeeds();
        assert_eq!(states(w), ["ok", "stale"]);
        w.edit().write_model(&total(1));
        assert_eq!(states(w), ["ok", "changed"]);
        w.execute("INSERT INTO src VALUES (5, '2030-03-03'), (5, '2030-03-03')");
        w.try_run(Times::at("2030-03-04")).fails_with(&[]);
        assert_eq!(states(w), ["failed", "changed"]);

        let elsewhere = Project::empty();
        Outcome::of(vulcanc().current_dir(elsewhere.root()).args(["status", "--url", &w.url()]))
            .succeeds_with(&["2030-03-01 to 2030-03-02", "s.daily: assertion unique_values"]);
    });
}
