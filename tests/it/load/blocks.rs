//! The MODEL block and the statements around the query.

use vulcanc::project::{
    ChangePolicy, GrainPolicy, IntervalUnit, Kind, Model, Moment, Scd2Change, Strategy, Syntax,
    Template,
};
use vulcanc::sql::Sql;

use super::{load, model, names, report};
use crate::support::Project;

/// A model with the given properties beside its name.
#[track_caller]
fn with(properties: &str) -> Model {
    model(&format!("MODEL (name a.b, {properties}); SELECT 1 AS id"))
}

#[track_caller]
fn strategy(kind: &str) -> Strategy {
    match with(&format!("partitioned_by id, kind {kind}")).kind {
        Kind::Incremental(incremental) => incremental.strategy,
        other => panic!("{other:?} is not incremental"),
    }
}

fn texts(templates: &[Template]) -> Vec<&str> {
    templates.iter().map(|template| template.text.as_str()).collect()
}

fn sqls(list: &[Sql]) -> Vec<&str> {
    list.iter().map(Sql::as_str).collect()
}

#[test]
fn every_spelling_of_a_block_gives_the_same_model() {
    for header in [
        "MODEL (name a.b, kind FULL, tags ('x'), description 'Daily totals');",
        "model (NAME A.B, kind full, tags x, description \"Daily totals\",)",
        "/* Daily totals */ MODEL (name \"a\".\"b\", /* kind VIEW, */ kind 'FULL', tags ['x']);;",
        "-- Daily totals\nMODEL (name 'a.b', kind VIEW, kind FULL (), tags ARRAY['x',], enabled: true);",
        "MODEL (name = warehouse.a.b, kind FULL, tags [x], description 'Daily' ' totals');",
    ] {
        let model = model(&format!("{header}\nSELECT 1"));
        assert_eq!(model.name.to_string(), "a.b", "{header}");
        assert_eq!(model.kind.name(), "FULL");
        assert_eq!(model.docs.tags, ["x"]);
        assert_eq!(model.docs.description.unwrap(), "Daily totals");
        assert_eq!(model.body.query.unwrap().text.as_str(), "SELECT 1");
    }
}

#[test]
fn a_flat_grain_is_one_key_and_its_spelling_sets_the_policy() {
    let grains = |properties| -> Vec<_> {
        let key = |columns: &[vulcanc::project::Named]| {
            columns.iter().map(|c| c.name.as_str()).collect::<Vec<_>>().join("+")
        };
        with(properties).grains.iter().map(|grain| (key(&grain.columns), grain.policy)).collect()
    };
    assert_eq!(grains("grains [id, Day]"), [("id+day".into(), GrainPolicy::Block)]);
    assert_eq!(grains("grain (id, day)"), [("id+day".into(), GrainPolicy::Warn)]);
    assert_eq!(grains("grain 'id'"), grains("grain (id AS order_id)"));
    assert_eq!(grains("grain 'id'"), [("id".into(), GrainPolicy::Warn)]);
    assert_eq!(
        grains("grains (id, (a, b))"),
        [("id".into(), GrainPolicy::Block), ("a+b".into(), GrainPolicy::Block)]
    );
}

#[test]
fn declared_columns_keep_their_types_and_lose_their_constraints() {
    let model = with(
        "columns (name VARCHAR(3) NOT NULL, description DECIMAL(10, 2) DEFAULT 0, \
         s STRUCT<a INT, b ARRAY<INT>>, \"T\" TIMESTAMP WITH TIME ZONE, xs INT[])",
    );
    let columns: Vec<_> =
        model.columns.iter().map(|c| (&*c.name, &*c.data_type, c.not_null)).collect();
    assert_eq!(
        columns,
        [
            ("name", "VARCHAR(3)", true),
            ("description", "DECIMAL(10, 2)", false),
            ("s", "STRUCT<a INT, b ARRAY<INT>>", false),
            ("t", "TIMESTAMP WITH TIME ZONE", false),
            ("xs", "INT[]", false),
        ]
    );
}

