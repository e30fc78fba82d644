//! SQL that runs and loses rows, and the rules of style.

use vulcanc::diagnostic::Severity;
use vulcanc::dialect::Engine;

use super::{check, project, with_query};
use crate::support::Project;

fn rules(project: &Project) -> Vec<(Severity, &'static str)> {
    check(project, Engine::Postgres)
        .found
        .iter()
        .map(|it| (it.severity, it.rule.unwrap_or("")))
        .collect()
}

fn windowed(filter: &str) -> Project {
    let header = "MODEL (name s.m, kind INCREMENTAL_BY_TIME_RANGE (time_column placed_at));";
    project().model(&format!("{header}\nSELECT id, placed_at FROM raw.orders\nWHERE {filter}"))
}

#[test]
fn a_filter_that_drops_part_of_the_window_warns() {
    let filters = [
        "placed_at BETWEEN @start_ds AND @end_ds",
        "placed_at >= @start_date AND placed_at < @end_date",
        "@end_ds::DATE > placed_at::DATE",
        "placed_at > @start_ts",
        "id > (SELECT MAX(id) FROM s.m)",
    ];
    insta::assert_snapshot!(
        filters.map(|it| check(&windowed(it), Engine::Postgres).text()).concat()
    );
}

#[test]
fn a_filter_that_keeps_the_window_does_not() {
    for filter in [
        "placed_at BETWEEN @start_ts AND @end_ts",
        "placed_at::DATE BETWEEN @start_ds AND @end_ds",
        "date_trunc('day', placed_at) BETWEEN @start_date AND @end_date",
        "placed_at >= @start_date AND placed_at < @end_date + 1",
        "id > (SELECT COALESCE(MAX(id), 0) FROM s.m)",
        "id > COALESCE((SELECT MAX(id) FROM s.m), 0)",
        "id > (SELECT MAX(id) FROM s.m) OR (SELECT MAX(id) FROM s.m) IS NULL",
        "id > (SELECT MAX(id) FROM raw.customers)",
    ] {
        assert_eq!(rules(&windowed(filter)), [], "{filter}");
    }
}

#[test]
fn a_child_must_look_back_as_far_as_its_parent() {
    let kind =
        |lookback| format!("kind INCREMENTAL_BY_TIME_RANGE (time_column placed_at{lookback})");
    let with_child = |lookback| {
        project()
            .model(&format!(
                "MODEL (name s.parent, {}); SELECT * FROM raw.orders",
                kind(", lookback 2")
            ))
            .model("MODEL (name s.view); SELECT * FROM s.parent")
            .model(&format!("MODEL (name s.child, {}); SELECT * FROM s.view", kind(lookback)))
    };
    let text = check(&with_child(""), Engine::DuckDb).text();
    assert!(
        text.contains("`s.child` looks back less far than `s.parent`")
            && text.contains("`lookback 2`"),
        "{text}"
    );
    assert_eq!(rules(&with_child(", lookback 2")), []);
}

#[test]
fn a_grain_or_description_of_a_missing_column_and_a_near_miss_of_a_model_warn() {
    let project = project()
        .model(
            "MODEL (name s.sales, grains (idd), column_descriptions (gone = 'x')); SELECT 1 AS id",
        )
        .model("MODEL (name s.top); SELECT id FROM s.saels");
    let checked = check(&project, Engine::DuckDb);
    assert!(checked.analysis.is_some());
    insta::assert_snapshot!(checked.text());
}

#[test]
fn the_config_sets_the_rules_of_style() {
    let linted = |linter: &str| rules(&with_query("SELECT *, 1 + 1 FROM x.t").config(linter));
    assert_eq!(linted("linter: {rules: ALL}"), []);
    assert_eq!(
        linted("linter: {enabled: true, rules: [NoSelectStar], warn_rules: [nomissingaudits]}"),
        [(Severity::Warning, "nomissingaudits"), (Severity::Error, "noselectstar")]
    );
    let all = linted("linter: {enabled: true, warn_rules: ALL, ignored_rules: [noselectstar]}");
    assert_eq!(
        all.iter().map(|it| it.1).collect::<Vec<_>>(),
        [
            "nomissingaudits",
            "noambiguousprojections",
            "invalidselectstarexpansion",
            "nomissingexternalmodels"
        ]
    );
    let exempt = project().model("MODEL (name s.m, ignored_rules 'ALL'); SELECT * FROM x.t");
    assert_eq!(rules(&exempt.config("linter: {enabled: true, rules: ALL}")), []);
}
