//! Whatever is wrong with a project, the error names the file and the old bundle stays.

use vulcanc::dialect::Engine::DuckDb;

use super::build::snapshot;
use super::two_models;

#[test]
fn broken_input_is_named_and_leaves_the_old_bundle_intact() {
    let header = "MODEL (name s.x, kind FULL);\n";
    let nested = |open: &str, close: &str| open.repeat(100_000) + "1" + &close.repeat(100_000);
    let query = |expression: String| format!("{header}SELECT {expression} AS id").into_bytes();
    let model = "models/x.sql";
    let cases: Vec<(&str, &str, Vec<u8>)> = vec![
        ("a truncated header", model, b"MODEL (name s.x, ki".into()),
        ("a truncated query", model, format!("{header}SELECT id FROM s.a WHERE").into()),
        ("a truncated string", model, format!("{header}SELECT 'abc").into()),
        ("an unknown key", model, b"MODEL (name s.x, knid FULL); SELECT 1 AS id".into()),
        ("an unknown kind", model, b"MODEL (name s.x, kind FULLY); SELECT 1 AS id".into()),
        ("an unknown macro", model, query("@nope(1)".into())),
        ("a missing seed", model, b"MODEL (name s.x, kind SEED (path 'no.csv'));".into()),
        ("a binary file", model, (0..=255).cycle().take(5000).collect()),
        ("deep brackets", model, query(nested("(", ")"))),
        ("deep macros", model, query(nested("@IF(TRUE, ", ")"))),
        ("deep CASE", model, query(nested("CASE WHEN TRUE THEN ", " END"))),
        ("a deep header", model, format!("MODEL (name s.x, tags {});", nested("(", ")")).into()),
        ("deep YAML", "external_models.yaml", nested("[", "]").into()),
        ("truncated YAML", "external_models.yaml", b"- name: 'raw.".into()),
        ("a binary config", "config.yaml", (0..=255).collect()),
    ];
    for (case, path, content) in cases {
        let project = two_models();
        project.build(DuckDb).succeeds();
        let before = snapshot(&project);
        project.write_model("MODEL (name s.a, kind FULL); SELECT 2 AS id");
        project.write(path, content);
        let outcome = project.vulcanc(&["build"]);
        assert_eq!(outcome.code, Some(1), "{case}: {}", outcome.text());
        assert!(outcome.stderr.contains(path), "{case}: {}", outcome.text());
        assert!(outcome.stderr.len() < 3000, "{case} gave {} bytes", outcome.stderr.len());
        assert_eq!(snapshot(&project), before, "{case}");
    }
}
