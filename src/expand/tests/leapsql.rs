use super::{Files, position};

const UTILS: &str = r#"LIMIT = 10
def _quote(text): return "'%s'" % text
def ratio(a, b, digits = 2):
    return "ROUND({} / NULLIF({}, 0), {})".format(a, b, digits)
def listed(*values): return ", ".join([_quote(v) for v in values])
def engine(): return target.type + "/" + var("region", "?")
def failing(x): return x + "a"
def endless(): return endless()
def grow(text):
    for a in range(60): text += text
    return text
def spin():
    for a in range(100000):
        for b in range(100000): pass
"#;

fn model(text: &str) -> Files {
    Files::empty()
        .with("leapsql.yaml", "target: {type: duckdb}\nvariables: {region: eu, sizes: [1, 2.5]}")
        .with(".env", "SINCE=2024-01-01")
        .with("macros/utils.star", UTILS)
        .with("models/s/m.sql", text)
}

#[test]
fn expressions_and_blocks() {
    let frontmatter = "/*---\nowner: data\nmeta: {tier: {gold: 1}}\n---*/\n";
    for (text, expected) in [
        (
            "SELECT {{ utils.ratio('a', 'b') }}, {{utils.LIMIT}}{{ None }}, {{ utils.listed('}}', 'y') }};",
            "SELECT ROUND(a / NULLIF(b, 0), 2), 10, '}}', 'y'",
        ),
        (
            "SELECT {{ {'a': {'b': 1}}['a']['b'] }}, {{ True }}, '{{ ['a'] }}', @kept",
            "SELECT 1, True, '[\"a\"]', @kept",
        ),
        (
            "SELECT {* for i, c in enumerate(['a', 'b']): *}{* if i *}, {* endif *}{{ c }}{* endfor *}",
            "SELECT a, b",
        ),
        (
            "SELECT {* for x in [] *}x{* else *}none{* endfor *}{* for x in [1] *}{* for x in [x + 1] *} {{ x }}{* endfor *}{{ x }}{* endfor *}",
            "SELECT none 21",
        ),
        (
            "SELECT {* if env == 'prod' *}1{* elif 'dev' == env: *}2{* else *}3{* endif *}",
            "SELECT 2",
        ),
        (
            "SELECT '{{ env.SINCE }} {{ env.get('NO_SUCH_NAME', 'x') }} {{ env.upper() }}'",
            "SELECT '2024-01-01 x DEV'",
        ),
        (
            "SELECT '{{ config.owner }} {{ config['materialized'] }} {{ config.get('tags') }}{{ this.meta.tier.gold }}'",
            "SELECT 'data table 1'",
        ),
        (
            "SELECT '{{ this.schema }}.{{ this.name }} {{ target.schema }} {{ utils.engine() }} {{ var('sizes') }}' FROM {{ this }}",
            "SELECT 's.m main duckdb/eu [1, 2.5]' FROM s.m",
        ),
    ] {
        assert_eq!(model(&format!("{frontmatter}{text}")).query(), expected);
    }
}

#[test]
fn an_incremental_block_is_left_out_of_the_first_load() {
    let text = "SELECT a FROM t\n-- #if is_incremental\nWHERE a > (SELECT MAX(a) FROM {{ this }})\n-- #endif\n-- #if other\nLIMIT 1\n-- #endif\nORDER BY a";
    let incremental = model(&format!("/*---\nmaterialized: incremental\n---*/\n{text}")).model();
    assert_eq!(
        incremental.query.unwrap().as_str(),
        "SELECT a FROM t\nWHERE a > (SELECT MAX(a) FROM s.m)\nORDER BY a"
    );
    assert_eq!(incremental.first_query.unwrap().as_str(), "SELECT a FROM t\nORDER BY a");
    assert_eq!(model(text).query(), "SELECT a FROM t\nORDER BY a");
}

#[test]
fn text_keeps_its_position() {
    assert_eq!(
        position(&model("SELECT {{ 1 }},\n{* if 1 *} amuont{* endif *}"), "amuont"),
        "models/s/m.sql:2:12"
    );
}

#[test]
fn errors() {
    let texts = [
        "SELECT {{ a",
        "SELECT {* if 1 *}",
        "SELECT {* for x in [1] *}{* endif *}",
        "SELECT {* fro x in y *}",
        "SELECT {{ 1 + }}",
        "SELECT {{ util.ratio() }}",
        "SELECT {{ utils._quote('a') }}",
        "SELECT {{ utils.failing(1) }}",
        "SELECT {{ utils.endless() }}",
        "SELECT {{ utils.spin() }}",
        "SELECT {{ utils.grow('x') }}",
        "SELECT {{ var('regoin') }}",
        "SELECT {{ env.NO_SUCH_NAME }}",
        "SELECT {{ error('stop') }}",
        "SELECT {* for x in 1 *}{* endfor *}",
        "SELECT 1\n-- #if is_incremental",
    ];
    let broken = model("SELECT {{ 1 }}").with("macros/more.star", "def f(:\n  pass").errors();
    let errors = texts.map(|text| model(text).errors()).join("\n") + &broken;
    insta::assert_snapshot!(errors);
}

#[test]
fn code_that_would_overflow_the_stack_is_refused() {
    let with_macros = |code: &str| model("SELECT {{ 1 }}").with("macros/more.star", code);
    for code in ["[".repeat(100_000), format!("1{}", " + 1".repeat(100_000))] {
        assert!(with_macros(&format!("x = {code}")).errors().contains("more than 2000 operations"));
        assert!(
            model(&format!("SELECT {{{{ {code} }}}}"))
                .errors()
                .contains("more than 2000 operations")
        );
    }
    assert_eq!(with_macros(&"x = 1 + 1\n".repeat(2_000)).query(), "SELECT 1");
}
