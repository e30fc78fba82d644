//! The bundle as a reviewer sees it.

use std::collections::BTreeMap;

use vulcanc::dialect::Engine;

use crate::support::{Outcome, Project, vulcanc};

fn bundle(project: &Project, engine: Engine) -> BTreeMap<String, String> {
    let folder = format!("build/{engine}");
    let files = Project::files_under(&project.root().join(&folder));
    files
        .into_iter()
        .map(|file| (file.to_string(), project.read(&format!("{folder}/{file}"))))
        .collect()
}

fn built(project: &Project, engine: Engine) -> BTreeMap<String, String> {
    project.build(engine).succeeds();
    bundle(project, engine)
}

#[test]
fn the_script_of_each_kind() {
    let checks = "grains (id), assertions (not_null(columns := v), number_of_rows_non_blocking(threshold := 0))";
    let query = "SELECT id, v, ts -- As the author wrote it.\nFROM raw.src";
    let project = Project::new()
        .file("models/rows.csv", "id,v\n1,it's\n2,\n")
        .model("MODEL (name s.seed, kind SEED (path 'rows.csv'))");
    for (name, kind) in [
        ("view", "VIEW"),
        ("materialized", "VIEW (materialized true)"),
        ("rebuilt", "FULL"),
        (
            "time_range",
            "INCREMENTAL_BY_TIME_RANGE (time_column ts, lookback 1), start '2030-03-01'",
        ),
        ("unique_key", "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)"),
        ("partition", "INCREMENTAL_BY_PARTITION, partitioned_by v"),
        ("unmanaged", "INCREMENTAL_UNMANAGED"),
        ("scd2_by_time", "SCD_TYPE_2_BY_TIME (unique_key id, updated_at_name ts)"),
        (
            "scd2_by_column",
            "SCD_TYPE_2_BY_COLUMN (unique_key id, columns v, invalidate_hard_deletes true)",
        ),
    ] {
        project.write_model(&format!("MODEL (name s.{name}, kind {kind}, {checks});\n{query}"));
    }
    for engine in [Engine::Postgres, Engine::DuckDb] {
        let scripts =
            built(&project, engine).into_iter().filter(|(path, _)| path.starts_with("models/"));
        let scripts: String = scripts.map(|(path, sql)| format!("==> {path}\n{sql}\n")).collect();
        insta::assert_snapshot!(engine.name(), scripts);
    }
}

#[test]
fn the_same_project_gives_the_same_bytes_anywhere_and_no_credentials() {
    for engine in [Engine::Postgres, Engine::DuckDb] {
        let here = built(&Project::fixture("shop"), engine);
        let (original, there) = (Project::fixture("shop"), Project::empty());
        for file in Project::files_under(original.root()).iter().rev() {
            there.write(file.as_str(), original.read(file.as_str()));
        }
        let secrets = "database: shop\n      user: someone\n      password: hunter2\n";
        there.write(
            "config.yaml",
            original.read("config.yaml").replace("database: shop\n", secrets),
        );
        let mut build = vulcanc();
        build.args(["build", there.root().as_str(), "--gateway", engine.name()]);
        Outcome::of(build.env("TZ", "Pacific/Kiritimati").env("RAYON_NUM_THREADS", "1")).succeeds();
        assert!(bundle(&there, engine) == here, "{engine}");
        let today = jiff::Timestamp::now().strftime("%F").to_string();
        assert!(here.values().all(|text| !text.contains(&today)));
    }
}

#[test]
fn adding_a_model_leaves_the_other_scripts_alone() {
    let project = Project::fixture("shop");
    let before = built(&project, Engine::Postgres);
    project.write_model("MODEL (name bronze.aaa, kind FULL); SELECT sku FROM bronze.products");
    let after = built(&project, Engine::Postgres);
    let changed = after
        .keys()
        .filter(|&path| path.starts_with("models/") && before.get(path) != after.get(path));
    assert_eq!(changed.collect::<Vec<_>>(), ["models/bronze/aaa.sql"]);
}

#[test]
fn moving_a_models_file_changes_no_fingerprint() {
    let project = Project::fixture("shop");
    let fingerprints = || {
        project.build(Engine::Postgres).succeeds();
        let manifest = project.manifest(Engine::Postgres);
        let models = manifest["models"].as_object().unwrap().values();
        models.map(|model| model["fingerprint"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let before = fingerprints();
    std::fs::rename(project.root().join("models/bronze"), project.root().join("models/moved"))
        .unwrap();
    assert_eq!(fingerprints(), before);
}
