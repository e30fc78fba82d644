//! Checks the columns that a `MODEL` block names against those that the model has.

use rustc_hash::FxHashSet;

use super::{INVALID_COLUMN, explain_columns};
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::project::{Model, Named, Scd2Change, Strategy};
use crate::resolve::Column;
use crate::source::Span;
use crate::sql::{Sql, code_tokens};

/// `outputs` are the query's columns, and `columns` the table's.
pub fn header(model: &Model, outputs: Option<&[String]>, columns: &[Column]) -> Vec<Diagnostic> {
    let table = Names::new(model, columns.iter().map(|column| column.name.as_str()).collect());
    let mut found = outputs.map_or_else(Vec::new, |outputs| declared(model, outputs));
    for (role, name) in required(model).into_iter().filter(|(_, it)| !table.has(&it.name)) {
        let message = format!("{role} `{}` is not a column of `{}`", name.name, model.name);
        found.push(table.missing(
            Diagnostic::error(message).rule(INVALID_COLUMN),
            &name.name,
            &name.span,
        ));
    }
    for name in model.grains.iter().flat_map(|it| &it.columns).filter(|it| !table.has(&it.name)) {
        let message = format!("the grain names `{}`, which `{}` lacks", name.name, model.name);
        let warning = Diagnostic::warning(message).note("this grain is not checked");
        found.push(table.missing(warning, &name.name, &name.span));
    }
    for (name, docs) in model.docs.columns.iter().filter(|(name, _)| !table.has(name)) {
        let message = format!("`{name}` is described, but is not a column of `{}`", model.name);
        let at = docs.span.as_ref().unwrap_or(&model.span);
        found.push(table.missing(Diagnostic::warning(message), name, at));
    }
    found
}

struct Names<'a> {
    model: &'a Model,
    names: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn new(model: &'a Model, names: FxHashSet<&'a str>) -> Self {
        Self { model, names }
    }

    fn has(&self, name: &str) -> bool {
        let blind = self.model.dialect.engine != Engine::Postgres;
        self.names.contains(name)
            || blind && self.names.iter().any(|it| it.eq_ignore_ascii_case(name))
    }

    fn missing(&self, finding: Diagnostic, name: &str, at: &Span) -> Diagnostic {
        explain_columns(finding.at(at).suggest(name, &self.names), self.model)
    }
}

fn declared(model: &Model, outputs: &[String]) -> Vec<Diagnostic> {
    if model.columns.is_empty() {
        return vec![];
    }
    let added = model.kind.scd2().into_iter().flat_map(|it| [&it.valid_from, &it.valid_to]);
    let given = Names::new(model, outputs.iter().chain(added).map(String::as_str).collect());
    let lacking = model.columns.iter().filter(|column| !given.has(&column.name));
    let error = |column: &crate::project::DeclaredColumn| {
        Diagnostic::error(format!("`{}` is declared, but the query does not give it", column.name))
            .at(&column.span)
            .help("columns are matched by name: give the query's output that name with `AS`")
            .suggest(&column.name, outputs)
    };
    lacking.map(error).collect()
}

/// The columns that the model's kind cannot do without, each with the word for it.
fn required(model: &Model) -> Vec<(&'static str, Named)> {
    match model.kind.strategy() {
        Some(Strategy::TimeRange(time)) => vec![("the time column", time.column.clone())],
        Some(Strategy::Scd2(scd2)) => match &scd2.change {
            Scd2Change::ByTime { updated_at, .. }
            | Scd2Change::ByColumn { updated_at: Some(updated_at), .. } => {
                vec![("the `updated_at_name`", updated_at.clone())]
            }
            Scd2Change::ByColumn { .. } => vec![],
        },
        Some(Strategy::UniqueKey(merge)) => {
            let clauses = merge.when_matched.iter().chain(&merge.merge_filter);
            clauses
                .flat_map(|sql| merged_columns(model, sql))
                .map(|it| ("the merge's", it))
                .collect()
        }
        _ => vec![],
    }
}

/// Each `source.x` and `target.x`.
fn merged_columns(model: &Model, sql: &Sql) -> Vec<Named> {
    let text = sql.as_str();
    let tokens = code_tokens(text, model.dialect.engine);
    let column = |&[side, dot, column]: &[crate::sql::Token; 3]| {
        let qualified = (side.is(text, "source") || side.is(text, "target")) && dot.is(text, ".");
        let (name, quoted) = column.name(text).filter(|_| qualified)?;
        Some(Named {
            name: model.dialect.column_name(&name, quoted),
            span: sql.span(column.range()),
        })
    };
    tokens.array_windows().filter_map(column).collect()
}
