//! What a migration does to each kind of model.

use super::*;
use crate::support::portable::needs_adapting;

#[test]
fn a_changed_query_rebuilds_history_with_its_children_and_keeps_the_old_rows() {
    let project = Project::new()
        .model(&daily("", "a"))
        .model("MODEL (name s.keyed, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)); SELECT id, a FROM s.daily")
        .model("MODEL (name s.total, kind VIEW); SELECT sum(a) AS a FROM s.keyed");
    once_deployed(&project, ROUTES, |w| {
        w.execute("DELETE FROM src WHERE id = 1");
        w.edit().write_model(&daily("", "a * 2 AS a"));
        w.try_run(Times::at(NOW)).fails_with(&["s.daily", "--migrate"]);
        w.expect("SELECT id, a FROM s.daily", &["1|10", "2|20"]);

        migrate(w, NOW, &[]).succeeds();
        w.expect("SELECT id, a FROM s.keyed", &["2|40"]);
        w.expect("SELECT a FROM s.total", &["40"]);
        let [copy] = w
            .rows("SELECT target FROM _vulcan.retired WHERE model = 's.daily'")
            .try_into()
            .unwrap();
        w.expect(&format!("SELECT id, a FROM {copy}"), &["1|10", "2|20"]);
        diff(w, &[]).succeeds_with(&["No model changes"]);
        w.run_at(LATER);
        w.expect("SELECT id, a FROM s.daily", &["2|40", "3|60"]);
    });
}

#[test]
fn scd2_history_survives_a_new_column_and_is_rebuilt_only_if_the_model_allows_it() {
    let model = |settings: &str, columns: &str| {
        format!(
            "MODEL (name s.history, kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns *{settings}));
             SELECT id, b{columns} FROM src WHERE id = 1"
        )
    };
    once_deployed(&Project::new().model(&model("", "")), ROUTES, |w| {
        w.execute("UPDATE src SET b = 'gold'");
        w.run_at(LATER);
        // Nothing but a run can tell the type of `a`.
        w.edit().write_model(&model("", ", 'n' AS zone, a"));
        migrate(w, "2030-03-05", &[]).succeeds();
        let versions = ["x|NULL|NULL|false", "gold|NULL|NULL|false", "gold|n|11|true"];
        let query = "SELECT b, zone, a + 1, valid_to IS NULL FROM s.history";
        w.expect(query, &versions);

        let restate = [
            "run",
            "--select",
            "s.history",
            "--start",
            "2030-03-01",
            "--execution-time",
            "2030-03-06",
        ];
        drop(match w.route {
            SparkScript => w.try_run(Times::at("2030-03-06").window("2030-03-01", "")),
            _ => w.vulcanc(&restate),
        });
        w.edit().write_model(&model(", forward_only false", ", 'n' AS zone, a + 0 AS a"));
        migrate(w, "2030-03-07", &[]).succeeds();
        w.expect(query, &versions);

        w.edit().write_model(&model(
            ", forward_only false, disable_restatement false",
            ", 's' AS zone, a",
        ));
        migrate(w, "2030-03-08", &[]).succeeds();
        w.expect(query, &["gold|s|11|true"]);
        let copy = retired_table(w);
        w.expect(&format!("SELECT count(*) FROM {copy}"), &["3"]);
    });
}

