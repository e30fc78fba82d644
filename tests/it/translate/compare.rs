//! Holds a translation's rows against the source's.

use vulcanc::dialect::Engine;

use super::Case;
use super::engines::{Answer, Table, run};

/// How many rows `t` has.
const ROWS: usize = 12;

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Agrees,
    Refused(String),
    /// The source gave no value to compare: only errors, or only NULLs.
    Void(String),
    Differs(String),
}

/// Where the source fails on some rows of `t`, the others are compared one by one.
pub fn verdicts(cases: &[Case], source: Engine, target: Engine) -> Vec<Verdict> {
    let pairs =
        cases.iter().filter_map(|case| Some((case.source.clone(), case.target.clone().ok()?)));
    let pairs: Vec<_> = pairs.collect();
    let answers = on_both(&pairs, source, target);
    let by_row = |(query, _): &(String, String), answer: &Answer| {
        answer.is_err() && query.contains("SELECT id, ")
    };
    let single = |query: &str, id| format!("SELECT * FROM ({query}\n) AS one WHERE id = {id}");
    let retried = pairs.iter().zip(&answers).filter(|(pair, answers)| by_row(pair, &answers.0));
    let retried = retried.flat_map(|((own, other), _)| {
        (1..=ROWS).map(move |id| (single(own, id), single(other, id)))
    });
    let mut retried = on_both(&retried.collect::<Vec<_>>(), source, target).into_iter();
    let mut answers = pairs.iter().zip(answers);
    let verdict = |case: &Case| {
        if let Err(error) = &case.target {
            return Verdict::Refused(error.clone());
        }
        let (pair, both) = answers.next().unwrap();
        let all =
            if by_row(pair, &both.0) { retried.by_ref().take(ROWS).collect() } else { vec![both] };
        let ordered = case.written.rsplit(')').next().is_some_and(|end| end.contains("ORDER BY"));
        let rank = |verdict: &Verdict| {
            (matches!(verdict, Verdict::Differs(_)), *verdict == Verdict::Agrees)
        };
        all.into_iter().map(|(own, other)| judge(own, other, ordered)).max_by_key(rank).unwrap()
    };
    cases.iter().map(verdict).collect()
}

/// Panics with every case that differs.
pub fn assert_none_differs(cases: &[Case], verdicts: &[Verdict]) {
    let differing = cases.iter().zip(verdicts).filter_map(|(case, verdict)| match verdict {
        Verdict::Differs(how) => Some(format!(
            "{}\n  as {:.400}\n  {how:.300}\n",
            case.written,
            case.target.as_ref().unwrap()
        )),
        _ => None,
    });
    let differing: Vec<_> = differing.collect();
    assert!(differing.is_empty(), "{} differ:\n{}", differing.len(), differing.concat());
}

fn on_both(pairs: &[(String, String)], source: Engine, target: Engine) -> Vec<(Answer, Answer)> {
    let (own, other): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
    run(source, &own).into_iter().zip(run(target, &other)).collect()
}

fn judge(own: Answer, other: Answer, ordered: bool) -> Verdict {
    let (own, other) = match (own, other) {
        (Err(error), Ok(_)) if error.to_lowercase().contains("division by zero") => {
            return Verdict::Differs(format!("only the source says: {error}"));
        }
        (Err(error), _) => return Verdict::Void(error),
        (_, Err(error)) => return Verdict::Differs(error),
        (Ok(own), Ok(other)) => (own, other),
    };
    let columns = own.columns.iter().zip(&other.columns);
    let kinds =
        columns.map(|(own, other)| kind_of_both(&own.1, &other.1).filter(|_| own.0 == other.0));
    let Some(kinds) =
        kinds.collect::<Option<Vec<_>>>().filter(|_| own.columns.len() == other.columns.len())
    else {
        return Verdict::Differs(format!("columns {:?} became {:?}", own.columns, other.columns));
    };
    let has_values = own.rows.iter().any(|row| row.last().is_some_and(Option::is_some));
    let [own, other] = [own, other].map(|table| normalised(table, &kinds, ordered));
    let same_row = |(own, other): &(&Vec<String>, &Vec<String>)| {
        own.iter()
            .zip(*other)
            .zip(&kinds)
            .all(|((own, other), kind)| own == other || *kind == "float" && close(own, other))
    };
    match own.iter().zip(&other).find(|rows| !same_row(rows)) {
        Some((own, other)) => Verdict::Differs(format!("{own:?} became {other:?}")),
        None if own.len() != other.len() => {
            Verdict::Differs(format!("{} rows became {}", own.len(), other.len()))
        }
        None if has_values => Verdict::Agrees,
        None => Verdict::Void("no values".into()),
    }
}

fn kind(name: &str) -> &'static str {
    match name.to_lowercase().split('(').next().unwrap() {
        "int2" | "int4" | "int8" | "tinyint" | "smallint" | "integer" | "bigint" => "integer",
        "numeric" | "decimal" | "hugeint" => "decimal",
        "float8" | "double" => "float",
        "float4" | "float" => "real",
        "bool" | "boolean" => "boolean",
        "text" | "varchar" => "text",
        "timestamptz" | "timestamp with time zone" => "timestamptz",
        name if name.starts_with('_') || name.ends_with(']') => "list",
        name => ["date", "time", "timestamp", "interval", "uuid"]
            .into_iter()
            .find(|it| *it == name)
            .unwrap_or("other"),
    }
}

/// How to compare two columns, if their types match. A quotient becomes a float.
fn kind_of_both(own: &str, other: &str) -> Option<&'static str> {
    match (kind(own), kind(other)) {
        ("decimal", "float") if own == "numeric" => Some("float"),
        ("decimal", "integer") if own == "HUGEINT" => Some("decimal"),
        (_, other) if own == "\"NULL\"" => Some(other),
        (own, other) => (own == other).then_some(own),
    }
}

fn normalised(table: Table, kinds: &[&str], ordered: bool) -> Vec<Vec<String>> {
    let row = |row: Vec<Option<String>>| {
        let cells = row.into_iter().zip(kinds);
        cells.map(|(cell, kind)| cell.map_or("∅".into(), |cell| normal(&cell, kind))).collect()
    };
    let mut rows: Vec<Vec<String>> = table.rows.into_iter().map(row).collect();
    if !ordered {
        rows.sort();
    }
    rows
}

/// Takes out the ways in which the engines' clients print one value apart.
fn normal(cell: &str, kind: &str) -> String {
    match kind {
        "decimal" if cell.contains('.') => {
            let digits = format!("0{}", cell.trim_start_matches(['-', '0']));
            let digits = digits.trim_end_matches('0').trim_end_matches('.');
            normal(&format!("{}{digits}", if cell.starts_with('-') { "-" } else { "" }), "integer")
        }
        "integer" | "decimal" => cell.replacen("-0", "-", 1).trim_start_matches('0').to_owned(),
        "float" => format!("{:.13e}", cell.parse::<f64>().unwrap() + 0.0),
        "real" => (cell.parse::<f32>().unwrap() + 0.0).to_string(),
        "boolean" => cell[..1].to_owned(),
        "interval" => cell.replace("month", "mon").replace(['s', '+'], ""),
        "list" => cell.replace(['{', '}', '[', ']', '"', '\'', ' ', '\\'], ""),
        _ => cell.to_owned(),
    }
}

/// To 12 significant digits.
fn close(own: &str, other: &str) -> bool {
    let both = own.parse::<f64>().ok().zip(other.parse::<f64>().ok());
    both.is_some_and(|(own, other)| own.is_finite() && (own - other).abs() <= own.abs() * 1e-12)
}
