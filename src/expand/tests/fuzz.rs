//! Seeded property tests. `VULCANC_FUZZ_SECONDS` keeps the mutation tests going, on new seeds.

use std::time::{Duration, Instant};

use fastrand::Rng;

use super::{Files, HEADER};
use crate::dialect::Engine;
use crate::expand::expand;
use crate::project::{Syntax, Template};
use crate::source::SourceFile;
use crate::sql::{Sql, tokenize};

const MACROS: &[&str] = &[
    "@DEF(f, (a, b) -> a - b); SELECT 3 * @f(5, @n), x_@{s}, \"Q_@s\", @'@{s} @start_ds' FROM @s.t",
    "SELECT @EACH([(a, 1), ('é', 2)], (c, m) -> c * m AS @{c}_x), @IF(FALSE, a) AS b, -- c\n @REDUCE(@lst, (x, y) -> x + y)",
    "@WITH(TRUE) x AS (SELECT 1) SELECT 1 FROM t LEFT @JOIN(@n > 9) u ON a @WHERE(@s LIKE 'e%') b @ORDER_BY(0) a @LIMIT(1) 2",
    "SELECT @EVAL(CASE WHEN 1 IN (1, 2) THEN SUBSTRING(@s, 1, 2) || 'x' ELSE POWER(2, 7 % 3) / -1 END), @SQL('a + @n')",
    "SELECT @PIVOT(a, ['x'], suffix := '_s'), @SAFE_SUB(a, b), @GENERATE_SURROGATE_KEY(a), @STAR(raw.t, x, [a]), \\@own",
    "SELECT * FROM @DATE_SPINE('day', '2024-01-01', @end_ds), @DEDUPLICATE(t, [a], ['b DESC']), @UNION(TRUE, 'all', raw.t)",
    "@IF(@yes, SELECT DATE @start_ds, CAST(a AS @kind), @VAR('s', 1), @AND(a, NULL), @FILTER([1], x -> x), SELECT 2)",
];
const JINJA: &[&str] = &[
    "SELECT {% for c in var('lst') -%} {{ twice(c) | upper }}, {%- endfor %} '{{ start_ds }} é' {# c #} FROM {{ this_model }}",
    "{% set x = [1, {2: (3,)}] %}{% do x.append(x) %}{% if x[0] > 0 %}SELECT {{ end_dt.strftime('%F') }}, @n{% else %}{{ gateway() }}{% endif %};",
];
const LEAPSQL: &[&str] = &[
    "SELECT {* for i, c in enumerate(['a', 'é']): *}{{ u.twice(c) }}{* if i < 1 *},{* elif x *}{* else *}{* endif *}{* endfor *}",
    "SELECT '{{ env.get('A', {'k': 1}['k']) }}{{ config.name }}{{ this.meta }}' FROM t\n-- #if is_incremental\nWHERE a IN (FROM {{ this }})\n-- #endif\n",
];
const MARKS: &[&str] = &[
    "@",
    "@{",
    "@'",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    "'",
    "\"",
    "--",
    "/*",
    "\n",
    " ",
    "->",
    ":=",
    ".",
    "\\",
    "é",
    "{{",
    "}}",
    "{*",
    "*}",
    "{%",
    "%}",
    "()",
    "\u{10080}",
    "\u{100a3}",
    "\u{100bf}",
    " AS ",
    "0",
    "$$",
];

fn mutated(samples: &[&str], rng: &mut Rng) -> String {
    let mut text = samples[rng.usize(..samples.len())].to_owned();
    for _ in 0..rng.usize(1..4) {
        let mut part = |text: &str| {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let longest = [0, 2, 8, 40][rng.usize(..4)];
            start..text.floor_char_boundary(start + rng.usize(..=longest))
        };
        let (range, borrowed) =
            (part(&text), samples.iter().map(|other| &other[part(other)]).collect::<Vec<_>>());
        let choices = [&[""], MARKS, &borrowed][rng.usize(..3)];
        text.replace_range(range, choices[rng.usize(..choices.len())]);
    }
    text
}