#[test]
fn a_forward_only_model_gains_columns_and_loses_none_unless_told_to() {
    let model = |columns| daily(", forward_only true", columns);
    once_deployed(&Project::new().model(&model("a::BIGINT AS a, b::TEXT AS b")), ROUTES, |w| {
        w.edit().write_model(&model("a::INT AS a, 7 AS c"));
        let change = &json(diff(w, &["--format", "json"]))["changes"][0];
        assert_eq!(change["columns"]["added"][0]["name"], "c");
        assert_eq!(change["columns"]["dropped"][0]["name"], "b");
        assert_eq!(change["columns"]["retyped"][0]["widens"], false);
        assert_eq!(change["hazards"][0], "drops_data");
        migrate(w, LATER, &[]).fails_with(&["destructive to b, a", "--allow-destructive"]);
        w.expect("SELECT * FROM s.daily", &["1|2030-03-01|10|x", "2|2030-03-02|20|y"]);

        w.edit().write_model(&model("7 AS c, a::BIGINT AS a, b::TEXT AS b"));
        migrate(w, LATER, &[]).succeeds();
        w.expect("SELECT id, b, c FROM s.daily", &["1|x|NULL", "2|y|NULL", "3|z|7"]);
        w.expect_nothing_in("_vulcan.retired");

        w.edit().write_model(&model("a::INT AS a, 7 AS c"));
        migrate(w, LATER, &["--allow-destructive"]).succeeds();
        w.expect(
            "SELECT * FROM s.daily",
            &["1|2030-03-01|10|NULL", "2|2030-03-02|20|NULL", "3|2030-03-03|30|7"],
        );
        let copy = retired_table(w);
        w.expect(&format!("SELECT b FROM {copy}"), &["x", "y", "z"]);
    });
}

#[test]
fn each_policy_on_change_is_honoured() {
    type RowsOrError = Result<&'static [&'static str], &'static str>;
    let cases: [(&str, &str, RowsOrError); 6] = [
        ("on_destructive_change allow", "b::TEXT AS b", Ok(&["1|2030-03-01|x", "3|2030-03-03|z"])),
        ("on_destructive_change warn", "b::TEXT AS b", Ok(&["1|2030-03-01|x", "3|2030-03-03|z"])),
        (
            "on_destructive_change ignore",
            "b::TEXT AS b",
            Ok(&["1|2030-03-01|10|x", "3|2030-03-03|NULL|z"]),
        ),
        (
            "on_additive_change ignore",
            "a::INT AS a, b::TEXT AS b, 7 AS c",
            Ok(&["1|2030-03-01|10|x", "3|2030-03-03|30|z"]),
        ),
        ("on_additive_change error", "a::INT AS a, b::TEXT AS b, 7 AS c", Err("adds or widens c")),
        ("on_additive_change error", "a::BIGINT AS a, b::TEXT AS b", Err("adds or widens a")),
    ];
    for (policy, columns, expected) in cases {
        let model = |columns| daily(&format!(", forward_only true, {policy}"), columns);
        let refusing =
            if policy == "on_additive_change ignore" { &[Engine::Trino][..] } else { &[] };
        let project =
            Project::new().except(refusing, "`on_additive_change ignore` does not compile");
        once_deployed(&project.model(&model("a::INT AS a, b::TEXT AS b")), RUNNERS, |w| {
            w.edit().write_model(&model(columns));
            let outcome = migrate(w, LATER, &[]);
            assert_eq!(
                outcome.stderr.contains("warning"),
                policy.ends_with("warn"),
                "{policy}: {outcome:?}"
            );
            match expected {
                Ok(rows) => w.expect("SELECT * FROM s.daily WHERE id <> 2", rows),
                Err(phrase) => drop(outcome.fails_with(&[phrase])),
            }
        });
    }
}

#[test]
fn values_of_an_unknown_type_are_never_rounded_into_the_old_column() {
    let model = |columns| daily(", forward_only true", columns);
    once_deployed(&Project::new().model(&model("a")), RUNNERS, |w| {
        w.edit().write_model(&model("a * 0.25 AS a"));
        migrate(w, LATER, &[]).succeeds();
        w.expect("SELECT (a * 10)::INT FROM s.daily", &["100", "200", "75"]);
    });
}