#[test]
fn column_maps_are_gathered_by_column() {
    let model = with(
        "column_descriptions (ID = 'it''s'), column_tags (id = ('key', 'grain')), \
         column_terms (id = 'a.b'), column_classifications (id = restricted)",
    );
    let docs = &model.docs.columns["id"];
    assert_eq!(docs.description.as_deref(), Some("it's"));
    assert_eq!(docs.tags, ["key", "grain"]);
    assert_eq!(docs.terms, ["a.b"]);
    assert_eq!(docs.classification.as_deref(), Some("restricted"));
    assert!(!model.docs.inline_comments);
}

#[test]
fn assertions_keep_their_arguments_unexpanded() {
    let model = with(
        "audits (NOT_NULL(columns = (a, b)), own), assertions f(\"values\" := @x, n := a = 1)",
    );
    let call = |call: &vulcanc::project::AssertionCall| {
        let arguments: Vec<_> =
            call.arguments.iter().map(|(key, value)| format!("{}: {value}", key.name)).collect();
        format!("{}[{}]", call.name, arguments.join("; "))
    };
    let calls: Vec<_> = model.body.assertions.iter().map(call).collect();
    assert_eq!(calls, ["not_null[columns: (a, b)]", "own[]", "f[values: @x; n: a = 1]"]);
}

#[test]
fn time_range_models_take_a_format_and_counts() {
    let model = with(
        "kind INCREMENTAL_BY_TIME_RANGE (time_column (Day, 'YYYYMMDD'), lookback 2, batch_size 7, \
         forward_only true, on_destructive_change warn,)",
    );
    let (incremental, time) =
        (model.kind.incremental().unwrap(), model.kind.time_column().unwrap());
    assert_eq!((&*time.column.name, &*time.format), ("day", "%Y%m%d"));
    assert_eq!((incremental.lookback, incremental.batch_size), (2, Some(7)));
    assert!(incremental.forward_only && !incremental.disable_restatement);
    assert_eq!(incremental.on_destructive_change, ChangePolicy::Warn);
}

#[test]
fn when_matched_needs_no_parentheses() {
    let clauses = "WHEN MATCHED THEN UPDATE SET a = 1, target.lookback = source.b";
    for written in [clauses.to_owned(), format!("({clauses})")] {
        let kind = format!(
            "INCREMENTAL_BY_UNIQUE_KEY (when_matched {written}, unique_key (id, lower(c)))"
        );
        let Strategy::UniqueKey(keyed) = strategy(&kind) else { panic!() };
        assert_eq!(keyed.when_matched.unwrap().as_str(), clauses);
        assert_eq!(sqls(&keyed.key), ["id", "lower(c)"]);
    }
}

#[test]
fn scd2_has_its_defaults() {
    let Strategy::Scd2(by_time) = strategy("SCD_TYPE_2 (unique_key id)") else { panic!() };
    assert!(
        matches!(&by_time.change, Scd2Change::ByTime { updated_at, .. } if updated_at.name == "updated_at")
    );
    assert_eq!([by_time.valid_from, by_time.valid_to], ["valid_from", "valid_to"]);
    assert!(!by_time.invalidate_hard_deletes);

    let kind =
        "SCD_TYPE_2_BY_COLUMN (unique_key id, columns *, time_data_type DATE, valid_to_name Until)";
    let Strategy::Scd2(by_column) = strategy(kind) else { panic!() };
    assert!(matches!(by_column.change, Scd2Change::ByColumn { columns, .. } if columns.is_empty()));
    assert_eq!([by_column.time_data_type, by_column.valid_to], ["DATE", "until"]);
    assert!(matches!(strategy("INCREMENTAL_BY_PARTITION"), Strategy::Partition));
}

