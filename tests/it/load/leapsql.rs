//! LeapSQL projects as models.

use serde_json::json;
use vulcanc::compile::Options;

use super::{load, load_with, names, report};
use crate::support::Project;

#[test]
fn names_come_from_frontmatter_files_and_folders() {
    let project = Project::empty()
        .file("models/top.sql", "SELECT 1;\n")
        .file("models/staging/deep/a.sql", "-- Good\n/*--- name: Own ---*/\nSELECT 1")
        .file(
            "models/staging/b.sql",
            "/*---\nname: c  -- wins\nschema: marts\nmaterialized: view\n---*/ SELECT 1",
        )
        .file("models/staging/ruled.sql", "/*------------ a banner ------------*/ SELECT 1")
        .file("seeds/raw_items.csv", "id\n1\n");
    let loaded = load(&project);
    assert_eq!(
        names(&loaded),
        ["main.raw_items", "main.top", "marts.c", "staging.own", "staging.ruled"]
    );
    let kinds: Vec<_> = loaded.models.iter().map(|model| model.kind.name()).collect();
    assert_eq!(kinds, ["SEED", "FULL", "VIEW", "FULL", "FULL"]);
    let aliases: Vec<_> = loaded.models[2].aliases.iter().map(ToString::to_string).collect();
    assert_eq!(aliases, ["b", "c", "staging.b"]);
    assert_eq!(loaded.models[1].body.query.as_ref().unwrap().text.as_str(), "SELECT 1");
}

#[test]
fn pragmas_beat_frontmatter_and_tests_become_assertions() {
    let sql = "/*---
materialized: view
description: Orders -- all of them
tests:
  - unique: [id]
  - not_null: {column: order}
  - accepted_values: {column: state, values: [new, it's]}
---*/
-- @config(materialized='incremental', unique_key='id')
-- @import(raw.a, b)
SELECT 1";
    let project = Project::empty()
        .file("models/a.sql", sql)
        .file("models/log.sql", "/*--- materialized: incremental ---*/ SELECT 1");
    let models = load(&project).models;
    assert_eq!(
        [&models[0], &models[1]].map(|model| model.kind.name()),
        ["INCREMENTAL_BY_UNIQUE_KEY", "INCREMENTAL_UNMANAGED"]
    );
    assert_eq!(models[0].docs.description.as_deref(), Some("Orders -- all of them"));
    assert_eq!(models[0].depends_on.len(), 2);
    let calls = models[0]
        .body
        .assertions
        .iter()
        .map(|call| format!("{} {}", call.name, call.arguments.last().unwrap().1));
    assert_eq!(
        calls.collect::<Vec<_>>(),
        ["unique_values (id)", "not_null (\"order\")", "accepted_values ('new', 'it''s')"]
    );
}

#[test]
fn an_environment_is_laid_over_the_base_target() {
    let config = "
models_dir: ./sql/
target: {type: duckdb, database: dev.duckdb}
environments:
  prod:
    target: {type: postgres, database: shop, password: '${LOAD_TEST_P}!', options: {sslmode: require}}
";
    let project = Project::empty()
        .file("leapsql.yaml", config)
        .file(".env", "LOAD_TEST_P=x")
        .file("sql/a.sql", "SELECT 1");
    assert_eq!(names(&load(&project)), ["main.a"]);
    let prod = Options { environment: Some("prod".into()), ..Options::default() };
    assert_eq!(names(&load_with(&project, &prod)), ["public.a"]);
    let misspelt = Options { environment: Some("prd".into()), ..Options::default() };
    assert!(super::try_load(&project, &misspelt).1.contains("did you mean `prod`?"));
    let connection = vulcanc::load::connection(project.root(), &prod).unwrap().unwrap();
    assert_eq!(
        json!(connection.settings),
        json!({"database": "shop", "password": "x!", "sslmode": "require"})
    );
}

#[test]
fn faults_are_reported_where_they_stand() {
    let project = Project::empty()
        .file("models/a/pay.sql", "SELECT 1")
        .file("models/b/pay.sql", "SELECT 2")
        .file("models/cut.sql", "/*---\nname: cut\n")
        .file(
            "models/fields.sql",
            "/*---\nmaterialised: view\ntests:\n  - uniqe: [id]\n---*/\nSELECT 1",
        )
        .file("models/kind.sql", "/*---\nmaterialized: tabel\n---*/\nSELECT 1");
    insta::assert_snapshot!(report(&project));
}

#[test]
fn vulcan_models_without_a_config_are_not_taken_for_leapsql() {
    let project =
        Project::empty().model("MODEL (name a.b); SELECT 1").file("config.local.yaml", "");
    assert!(report(&project).contains("copy `config.local.yaml` to `config.yaml`"));
}

#[test]
fn bare_names_and_imports_find_their_models() {
    let project = Project::empty()
        .file("seeds/orders.csv", "id\n1\n")
        .file("models/staging/orders.sql", "SELECT id FROM orders")
        .file("models/staging/first.sql", "/*--- name: setup ---*/ SELECT 1 AS n")
        .file(
            "models/marts/totals.sql",
            "-- @import(setup)\nSELECT count(*) AS n FROM staging.orders",
        );
    let mut found = vulcanc::diagnostic::Diagnostics::default();
    let analysis = vulcanc::compile::analyse(project.root(), &Options::default(), &mut found);
    let analysis = analysis.unwrap_or_else(|| panic!("{found:?}"));
    let selected = vulcanc::select::select(&analysis, &["+totals".into()]).unwrap();
    let selected: Vec<_> =
        selected.iter().map(|&id| analysis.project[id].name.to_string()).collect();
    assert_eq!(selected, ["main.orders", "staging.orders", "staging.setup", "marts.totals"]);
}