#[test]
fn a_view_loses_a_column_and_becomes_a_table_under_its_child() {
    let project = Project::new()
        .model("MODEL (name s.v, kind VIEW); SELECT id, b FROM src")
        .model("MODEL (name s.child, kind VIEW); SELECT * FROM s.v")
        .model("MODEL (name s.other, kind VIEW); WITH v AS (SELECT * FROM s.v) SELECT max(id) AS id FROM v");
    once_deployed(&project, ROUTES, |w| {
        for (kind, object) in [("VIEW", "VIEW"), ("FULL", "BASE TABLE"), ("VIEW", "VIEW")] {
            w.edit().write_model(&format!("MODEL (name s.v, kind {kind}); SELECT id FROM src"));
            migrate(w, NOW, &[]).succeeds();
            w.expect("SELECT * FROM s.child", &["1", "2", "3"]);
            w.expect("SELECT * FROM s.other", &["3"]);
            assert_eq!(objects(w), ["child|VIEW", "other|VIEW", &format!("v|{object}")]);
        }
    });
}

#[test]
fn other_peoples_views_and_grants_outlive_a_rebuild_or_stop_it() {
    let project = Project::new().model(&daily("", "a::INT AS a, b"));
    once_deployed(&project, (&[Psql, PostgresRunner], POSTGRES_ONLY), |w| {
        w.execute("CREATE VIEW theirs AS SELECT a FROM s.daily; GRANT SELECT ON s.daily, theirs TO PUBLIC");
        w.edit().write_model(&daily("", "a::BIGINT + 1 AS a"));
        migrate(w, NOW, &[]).succeeds();
        w.expect("SELECT a FROM theirs", &["11", "21"]);
        w.expect("SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'PUBLIC' AND table_schema IN ('s', 'public')", &["daily", "theirs"]);

        w.edit().write_model(&daily("", "b"));
        migrate(w, NOW, &[]).fails_with(&["would break theirs"]);
        w.expect("SELECT a FROM theirs", &["11", "21"]);
    });
}

#[test]
fn a_rebuilt_table_takes_its_querys_order_unless_that_would_cost_an_index() {
    let project = Project::new().model(&daily("", "a::INT AS a"));
    once_deployed(&project, (&[Psql], POSTGRES_ONLY), |w| {
        w.execute(
            "COMMENT ON COLUMN s.daily.a IS 'Theirs.'; CREATE VIEW theirs AS SELECT a FROM s.daily",
        );
        w.edit().write_model(&daily("", "b, a::INT AS a"));
        migrate(w, NOW, &[]).succeeds();
        w.expect(
            "SELECT * FROM s.daily JOIN theirs USING (a) WHERE id = 1",
            &["10|1|2030-03-01|x"],
        );
        w.expect("SELECT * FROM s.daily WHERE id = 1", &["1|2030-03-01|x|10"]);
        w.expect(
            "SELECT description FROM pg_description WHERE objoid = 's.daily'::regclass",
            &["Theirs."],
        );

        w.execute("CREATE INDEX by_b ON s.daily (b); CREATE MATERIALIZED VIEW frozen AS SELECT a FROM s.daily");
        w.edit().write_model(&daily("", "7 AS c, b, a::BIGINT AS a"));
        migrate(w, NOW, &[]).succeeds();
        w.expect("SELECT * FROM s.daily WHERE id = 1", &["1|2030-03-01|x|10|7"]);
        w.expect(
            "SELECT to_regclass('s.by_b') IS NOT NULL, a FROM frozen",
            &["true|10", "true|20"],
        );
    });
}

#[test]
fn a_removed_view_in_the_way_goes_only_when_allowed() {
    let project = Project::new()
        .model(&daily("", "a, b"))
        .model("MODEL (name s.gone, kind VIEW); SELECT b FROM s.daily");
    once_deployed(&project, (&[Psql], POSTGRES_ONLY), |w| {
        std::fs::remove_file(w.edit().root().join("models/s.gone.sql")).unwrap();
        w.edit().write_model(&daily("", "a"));
        migrate(w, NOW, &[]).fails_with(&["s.gone", "--allow-destructive"]);
        migrate(w, NOW, &["--allow-destructive"]).succeeds();
        diff(w, &[]).succeeds_with(&["No model changes"]);
    });
}

