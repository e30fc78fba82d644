//! The manifest's JSON Schema.

use vulcanc::dialect::Engine;
use vulcanc::manifest::Manifest;

use super::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/manifest.schema.json");

const VALIDATE: &str = "import json, sys, jsonschema
jsonschema.validate(*(json.load(open(path)) for path in sys.argv[1:]))";

#[test]
fn the_committed_schema_is_current() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Manifest)).unwrap() + "\n";
    if std::env::var_os("VULCANC_WRITE_SCHEMA").is_some() {
        std::fs::write(PATH, &schema).unwrap();
    }
    let committed = std::fs::read_to_string(PATH).unwrap();
    assert!(
        committed == schema,
        "run this test with VULCANC_WRITE_SCHEMA=1, and commit the result"
    );
}

#[test]
fn a_real_manifest_meets_the_schema_and_a_damaged_one_does_not() {
    let project = Project::fixture("shop");
    project.build(Engine::DuckDb).succeeds();
    let validate = |path: &str| {
        Outcome::of(
            Command::new("python3").args(["-c", VALIDATE, path, PATH]).current_dir(project.root()),
        )
    };
    validate("build/duckdb/manifest.json").succeeds();
    project.write(
        "damaged.json",
        project.read("build/duckdb/manifest.json").replace("\"depends_on\"", "\"parents\""),
    );
    validate("damaged.json").fails_with(&["'depends_on' is a required property"]);
}
