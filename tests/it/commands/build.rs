//! The bundle's folder: what a build writes and removes, and what a run accepts.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::json;
use vulcanc::dialect::Engine::DuckDb;

use super::{json, two_models};
use crate::support::Project;

const MANIFEST: &str = "build/duckdb/manifest.json";
const SCRIPT: &str = "build/duckdb/models/s/a.sql";

/// Every file under `build`, with its inode and its text.
pub fn snapshot(project: &Project) -> BTreeMap<String, (u64, String)> {
    let paths = Project::files_under(&project.root().join("build"));
    let paths = paths.iter().map(|path| format!("build/{path}"));
    let inode = |path: &str| project.root().join(path).metadata().unwrap().ino();
    paths.map(|path| (path.clone(), (inode(&path), project.read(&path)))).collect()
}

fn built() -> Project {
    let project = two_models();
    project.build(DuckDb).succeeds();
    project
}

fn remove(project: &Project, path: &str) {
    fs::remove_file(project.root().join(path)).unwrap();
}

#[test]
fn only_the_files_that_changed_are_written() {
    let project = built();
    let before = snapshot(&project);
    project.build(DuckDb).succeeds_with(&["0 files written"]);
    assert_eq!(snapshot(&project), before);

    project.write_model("MODEL (name s.a, kind FULL, tags (core));\nSELECT 2 AS id");
    let report = json(&project.vulcanc(&["build", "--format", "json"]));
    let after = snapshot(&project);
    let rewritten: Vec<_> = after.keys().filter(|path| after[*path].0 != before[*path].0).collect();
    assert_eq!(report["bundles"][0]["written"], rewritten.len());
    assert_eq!(
        rewritten.iter().filter(|path| path.contains("/models/")).collect::<Vec<_>>(),
        [&SCRIPT]
    );
}

#[test]
fn stale_scripts_go_and_the_users_files_stay() {
    let project = built();
    project.write("build/duckdb/NOTES.md", "mine");
    project.write("build/duckdb/models/s/mine.sql", "mine");
    remove(&project, "models/t.b.sql");
    project.build(DuckDb).succeeds_with(&["1 removed", "mine.sql is no script of this build"]);
    assert!(!project.root().join("build/duckdb/models/t").exists());
    assert_eq!(project.read("build/duckdb/NOTES.md"), "mine");
    assert_eq!(project.read("build/duckdb/models/s/mine.sql"), "mine");
}

#[test]
fn a_damaged_manifest_gets_nothing_of_the_users_removed() {
    let project = built().file("keep/x.sql", "mine").file("build/duckdb/own.txt", "mine too");
    symlink(project.root().join("keep"), project.root().join("build/duckdb/link")).unwrap();
    let mut manifest = project.manifest(DuckDb);
    let absolute = project.root().join("keep/x.sql");
    for path in ["../../keep/x.sql", absolute.as_str(), "link/x.sql", "own.txt"] {
        manifest["files"][path] = json!(vulcanc::bundle::hash("mine"));
    }
    project.write(MANIFEST, manifest.to_string());
    project.vulcanc(&["run", "build/duckdb"]).fails_with(&["outside the bundle"]);
    project.build(DuckDb).succeeds();
    assert_eq!(project.read("keep/x.sql"), "mine");
    assert_eq!(project.read("build/duckdb/own.txt"), "mine too");
}

#[test]
fn a_users_file_is_never_overwritten() {
    for name in ["run.sql", "manifest.json", "models/s/a.sql"] {
        let path = format!("build/duckdb/{name}");
        let project = two_models().file(&path, "{\"files\": {}}");
        let before = snapshot(&project);
        project.build(DuckDb).fails_with(&[&path, "is in the way"]);
        assert_eq!(snapshot(&project), before);
    }
}