#[test]
fn the_bytes_are_the_same_from_a_bundle_and_from_the_ledger() {
    let project = Project::new()
        .model(&daily("", "a"))
        .model("MODEL (name s.part, kind EMBEDDED); SELECT id, a FROM s.daily")
        .model("MODEL (name s.child, kind FULL); SELECT * FROM s.part");
    once_deployed(&project, RUNNERS, |w| {
        let old = w.bundle();
        w.edit().write_model(&daily("", "a + 1 AS a"));
        // Only in PostgreSQL's and DuckDB's SQL is a change traced to single columns.
        let column = if needs_adapting(w.engine()) { "" } else { ".a" };
        diff(w, &[]).succeeds_with(&[&format!("s.child: through s.daily{column}")]);
        let reviewed = stdout(w.project().vulcanc(&[
            "diff",
            &old,
            "--sql",
            "--gateway",
            w.route.engine().name(),
        ]));
        assert_eq!(reviewed, stdout(diff(w, &["--sql"])));
        assert_eq!(reviewed, stdout(w.vulcanc(&["plan", "--sql"])));

        w.send(&reviewed, Times::at(NOW)).succeeds();
        w.send(&reviewed, Times::at(NOW)).fails_with(&["applied already"]);
        w.expect("SELECT a FROM s.child", &["11", "21"]);
    });
}

#[test]
fn retired_rows_are_put_back_with_their_progress() {
    let keyed = "MODEL (name s.keyed, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)); SELECT id, a FROM s.daily";
    let project = Project::new().model(&daily("", "a, b")).model(keyed);
    once_deployed(&project, RUNNERS, |w| {
        w.vulcanc(&["run", "--restore"]).fails_with(&["no model returns"]);
        w.execute("DELETE FROM src WHERE id = 1; UPDATE src SET b = 'new'");
        w.edit().write_model(&daily("", "a * 2 AS a"));
        migrate(w, NOW, &[]).succeeds();
        w.expect("SELECT id FROM s.keyed", &["2"]);

        w.edit().write_model(&daily("", "a, b"));
        let plan = w.vulcanc(&["plan", "--restore", "--execution-time", LATER]).succeeds();
        assert!(plan.contains("INCREMENTAL_BY_TIME_RANGE  2030-03-03\n"), "{plan}");
        w.vulcanc(&["run", "--restore", "--execution-time", LATER]).succeeds();
        w.expect("SELECT id, a, b FROM s.daily", &["1|10|x", "2|20|y", "3|30|new"]);
        w.expect("SELECT id, a FROM s.keyed", &["1|10", "2|20", "3|30"]);
        diff(w, &[]).succeeds_with(&["No model changes"]);
    });
}

#[test]
fn a_selection_leaves_children_stale_and_builds_no_history_on_an_outdated_parent() {
    let base =
        |value| format!("MODEL (name s.base, kind FULL); SELECT id, day, {value} AS a FROM src");
    let project =
        Project::new().model(&base("a")).model(&daily("", "a").replace("FROM src", "FROM s.base"));
    once_deployed(&project, RUNNERS, |w| {
        w.edit().write_model(&base("a + 1"));
        migrate(w, NOW, &["--select", "s.daily"]).fails_with(&["outdated version of s.base"]);
        w.vulcanc(&["run", "--select", "s.base"]).succeeds();
        let status = json(w.vulcanc(&["status", "--format", "json"]));
        assert_eq!([&status["models"][0]["state"], &status["models"][1]["state"]], ["ok", "stale"]);
        migrate(w, NOW, &["--select", "s.daily"]).succeeds();
        w.expect("SELECT a FROM s.daily", &["11", "21"]);
    });
}

#[test]
fn an_appending_model_that_gains_a_window_loads_nothing_twice() {
    let model = |filter| {
        format!(
            "MODEL (name s.log, kind INCREMENTAL_UNMANAGED, start '2030-03-01'); SELECT id FROM src WHERE {filter}"
        )
    };
    once_deployed(&Project::new().model(&model("day < @execution_date")), RUNNERS, |w| {
        w.edit().write_model(&model("day BETWEEN @start_date AND @end_date"));
        migrate(w, LATER, &[]).succeeds();
        w.expect("SELECT id FROM s.log", &["1", "2", "3"]);
    });
}
