//! The reports of `check`, `lineage` and `dag`.

use super::{project, with_query};
use crate::support::Project;

fn layered() -> Project {
    project()
        .model("MODEL (name s.paid, kind FULL); SELECT id, amount, note FROM raw.orders WHERE amount > 0")
        .model("MODEL (name s.total); SELECT sum(p.amount * r.rate) AS total FROM s.paid AS p, fx.rates AS r")
        .model("MODEL (name s.top); SELECT p.id, t.total FROM s.paid AS p JOIN s.total AS t ON p.amount > t.total")
}

fn transcript(project: &Project, commands: &[&str]) -> String {
    let run = |command: &&str| {
        let outcome = project.vulcanc(&command.split(' ').collect::<Vec<_>>());
        format!(
            "$ vulcanc {command}\n{}{}[{}]\n\n",
            outcome.stderr,
            outcome.stdout,
            outcome.code.unwrap()
        )
    };
    commands.iter().map(run).collect()
}

#[test]
fn check_reports_as_text_json_and_annotations() {
    let broken = with_query("SELECT amout, 100 % 7 AS n FROM raw.orders");
    let commands = ["check", "check --format json", "check --format github"];
    insta::assert_snapshot!(
        transcript(&broken, &commands) + &transcript(&layered(), &commands[..2])
    );
}

#[test]
fn errors_stop_a_build_and_warnings_stop_only_a_strict_check() {
    with_query("SELECT amout FROM raw.orders")
        .vulcanc(&["build"])
        .fails_with(&["did you mean `amount`?"]);
    let warned = project().model("MODEL (name s.m, grains (gone)); SELECT 1 AS id");
    warned.vulcanc(&["check"]).succeeds_with(&["1 warning"]);
    warned.vulcanc(&["check", "--strict"]).fails_with(&["1 warning"]);
}

#[test]
fn lineage_of_models_and_columns() {
    insta::assert_snapshot!(transcript(
        &layered(),
        &[
            "lineage s.top",
            "lineage S.Paid.Amount",
            "lineage s.top.total --upstream --depth 1",
            "lineage fx.rates.rate --downstream",
            "lineage s.total.total --format json",
            "lineage s.paid.amout",
            "lineage s.piad",
        ]
    ));
}

#[test]
fn dag_in_every_format() {
    let commands =
        ["dag", "dag --format dot", "dag --format mermaid", "dag --select s.total+ --format json"];
    insta::assert_snapshot!(transcript(&layered(), &commands));
}