#[test]
fn moments_are_read_in_utc_and_a_last_day_is_included() {
    let at = |text: &str| Some(Moment::At(text.parse().unwrap()));
    for start in [
        "'2024-03-01'",
        "2024-03-01",
        "20240301",
        "'2024/3/1'",
        "'Mar 1, 2024'",
        "1709251200000",
        "'2024-03-01T01:00+01:00'",
    ] {
        assert_eq!(with(&format!("start {start}")).schedule.start, at("2024-03-01"), "{start}");
    }
    assert_eq!(with("end '2024-03-01'").schedule.end, at("2024-03-02"));
    assert_eq!(with("end '2024-03-01 06:00:00'").schedule.end, at("2024-03-01T06:00"));
    let ago =
        |months, days, seconds, midnight| Some(Moment::Ago { months, days, seconds, midnight });
    assert_eq!(with("start '1 year ago'").schedule.start, ago(12, 0, 0, true));
    assert_eq!(with("start '3 hours ago'").schedule.start, ago(0, 0, 10_800, false));
    assert_eq!(with("end 'yesterday'").schedule.end, ago(0, 0, 0, true));
}

#[test]
fn a_cron_alias_needs_no_quotes() {
    assert_eq!(with("cron @hourly").schedule.unit, IntervalUnit::Hour);
    assert_eq!(with("cron '@daily', interval_unit 'HOUR'").schedule.unit, IntervalUnit::Hour);
}

