use super::{Files, position};

const MACROS: &str = r#"from __future__ import annotations
import datetime, os, sys, typing as t
from vulcan import SQL, macro
from sqlmesh.core.macros import MacroEvaluator, RuntimeStage

print("loading")

@macro()
def ratio(evaluator, part: SQL, whole: SQL, digits: int = 1) -> str:
    os.write(1, b"noise\n")
    return f"ROUND(100 * {part} / NULLIF({whole}, 0), {digits + 1})"

@macro("is_live")
def live(evaluator: MacroEvaluator, status: SQL):
    return f"{status} <> 'x' -- a remark"

@macro()
def mixed(evaluator, a: SQL, b: SQL, c: SQL):
    return f"{a} + {b} * {c}"

@macro()
def typed(evaluator, text: str, flag: bool, day: datetime.date, items: t.List[float], *rest: int | str, **named: t.Literal["a", 1]):
    return "'" + repr((text, flag, day.year, items, rest, named)).replace("'", "") + "'"

@macro()
def untyped(evaluator, value, items):
    return [f"{value} AS {value.name}", *(item.sql() for item in items.expressions), None, 1.5, True]

@macro()
def nothing(evaluator):
    return None

@macro()
def context(evaluator):
    assert evaluator.runtime_stage == RuntimeStage.EVALUATING.value
    return f"'{evaluator.dialect} {evaluator.var('N')} {evaluator.var('zz', 0)} {evaluator.this_model} {evaluator.locals['x']}'"

@macro()
def window(evaluator, since: str, until: SQL):
    known = evaluator.locals
    return f"'{since}', {until}, '{known['end_ds']} 06:00', '{known['start_dt']:%Y-%m-%d}', {known['start_epoch']}"

@macro()
def nested(evaluator, column: str):
    return f"@SAFE_DIV({column}, @n), {evaluator.template('@s @x', {'x': 1})}"

@macro()
def listed(evaluator, table: SQL):
    return [f"{name}::{kind}" for name, kind in evaluator.columns_to_types(table).items()]

@macro()
def run(evaluator, code: str):
    return eval(code)

@macro()
def spin(evaluator):
    while True: pass
"#;

fn files() -> Files {
    Files::new("postgres")
        .with("macros/all.py", MACROS)
        .with("macros/unused.py", "import not_installed")
}

#[test]
fn arguments_arrive_by_their_annotations() {
    files()
        .with("models/t.sql", "MODEL (name raw.t, columns (a INT, b TEXT)); SELECT 1 AS a, '' AS b")
        .check(&[
            (
                "SELECT @ratio(a, b) AS r, @RATIO(a, b, digits := 3)",
                "SELECT ROUND(100 * a / NULLIF(b, 0), 2) AS r, ROUND(100 * a / NULLIF(b, 0), 4)",
            ),
            (
                "SELECT @typed(col, TRUE, '2024-03-01', [1, -2.5], 3, 'x', k := 1)",
                "SELECT '(col, True, 2024, [1.0, -2.5], (3, x), {k: 1})'",
            ),
            (
                "SELECT @untyped('x', [a, b + 1]), @nothing()",
                "SELECT 'x' AS x, a, b + 1, 1.5, TRUE",
            ),
            ("@DEF(x, a + 1); SELECT @context()", "SELECT 'postgres 7 0 s.m a + 1'"),
            ("SELECT @nested('a')", "SELECT a / NULLIF(7, 0), eu 1"),
            ("SELECT @listed(raw.t)", "SELECT a::INT, b::TEXT"),
        ]);
}

#[test]
fn arguments_and_results_are_grouped_where_it_matters() {
    files().check(&[
        ("SELECT 1 WHERE a AND @is_live(status) AND b", "SELECT 1 WHERE a AND status <> 'x' AND b"),
        ("SELECT @is_live(a OR b)::INT", "SELECT ((a OR b) <> 'x')::INT"),
        ("SELECT @ratio(a - b, a - b)", "SELECT ROUND(100 * (a - b) / NULLIF(a - b, 0), 2)"),
        (
            "SELECT @ratio(@ratio(a, b), c + 1)",
            "SELECT ROUND(100 * ROUND(100 * a / NULLIF(b, 0), 2) / NULLIF(c + 1, 0), 2)",
        ),
        ("SELECT @mixed(x, y, x + y)", "SELECT x + y * (x + y)"),
    ]);
}

#[test]
fn time_variables_pass_through() {
    files().check(&[(
        "SELECT @window(@start_ds, @end_date)",
        "SELECT @start_ds, @end_date, @'@{end_ds} 06:00', @start_ds, @start_epoch",
    )]);
}

#[test]
fn arguments_keep_their_positions() {
    let files = files().body("SELECT @ratio(a,\n  b + amuont), @nested('prise')");
    assert_eq!(position(&files, "amuont"), "models/m.sql:3:7");
    assert_eq!(position(&files, "prise"), "models/m.sql:3:25");
    assert_eq!(position(&files, "NULLIF(b"), "models/m.sql:2:8");
}

#[test]
fn a_macro_may_stand_in_a_model_block() {
    let model = "MODEL (name @run('\"s.\" + \"m\"'), description @run('repr(evaluator.runtime_stage)')); SELECT 1";
    let (project, _) = files().with("models/m.sql", model).expand().unwrap();
    assert_eq!(project.models[0].name.to_string(), "s.m");
    assert_eq!(project.models[0].docs.description.as_deref(), Some("loading"));
}

#[test]
fn python_starts_only_for_a_macro_that_needs_it() {
    let mut files = files();
    files.options.no_python = true;
    files.check(&[("SELECT @SAFE_DIV(a, b)", "SELECT a / NULLIF(b, 0)")]);
    assert!(files.body("SELECT @ratio(a, b)").errors().contains("`--no-python` forbids"));
}

#[test]
fn errors() {
    let broken = files().with(
        "macros/broken.py",
        "from vulcan import macro\n\n@macro()\ndef broken(evaluator)\n    pass",
    );
    let impatient = files().with(".env", "VULCANC_PYTHON_TIMEOUT=1");
    let no_program = files().with(".env", "VULCANC_PYTHON=no-such-python");
    insta::assert_snapshot!([
        files().errors_of(&[
            "SELECT @run('1 / 0'),\n  @ratio(a),\n  @ration(a, b)",
            "SELECT @run('evaluator.engine_adapter'),\n  @run('\"f(\"'),\n  @run('{}'),\n  @run('sys.exit(3)')",
            "SELECT @run('evaluator.locals[\"start_ds\"] > \"2024\"'),\n  @run('str(evaluator.locals[\"end_ts\"])[:10]')",
            "SELECT @run('os._exit(1)')",
        ]),
        broken.errors_of(&["SELECT @broken(), @ratio(a, b)"]),
        impatient.errors_of(&["SELECT @spin()"]),
        no_program.errors_of(&["SELECT @nothing()"]),
    ].join("\n"));
}