/// Whatever the text, the result is balanced SQL or an error that can be shown.
fn fuzz(files: &Files, syntax: Syntax, samples: &[&str]) {
    let seconds = std::env::var("VULCANC_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let first = if seconds == 0 { 0 } else { fastrand::u64(..1 << 60) };
    let (_folder, mut project, expander) = files.load().unwrap();
    let index = project.models.iter().position(|model| model.name.table == "m").unwrap();
    let (mut tried, mut expanded) = (0, 0);
    while tried < 2_000 || Instant::now() < deadline {
        let text = mutated(samples, &mut Rng::with_seed(first + tried));
        let engine = [Engine::DuckDb, Engine::BigQuery, Engine::TSql][tried as usize % 3];
        let file = SourceFile::new("m.sql", text.as_str());
        project.models[index].dialect = engine.into();
        project.models[index].body.query =
            Some(Template { syntax, text: Sql::copied(&file.whole()) });
        let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let mut found = crate::diagnostic::Diagnostics::default();
            let query = expand(&project, &expander, &mut found)
                .models
                .swap_remove(index)
                .and_then(|model| model.query);
            assert_eq!(query.is_none(), found.has_errors());
            assert!(found.into_iter().all(|error| error.to_string().contains("-->")));
            let changed = query.filter(|query| query.as_str() != text);
            assert!(changed.iter().all(|query| tokenize(query, engine).is_ok()));
            usize::from(changed.is_some())
        }));
        expanded += attempt.unwrap_or_else(|_| panic!("in {engine}: {text:?}"));
        tried += 1;
    }
    println!("{tried} texts, of which {expanded} expanded");
    assert!(expanded as u64 > tried / 20);
}

fn vulcan() -> Files {
    Files::new("duckdb")
        .with("external_models.yaml", "- {name: raw.t, columns: {a: INT, b: TEXT}}")
        .with("macros/twice.sql", "{% macro twice(x) %}{{ x }}{{ x }}{% endmacro %}")
        .with("models/m.sql", &format!("{HEADER}SELECT 1"))
}

#[test]
fn mutated_macros() {
    fuzz(&vulcan(), Syntax::Macros, MACROS);
}

#[test]
fn mutated_jinja() {
    fuzz(&vulcan(), Syntax::Jinja, JINJA);
}

#[test]
fn mutated_leapsql_templates() {
    let files = Files::empty()
        .with("macros/u.star", "def twice(x): return x + x")
        .with("models/m.sql", "/*---\nmaterialized: incremental\n---*/\nSELECT 1");
    fuzz(&files, Syntax::LeapSql, LEAPSQL);
}

/// An expression with each operator behind a macro, and the same with all its parentheses.
fn expression(rng: &mut Rng, depth: usize) -> (String, String) {
    if depth == 0 || rng.usize(..5) == 0 {
        let number = rng.i32(-3..9);
        return (number.to_string(), format!("({number})"));
    }
    let ((a, plain_a), (b, plain_b)) = (expression(rng, depth - 1), expression(rng, depth - 1));
    let (name, operator) = OPERATORS[rng.usize(..OPERATORS.len())];
    (
        format!("@{name}({a}, {b})"),
        format!("({})", operator.replace('a', &plain_a).replace('b', &plain_b)),
    )
}

const OPERATORS: [(&str, &str); 9] = [
    ("plus", "a+b"),
    ("minus", "a-b"),
    ("times", "a * b"),
    ("negated", "b * -a"),
    ("less", "a < b"),
    ("same", "a = b"),
    ("both", "a AND b"),
    ("either", "a OR b"),
    ("but", "a AND NOT b"),
];

#[test]
fn leaving_parentheses_out_never_changes_a_value() {
    let definitions: String =
        OPERATORS.iter().map(|(name, body)| format!("@DEF({name}, (a, b) -> {body});")).collect();
    let pairs = (0..400).map(|seed| expression(&mut Rng::with_seed(seed), 4));
    let items: Vec<_> =
        pairs.map(|(macros, plain)| format!("@EVAL({macros}) = @EVAL({plain})")).collect();
    let query =
        Files::new("duckdb").body(&format!("{definitions} SELECT {}", items.join(",\n"))).query();
    for (item, result) in items.iter().zip(query["SELECT ".len()..].split(",\n")) {
        assert!(
            result.split_once(" = ").is_some_and(|(left, right)| left == right),
            "{item}: {result}"
        );
    }
}