#[test]
fn statements_are_sorted_around_the_query() {
    let body = model(
        "MODEL (name a.b);
         @DEF(x, 1);
         SET memory_limit = '1GB';
         WITH old AS (SELECT 1) DELETE FROM log;
         -- above
         WITH t AS (SELECT ';' AS s) FROM t SELECT s -- beside; really
         ;
         JINJA_STATEMENT_BEGIN; {{ it's }}; JINJA_END;
         ON_VIRTUAL_UPDATE_BEGIN; GRANT SELECT ON @this_model TO bi; ON_VIRTUAL_UPDATE_END;
         AUDIT (name Own, blocking false, defaults (cap = 1)); SELECT 2;
         -- SELECT 3;",
    )
    .body;
    assert_eq!(sqls(&body.definitions), ["@DEF(x, 1)"]);
    assert_eq!(
        texts(&body.pre_statements),
        ["SET memory_limit = '1GB'", "WITH old AS (SELECT 1) DELETE FROM log"]
    );
    let query = body.query.unwrap().text.to_string();
    assert!(
        query.starts_with("-- above\n") && query.ends_with("SELECT s -- beside; really"),
        "{query}"
    );
    assert_eq!(
        (texts(&body.post_statements), body.post_statements[0].syntax),
        (vec!["{{ it's }}"], Syntax::Jinja)
    );
    assert_eq!(texts(&body.on_virtual_update), ["GRANT SELECT ON @this_model TO bi"]);
    assert_eq!((&*body.audits[0].name, body.audits[0].blocking), ("own", false));
}

#[test]
fn an_audit_needs_no_semicolon_before_it() {
    let body = model(
        "MODEL (name a.b) CREATE TABLE audit (name TEXT); SELECT * FROM t audit (name, id)
         AUDIT (name one) SELECT 1 AUDIT (name two) SELECT 2",
    )
    .body;
    assert_eq!(texts(&body.pre_statements), ["CREATE TABLE audit (name TEXT)"]);
    assert_eq!(body.query.unwrap().text.as_str(), "SELECT * FROM t audit (name, id)");
    assert_eq!(
        body.audits.iter().map(|audit| audit.query.text.as_str()).collect::<Vec<_>>(),
        ["SELECT 1", "SELECT 2"]
    );
}

#[test]
fn jinja_comments_become_sql_comments() {
    let model = model("{# Totals #} MODEL (name a.b); SELECT {# it's /*/ old; #} '{# kept #}'");
    assert_eq!(model.docs.description.unwrap(), "Totals");
    assert_eq!(
        model.body.query.unwrap().text.as_str(),
        "SELECT /* it's / * / old; */ '{# kept #}'"
    );
}

#[test]
fn a_models_own_dialect_decides_how_its_file_is_read() {
    let model = model(r"MODEL (name a.b, dialect snowflake, description 'it\'s'); SELECT 'x\';'");
    assert_eq!(model.name.to_string(), "A.B");
    assert_eq!(model.docs.description.unwrap(), "it's");
    assert_eq!(model.body.query.unwrap().text.as_str(), r"SELECT 'x\';'");
}

#[test]
fn files_without_a_model_are_passed_over() {
    let project = Project::new()
        .config("ignore_patterns: ['drafts/**', '*_old.sql']")
        .model("MODEL (name a.kept, enabled (@gateway = 'duckdb')); SELECT 1")
        .model("MODEL (name a.never, enabled (0 = 1)); SELECT 1")
        .model("MODEL (name a.off, enabled false); SELECT 1")
        .file("models/empty.sql", "")
        .file("models/notes.sql", "-- later\n")
        .file("models/._kept.sql", b"\0\x05")
        .file("models/x/drafts/y/z.sql", "nonsense")
        .file("models/x/z_old.sql", "nonsense");
    assert_eq!(names(&load(&project)), ["a.kept"]);
}

#[test]
fn files_as_windows_saves_them_load_alike() {
    let sql = "-- Größe\nMODEL (\n  name a.b\n);\nSELECT\n  'é\n'";
    let windows = format!("\u{feff}{}", sql.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let debug =
        |bytes: &[u8]| format!("{:?}", load(&Project::new().file("models/m.sql", bytes)).models);
    assert_eq!(debug(windows.as_bytes()), debug(sql.as_bytes()));
    assert_eq!(debug(&utf16), debug(sql.as_bytes()));
}

#[test]
fn pasted_spaces_are_spaces_outside_strings() {
    let model = model("MODEL\u{a0}(name\u{a0}a.b);\u{200b}SELECT\u{a0}1\u{2003}AS a, '\u{a0}'");
    assert_eq!(model.body.query.unwrap().text.as_str(), "SELECT 1 AS a, '\u{a0}'");
}

#[test]
fn one_notice_lists_what_the_bundle_leaves_out() {
    let project = Project::new()
        .model("MODEL (name a.b, signals [ready()], column_mask_expressions (id = '*')); SELECT 1 AS id")
        .file("models/semantics/b.yml", "kind: semantic")
        .file("linter/__init__.py", "");
    assert_eq!(
        report(&project),
        "note: the bundle does not carry out: semantic models, column masks, signals"
    );
}

#[test]
fn blueprints_give_one_model_each() {
    for list in [
        "((area := eu, n := 1), (area := us, n := 2))",
        "[(area := 'eu'), (area := 'us')]",
        "(area := eu, area := us)",
        "((@area := eu), (n := 1, @area := us))",
        "@EACH(@areas, a -> (area := @a))",
        "(@EACH([eu], a -> (area := @a, n := 1)), (area := us))",
    ] {
        let project = Project::new().config("variables: {areas: [eu, us], layer: mart}").file(
            "models/m.sql",
            format!("MODEL (name @{{layer}}.sales_@{{area}}, owner @area, depends_on (raw.@{{area}}), blueprints {list}); SELECT 1"),
        );
        let loaded = load(&project);
        assert_eq!(names(&loaded), ["mart.sales_eu", "mart.sales_us"], "{list}");
        assert_eq!(loaded.models[1].docs.owner.as_deref(), Some("us"));
        assert_eq!(loaded.models[1].depends_on[0].0.to_string(), "raw.us");
    }
    assert_eq!(model("MODEL (name @t, blueprints ((t := a.b))); SELECT 1").name.to_string(), "a.b");
    assert_eq!(
        model("MODEL (name @t, blueprints ((t := 'a.b'))); SELECT 1").name.to_string(),
        "a.b"
    );
    assert_eq!(model("MODEL (name @var('s', 'a').b); SELECT 1").name.to_string(), "a.b");
}

#[test]
fn a_default_property_can_depend_on_the_kind() {
    let project = Project::empty()
        .file(
            "config.yaml",
            "model_defaults:
               dialect: duckdb
               physical_properties: {creatable_type: \"@IF(@model_kind_name != 'VIEW', 'TRANSIENT')\"}",
        )
        .model("MODEL (name a.full, kind @IF(TRUE, FULL, VIEW)); SELECT 1")
        .model("MODEL (name a.view); SELECT 1");
    let sizes: Vec<_> =
        load(&project).models.iter().map(|model| model.storage.physical_properties.len()).collect();
    assert_eq!(sizes, [1, 0]);
}
