//! Declarations of external tables, and audit files.

use vulcanc::project::Kind;

use super::{load, names, report};
use crate::support::Project;

#[test]
fn the_entry_for_the_gateway_wins_and_assertion_arguments_are_sql() {
    let project = Project::new()
        .file("external_models.yaml", "- name: never.read")
        .file("external_models/empty.yaml", "")
        .file(
            "inputs.yaml",
            r#"
- name: crm.accounts
  columns: {old: INT}
- name: '"warehouse"."CRM"."accounts"'
  gateway: DuckDB
  description: "CRM's export"
  columns: {Id: INT, Sales Total: "DECIMAL(10, 2)"}
  column_descriptions: {Id: The key}
  assertions:
    - {name: not_null, columns: "[id, email]"}
    - {name: accepted_values, column: tier, is_in: [gold, 2]}
- name: crm.elsewhere
  gateway: postgres
"#,
        );
    let loaded = load(&project);
    assert_eq!(names(&loaded), ["crm.accounts"]);
    let table = &loaded.models[0];
    assert!(matches!(table.kind, Kind::External));
    assert_eq!(table.docs.description.as_deref(), Some("CRM's export"));
    assert_eq!(table.docs.columns["id"].description.as_deref(), Some("The key"));
    let columns: Vec<_> =
        table.columns.iter().map(|column| (&*column.name, &*column.data_type)).collect();
    assert_eq!(columns, [("id", "INT"), ("sales total", "DECIMAL(10, 2)")]);
    let arguments = table.body.assertions.iter().flat_map(|call| &call.arguments);
    let arguments: Vec<_> = arguments
        .map(|(key, value)| format!("{} := {value} at {}", key.name, value.origin()))
        .collect();
    assert_eq!(
        arguments,
        [
            "columns := [id, email] at inputs.yaml:10",
            "column := tier at inputs.yaml:11",
            "is_in := ('gold', 2) at inputs.yaml:11"
        ]
    );
}

#[test]
fn a_model_wins_over_a_stale_declaration() {
    let project =
        Project::new().model("MODEL (name a.b); SELECT 1").file("schema.yaml", "- name: a.b");
    assert!(
        report(&project).starts_with("warning: `a.b` is a model, so this declaration is not used")
    );
}

#[test]
fn an_audit_file_holds_callable_and_standalone_audits() {
    let project = Project::new().file(
        "audits/all.sql",
        "AUDIT (name Below_Cap, defaults (cap = 100)); @DEF(x, 1); SELECT * FROM @this_model;
         AUDIT (name fresh, standalone true, cron '@hourly', depends_on (a.b)); SELECT 1;
         AUDIT (name later, standalone true, skip true); SELECT 1",
    );
    let loaded = load(&project);
    let audit = &loaded.audits["below_cap"];
    assert_eq!(
        (audit.blocking, audit.defaults["cap"].as_str(), audit.definitions.len()),
        (true, "100", 1)
    );
    assert_eq!(names(&loaded), ["fresh"]);
    assert!(matches!(loaded.models[0].kind, Kind::Audit));
    assert_eq!(loaded.models[0].depends_on[0].0.to_string(), "a.b");
}

#[test]
fn a_standalone_assertion_on_this_model_can_only_be_called() {
    let project = Project::new().file(
        "assertions/a.sql",
        "ASSERTION (name a, standalone true, dimension validity); SELECT * FROM @this_model",
    );
    let (loaded, report) = super::try_load(&project, &Default::default());
    assert!(report.starts_with("warning: this audit cannot stand alone"), "{report}");
    let loaded = loaded.unwrap();
    assert!(loaded.models.is_empty() && !loaded.audits["a"].blocking);
}

#[test]
fn generated_names_have_double_quotes_in_every_dialect() {
    let project = Project::empty()
        .file("config.yaml", "model_defaults: {dialect: databricks}")
        .file("inputs.yaml", r#"- name: '"lake"."crm"."accounts"'"#);
    assert_eq!(names(&load(&project)), ["lake.crm.accounts"]);
}
