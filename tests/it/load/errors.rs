//! Broken input: one pass reports all of it, and nothing else.

use vulcanc::compile::Options;

use super::{load_with, names, report, try_load};
use crate::support::Project;

fn on_postgres() -> Options {
    Options { gateway: Some("postgres".into()), ..Options::default() }
}

#[test]
fn every_fault_of_a_header_is_reported() {
    let sql = "MODEL (
  name a.b
  kind INCREMENTAL_BY_TIME_RANGE (time_column day, batch_size 0, lookbak 1),
  ownr 'x',
  lookback 1,
  cron '0 25 * * *',
  cron_tz 'Europe/Berln',
  start '2024-02-30',
  tags 'a', 'b',
  description ‘curly quotes’,
  columns (id),
  audits (not_null(id)),
  enabled maybe
);
SELECT 1";
    insta::assert_snapshot!(report(&Project::new().file("models/b.sql", sql)));
}

#[test]
fn broken_files_are_named() {
    let nested = format!("MODEL (name a.deep); SELECT {}", "(".repeat(100_000));
    let files: [(&str, &[u8]); 14] = [
        ("models/binary.sql", b"PK\x03\x04\0\0"),
        ("models/latin1.sql", b"MODEL (name a.l);\nSELECT 'caf\xe9'"),
        ("models/cut_header.sql", b"MODEL (\n  name a.c,\n  description 'cut"),
        ("models/cut_query.sql", b"MODEL (name a.q);\nSELECT lower(a"),
        ("models/deep.sql", nested.as_bytes()),
        ("models/headless.sql", b"SELECT 1"),
        ("models/kind.sql", b"MODEL (name a.k, kind FUL); SELECT 1"),
        ("models/no_key.sql", b"MODEL (name a.u, kind INCREMENTAL_BY_UNIQUE_KEY); SELECT 1"),
        ("models/no_query.sql", b"MODEL (name a.n);\nSELCT 1"),
        ("models/two_queries.sql", b"MODEL (name a.t);\nSELECT 1;\nSELECT 2"),
        ("models/jinja.sql", b"MODEL (name a.j);\nJINJA_QUERY_BEGIN;\nSELECT 1"),
        ("audits/a.sql", b"AUDIT (name lonely);"),
        ("inputs.yaml", b"- name: raw.a\n  colums: {a: INT}\n- name: raw.a\n- columns: {}"),
        ("external_models/x.yaml", b"- name: 'raw.b"),
    ];
    let project =
        files.into_iter().fold(Project::new(), |project, (path, bytes)| project.file(path, bytes));
    insta::assert_snapshot!(report(&project));
}

#[test]
fn brackets_are_no_kind() {
    assert!(
        report(&Project::new().model("MODEL (name a.b, kind (a) b); SELECT 1"))
            .contains("expected a kind")
    );
}

#[test]
fn an_oversized_file_is_refused() {
    let project = Project::new().file("models/dump.sql", vec![b' '; 17 << 20]);
    assert!(report(&project).starts_with("error: `models/dump.sql` is larger than 16 MB"));
}

#[test]
fn a_broken_model_or_audit_causes_no_errors_in_others() {
    let project = Project::new()
        .model("MODEL (name a.parent, kind FUL); SELECT 1 AS id")
        .model("MODEL (name a.child, depends_on (a.parent), audits (own)); SELECT @STAR(a.parent) FROM a.parent")
        .file("audits/own.sql", "AUDIT (name own); SELECT (");
    let mut found = vulcanc::diagnostic::Diagnostics::default();
    vulcanc::compile::analyse(project.root(), &Options::default(), &mut found);
    let messages: Vec<_> = found.sorted().into_iter().map(|found| found.message).collect();
    assert_eq!(messages, ["this `(` is never closed", "unknown kind `FUL`"]);
}

#[test]
fn quotes_tell_names_apart_on_postgres_and_not_on_duckdb() {
    let project = Project::new()
        .file("models/a.sql", "MODEL (name S.ITEM); SELECT 1")
        .file("models/b.sql", "MODEL (name s.\"Item\"); SELECT 1")
        .file("models/c.sql", "MODEL (name \"a.b\"); SELECT 1");
    let loaded = load_with(&project, &on_postgres());
    assert_eq!(names(&loaded), ["a.b", "s.Item", "s.item"]);
    assert_eq!(loaded.models[0].name.schema, None);
    insta::assert_snapshot!(report(&project));
}

#[test]
fn names_are_measured_in_bytes() {
    let fits = Project::new().model(&format!("MODEL (name s.{}); SELECT 1", "x".repeat(63)));
    load_with(&fits, &on_postgres());
    let long = "é".repeat(32);
    let project =
        Project::new().model(&format!("MODEL (name s.{long}, columns ({long} INT)); SELECT 1"));
    let (_, report) = try_load(&project, &on_postgres());
    assert_eq!(report.matches("this name is 64 bytes long, and postgres keeps 63").count(), 2);
}
