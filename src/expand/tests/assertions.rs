use super::Files;
use crate::assertion::Rule;

const AUDITS: &str = "AUDIT (name below_cap, defaults (cap = 90 + 10));
SELECT * FROM @this_model WHERE @column > 2 * @cap AND d <= @end_ds;
AUDIT (name skipped, skip true);
SELECT 1;
AUDIT (name shadowed);
SELECT 'project' FROM @this_model;
AUDIT (name in_jinja, blocking false);
JINJA_QUERY_BEGIN;
SELECT * FROM {{ this_model }} WHERE {{ columns | join(' + ') }} > {{ most }}
JINJA_END;";

fn calling(calls: &str) -> Files {
    let model = format!(
        "MODEL (name s.m, kind FULL, assertions (\n{calls}\n));\nSELECT 1 AS a;\nAUDIT (name shadowed); SELECT 'inline' FROM @this_model;"
    );
    Files::new("postgres").with("audits/all.sql", AUDITS).with("models/m.sql", &model)
}

#[test]
fn calls_are_bound_to_the_nearest_definition() {
    let calls = "below_cap(column := a), below_cap(column := a OR b, cap := @n, blocking := false), skipped, shadowed, \
        in_jinja(columns := [a, b], most := 3), not_null(columns := @EACH(@lst, c -> @{c}))";
    let bound =
        calling(calls).model().assertions.into_iter().map(|assertion| match assertion.rule {
            Rule::Custom(sql) => (assertion.blocking, sql.to_string()),
            Rule::Builtin { arguments } => {
                (assertion.blocking, format!("{:?}", arguments[0].values))
            }
        });
    let expected = [
        (true, "SELECT * FROM @this_model WHERE a > 2 * (90 + 10) AND d <= @end_ds"),
        (false, "SELECT * FROM @this_model WHERE (a OR b) > 2 * 7 AND d <= @end_ds"),
        (true, "SELECT 'inline' FROM @this_model"),
        (false, "SELECT * FROM @this_model WHERE a + b > 3"),
        (true, r#"["p", "q"]"#),
    ];
    assert_eq!(
        bound.collect::<Vec<_>>(),
        expected.map(|(blocking, sql)| (blocking, sql.to_owned()))
    );
}

#[test]
fn errors() {
    insta::assert_snapshot!(
        calling("below_cap,\nbelow_cap(colum := a),\nbelow_cup,\nnot_nul(columns := a)").errors()
    );
}