#[test]
fn a_folder_that_cannot_be_written_leaves_the_old_bundle_whole() {
    let project = built();
    let before = snapshot(&project);
    project.write_model("MODEL (name s.a, kind FULL);\nSELECT 2 AS id");
    project.write_model("MODEL (name t.b, kind VIEW);\nSELECT id + 1 AS id FROM s.a");
    let folder = project.root().join("build/duckdb/models/t");
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o555)).unwrap();
    project.build(DuckDb).fails_with(&["models/t", "read-only"]);
    assert_eq!(snapshot(&project), before);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn building_again_settles_a_merge_conflict() {
    let project = built();
    let clean = project.read(MANIFEST);
    let conflict = "\n<<<<<<< ours\n  \"x\": 1,\n=======\n  \"x\": 2,\n>>>>>>> theirs\n";
    project.write(MANIFEST, clean.replacen('\n', conflict, 1));
    project.write(SCRIPT, conflict);
    project.vulcanc(&["run", "build/duckdb"]).fails_with(&["not a vulcanc manifest"]);
    project.build(DuckDb).succeeds();
    assert_eq!(project.read(MANIFEST), clean);
    project.vulcanc(&["build", "--check"]).succeeds();
}

#[test]
fn check_shows_why_the_bundle_is_out_of_date_and_writes_nothing() {
    two_models().vulcanc(&["build", "--check"]).fails_with(&["does not exist"]);
    let project = built();
    project.vulcanc(&["build", "--check"]).succeeds_with(&["up to date"]);
    let before = snapshot(&project);
    project.write_model("MODEL (name s.a, kind FULL);\nSELECT 42 AS id");
    project.write_model("MODEL (name s.new, kind FULL);\nSELECT 1 AS id");
    remove(&project, "models/t.b.sql");
    let outcome = project.vulcanc(&["build", "--check"]);
    assert_eq!(outcome.code, Some(1));
    let text = outcome.fails_with(&[
        "missing build/duckdb/models/s/new.sql",
        "stale   build/duckdb/models/t/b.sql",
    ]);
    let shows =
        |sign, sql| text.lines().any(|line| line.trim().starts_with(sign) && line.contains(sql));
    assert!(shows('-', "SELECT 1 AS id") && shows('+', "SELECT 42 AS id"), "{text}");
    assert_eq!(snapshot(&project), before);
}

#[test]
fn a_run_names_each_script_that_was_edited_added_or_lost() {
    let project = built();
    project.write(SCRIPT, project.read(SCRIPT).replace("SELECT 1", "SELECT 2"));
    project.write("build/duckdb/models/s/extra.sql", "SELECT 1");
    remove(&project, "build/duckdb/models/t/b.sql");
    project.vulcanc(&["run", "build/duckdb"]).fails_with(&[
        "models/s/a.sql was edited",
        "models/s/extra.sql was added",
        "models/t/b.sql is missing",
    ]);
    assert!(!project.root().join("warehouse.duckdb").exists());
}

#[test]
fn a_newer_format_is_refused_whatever_its_shape() {
    let project = built().file(MANIFEST, "{\"format_version\": 99, \"models\": []}");
    project.vulcanc(&["run", "build/duckdb"]).fails_with(&["format version 99", "upgrade vulcanc"]);
}

#[test]
fn a_checkout_with_windows_line_ends_is_the_same_bundle() {
    let project = built();
    for (path, (_, text)) in snapshot(&project) {
        project.write(&path, text.replace('\n', "\r\n"));
    }
    project.vulcanc(&["build", "--check"]).succeeds();
    project.vulcanc(&["run", "build/duckdb"]).succeeds_with(&["2 published"]);
}

#[test]
fn running_a_project_leaves_its_committed_bundle_alone() {
    let project = built();
    let before = snapshot(&project);
    project.write_model("MODEL (name s.a, kind FULL);\nSELECT 2 AS id");
    project.vulcanc(&["run"]).succeeds();
    assert_eq!(snapshot(&project), before);
}

#[test]
fn a_folder_of_bundles_is_told_from_a_bundle() {
    let project = Project::new().model("MODEL (name s.one, kind FULL); SELECT 1 AS id");
    project.vulcanc(&["build", "--dialect", "mysql"]).succeeds();
    project.vulcanc(&["run", "build"]).fails_with(&["a bundle for each dialect", "build/mysql"]);
}
