//! Vulcan's quality rules, as assertions that never block.

use vulcanc::dialect::Engine;

use crate::support::{Project, Route};

const PEOPLE: &str = "MODEL (name s.people, kind FULL); SELECT id::INT AS id, name::TEXT AS name, age::INT AS age FROM src";
const ROWS: &str = "CREATE TABLE src (id INT, name TEXT, age INT);
    INSERT INTO src VALUES (1, 'Al', 10), (1, 'it''s', 20), (1, 'n/a', 30), (2, NULL, 140), (NULL, 'Bo', NULL)";

#[test]
fn each_metric_has_its_value() {
    // Each holds as it is written, and must fail with `!=` for `=`.
    let rules = [
        ("row_count = 5", ""),
        ("row_count = 2", "filter: age > 20"),
        ("missing_count(name) = 1", ""),
        ("missing_percent(name) = 40%", "missing values: [n/a]"),
        ("invalid_count(age) = 2", "valid min: 20, valid max: 130"),
        ("invalid_percent(name) = 40", "valid values: [Al, \"it's\"]"),
        ("invalid_count(name) = 3", "valid max length: 3, invalid values: [Al, Bo]"),
        ("duplicate_count(id) = 1", ""),
        ("duplicate_count(id, age) = 0", ""),
        ("duplicate_percent(id) = 20", ""),
        ("distinct_count(id) = 2", ""),
        ("avg(age) = 50", ""),
        ("sum(age) = 200", ""),
        ("min(age) = 10", ""),
        ("max(age) = 140", ""),
        ("stddev(age) = 10", "filter: age < 100"),
        ("max_length(name) = 4", ""),
        ("percentile(age, 0.5) = 20", ""),
    ];
    let mut file = "kind: dq\ndepends_on: s.people\nrules:\n".to_owned();
    for (at, (rule, settings)) in rules.iter().enumerate() {
        file += &format!("  - {rule}: {{name: holds_{at}, {settings}}}\n");
        file += &format!("  - {}: {{name: fails_{at}, {settings}}}\n", rule.replace(" = ", " != "));
    }
    Project::new().model(PEOPLE).file("dq/people.yml", file).on_routes(&Route::RUNNERS, |w| {
        w.execute(ROWS);
        let said = w.run();
        assert!(!said.contains("holds_"), "{said}");
        (0..rules.len())
            .for_each(|at| assert!(said.contains(&format!("dq:fails_{at} ")), "{at}: {said}"));
    });
}

#[test]
fn rules_see_the_whole_table_and_stop_nothing() {
    let older = "checks:
  s.days:
    completeness:
      - row_count between 3 and 9
      - row_count: {name: few, warn: when < 3, fail: when > 9}
  s.days:
    filter: id > 1
    validity:
      - failed rows: {name: filtered, fail condition: id < 3}
---
kind: dq
depends_on: s.days
rules:
  - failed rows:
      name: reads_a_child
      fail query: SELECT * FROM s.child WHERE id NOT IN (SELECT id FROM @this_model);
";
    let project = Project::new()
        .model("MODEL (name s.days, kind INCREMENTAL_BY_TIME_RANGE (time_column day), start '2030-03-01'); SELECT id::INT AS id, day::DATE AS day FROM src")
        .model("MODEL (name s.child, kind FULL); SELECT id FROM s.days")
        .file("models/anywhere/rules.yaml", older);
    project.on_every_route(|w| {
        w.execute("CREATE TABLE src (id INT, day DATE); INSERT INTO src VALUES (1, '2030-03-01'), (2, '2030-03-01'), (3, '2030-03-02')");
        let first = w.run_at("2030-03-02");
        for phrase in ["dq:row_count between 3 and 9", "dq:few", "dq:filtered (models/anywhere/rules.yaml:9) failed on 1 row"] {
            assert!(first.contains(phrase), "no {phrase} in {first}");
        }
        let second = w.run_at("2030-03-03");
        assert!(!["dq:row_count", "dq:few", "dq:reads"].iter().any(|it| second.contains(it)), "{second}");
        w.expect("SELECT id FROM s.child", &["1", "2", "3"]);
    });
    project.on_routes(&[Route::DuckDbRunner], |w| {
        w.execute("CREATE TABLE src (id INT, day DATE)");
        w.vulcanc(&["run", "--select", "s.days"]).succeeds_with(&["dq:few"]);
    });
}

#[test]
fn a_faulty_rule_is_left_out_with_a_warning() {
    let rules = "kind: dq
depends_on: s.people
profiles: [age]
rules:
  - missing_count(nmae) = 0
  - row_count > 0
  - missing_cuont(name) = 0
  - invalid_count(age) = 0: {valid mni: 0}
  - invalid_count(age) = 0
  - row_count is large
  - change for row_count >= -30%
  - failed rows: {fail query: SELECT * FROM s.nowhere}
  - failed rows: {fail query: SELECT * FROM s.people WHERE age > @undefined}
  - failed rows: {fail query: SELECT * FROM s.people WHERE (age}
";
    let project = Project::new()
        .model(PEOPLE)
        .file("dq/a.yml", rules)
        .file("dq/b.yml", "kind: dq\ndepends_on: s.poeple\nrules: [row_count > 0]")
        .file("dq/c.yml", "rules: [");
    let built = project.build(Engine::DuckDb);
    insta::assert_snapshot!(built.stderr);
    built.succeeds();
    let assertions = project.manifest(Engine::DuckDb)["models"]["s.people"]["assertions"].take();
    let kept: Vec<_> = assertions
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["name"].as_str(), it["blocking"].as_bool()))
        .collect();
    assert_eq!(kept, [(Some("dq:row_count > 0"), Some(false))]);
}

#[test]
fn a_rule_leaves_its_model_unchanged() {
    let (old, new) = (Project::new().model(PEOPLE), Project::new().model(PEOPLE));
    new.write("dq/a.yml", "kind: dq\ndepends_on: s.people\nrules: [row_count > 0]");
    let said = new.vulcanc(&["diff", old.root().as_str(), ".", "--format", "json"]).stdout;
    let change = &serde_json::from_str::<serde_json::Value>(&said).unwrap()["changes"][0];
    assert_eq!([&change["category"], &change["effect"]], ["metadata", "none"]);
}

#[test]
fn an_edit_shows_in_a_diff_and_needs_no_migration() {
    let rules = |least| format!("depends_on: s.people\nrules:\n  - row_count > {least}\n");
    let project = Project::new().model(PEOPLE).file("dq/people.yml", rules(1));
    project.build(Engine::DuckDb).succeeds();
    project.vulcanc(&["diff", "build/duckdb"]).succeeds_with(&["No model changes"]);
    project.write("dq/people.yml", rules(2));
    let edit = ["s.people: only its quality rules changed", "-assertion", "row_count > 2"];
    project.vulcanc(&["diff", "build/duckdb"]).succeeds_with(&edit);
    let migration = project.vulcanc(&["diff", "build/duckdb", "--sql"]).succeeds();
    assert!(!migration.contains("FROM src"), "{migration}");
}
