//! Trying a change beside production.

use super::*;

fn child(columns: &str) -> String {
    format!(
        "MODEL (name s.child, kind FULL, grain id, audits (not_null(columns := (id)))); SELECT {columns} FROM s.daily"
    )
}

const IN_DEV: [&str; 5] = ["run", "--env", "dev", "--select", "s.child"];

#[test]
fn one_changed_model_costs_one_model_and_its_rows_can_be_compared() {
    let project = Project::new().model(&daily("", "a, b")).model(&child("id, a, b"));
    once_deployed(&project, RUNNERS, |w| {
        w.vulcanc(&["diff", "--data", "prod", "dev"]).fails_with(&["no model has run in both"]);
        w.edit().write_model(&child("id * id AS id, nullif(a, 10) AS a, b, 1 AS c"));
        w.vulcanc(&IN_DEV).succeeds();
        w.expect(
            "SELECT table_name FROM information_schema.tables WHERE table_schema = 's__dev'",
            &["child"],
        );
        w.expect("SELECT id, a FROM s.child", &["1|10", "2|20"]);
        diff(w, &["--env", "dev", "--select", "s.child"]).succeeds_with(&["No model changes"]);

        let text = stdout(w.vulcanc(&["diff", "--data", "prod", "dev", "s.child"]));
        insta::allow_duplicates! {
            insta::assert_snapshot!(text, @r"
            s.child: 2 rows in prod, 2 in dev
                1 added, 1 removed, 1 changed, by id
                values differ in: a (1)
                columns added: c
                + id: 4, a: 20, b: y
                ~ id: 1, a: 10 -> NULL
                - id: 2, a: 20, b: y
            ");
        }
        let same = json(w.vulcanc(&["diff", "--data", "prod", "prod", "--format", "json"]));
        assert_eq!([&same["models"][0]["old_rows"], &same["models"][0]["removed"]], [2, 0]);

        w.vulcanc(&["prune", "--env", "dev", "--all"]).succeeds_with(&["Dropped s__dev.child"]);
        w.expect("SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('s', 's__dev')", &["s"]);
        w.expect("SELECT name FROM _vulcan.models", &["s.child", "s.daily"]);
    });
}

#[test]
fn rejected_rows_stay_outside_production() {
    let project = Project::new().except(&[Engine::Trino], "it keeps the staged rows instead");
    once_deployed(&project.model(&daily("", "a")).model(&child("id, a")), RUNNERS, |w| {
        w.edit().write_model(&child("nullif(id, 2) AS id, a"));
        w.vulcanc(&["run", "--select", "s.child"]).fails_with(&["not_null"]);
        w.expect_nothing_in("_vulcan.rejected");
        w.vulcanc(&IN_DEV).fails_with(&["not_null"]);
        let key = if w.is_postgres() { "a" } else { "$.a" };
        w.expect(
            &format!("SELECT model, data ->> '{key}' FROM _vulcan.rejected"),
            &["s__dev.child|20"],
        );
    });
}

#[test]
fn the_suffix_can_go_on_the_table() {
    let project = Project::new()
        .config("environment_suffix_target: table\n")
        .model(&daily("", "a"))
        .model(&child("id"));
    once_deployed(&project, RUNNERS, |w| {
        w.vulcanc(&["run", "--env", "dev", "--execution-time", LATER]).succeeds();
        w.expect("SELECT id FROM s.child__dev", &["1", "2", "3"]);
        w.expect("SELECT id FROM s.child", &["1", "2"]);
    });
}

#[test]
fn an_environment_s_procedures_go_with_it() {
    let routes: Routes = (&[PostgresRunner, MySqlRunner], "it has no procedures, or no driver");
    let project = Project::new().model(&daily("", "a")).model(&child("id"));
    once_deployed(&project, routes, |w| {
        let engine = w.route.engine().name();
        let installed = "SELECT routine_name FROM information_schema.routines \
            WHERE routine_name LIKE '%.%' OR routine_name LIKE 'run\\_%' OR routine_name LIKE 'vulcan\\_step%'";
        let mut install = |environment: &str| {
            w.project().vulcanc(&["build", "--gateway", engine, "--env", environment]).succeeds();
            let script = w.project().read(&format!("build/{engine}/procedures.sql"));
            w.send(&script, Times::at(NOW)).succeeds();
            w.rows(installed)
        };
        install("prod");
        let others = install("dev2");
        assert!(install("dev").len() >= others.len() + 5);
        w.vulcanc(&["run", "--env", "dev", "--execution-time", NOW]).succeeds();
        w.vulcanc(&["prune", "--env", "dev", "--all"])
            .succeeds_with(&["Dropped s__dev.child", " procedures"]);
        assert_eq!(w.rows(installed), others);
    });
}
