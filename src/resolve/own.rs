//! Binds what is written over a model's own columns: its assertions, keys and partitioning.

use rustc_hash::FxHashSet;

use super::bind::{Known, Setting};
use super::{Catalog, TableUse, parse};
use crate::assertion::{Assertion, Rule};
use crate::check::Linter;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialect::Engine;
use crate::project::{Model, ModelId, Scd2Change};
use crate::sql::{Lexer, Sql, Token, TokenKind, code_tokens, keywords};

pub struct Own<'k, 'a> {
    catalog: &'a Catalog<'a>,
    id: ModelId,
    known: Known<'k, 'a>,
    columns: FxHashSet<&'a str>,
}

impl<'k, 'a> Own<'k, 'a> {
    pub fn new(catalog: &'a Catalog<'a>, id: ModelId, known: Known<'k, 'a>) -> Self {
        let columns = known(id).unwrap_or_default().iter().map(|it| it.name.as_str()).collect();
        Self { catalog, id, known, columns }
    }

    pub fn header(&self, found: &mut Diagnostics) {
        for expression in header_expressions(&self.catalog.project[self.id]) {
            self.expression(expression, found);
        }
    }

    /// Mends the assertion, and gives the tables that it reads.
    pub fn assertion(&self, assertion: &mut Assertion, found: &mut Diagnostics) -> Vec<TableUse> {
        let mut tables = vec![];
        match &mut assertion.rule {
            Rule::Builtin { arguments } => {
                for value in arguments.iter_mut().flat_map(|argument| &mut argument.values) {
                    found.extend(self.several_columns(value));
                    let (mended, read) = self.expression(value, found);
                    tables.extend(read);
                    mended.into_iter().for_each(|mended| *value = mended);
                }
            }
            Rule::Custom(sql) => {
                let Some(parsed) = self.catalog.read(self.id, sql.clone(), found) else {
                    return tables;
                };
                let known = |id| (self.known)(id);
                let setting =
                    Setting { project: self.catalog.project, model: self.id, known: &known };
                let mut bound = setting.query(&parsed);
                let applied = format!("as applied to `{}`", self.catalog.project[self.id].name);
                bound.errors = bound
                    .errors
                    .into_iter()
                    .map(|it| it.label(&assertion.span, &applied))
                    .collect();
                let query = self.catalog.accept(self.id, parsed, &mut bound, found);
                (*sql, tables) = (query.sql, query.tables);
            }
        }
        tables
    }

    /// DuckDB would make a test of each column, and count a row only if it failed them all.
    fn several_columns(&self, sql: &Sql) -> Option<Diagnostic> {
        let (text, engine) = (sql.as_str(), self.catalog.project[self.id].dialect.engine);
        let tokens =
            (engine == Engine::DuckDb && text.contains('(')).then(|| code_tokens(text, engine))?;
        let mut before_any_query = tokens.windows(2).take_while(|pair| !pair[0].is(text, "select"));
        let call =
            before_any_query.find(|pair| pair[0].is(text, "columns") && pair[1].is(text, "("))?[0];
        (!text[..call.start()].trim_end().ends_with('*')).then(|| {
            Diagnostic::error("in an assertion, `COLUMNS` would make several tests out of one")
                .at(&sql.span(call.range()))
                .help("name the columns, as in `not_null(columns := (a, b))`")
        })
    }

    /// Gives the expression mended, if it needs that, and the tables of its subqueries.
    fn expression(&self, sql: &Sql, found: &mut Diagnostics) -> (Option<Sql>, Vec<TableUse>) {
        let project = self.catalog.project;
        if self.is_plain(sql.as_str()) {
            return (None, vec![]);
        }
        let parsed = parse::expression(sql.clone(), project[self.id].dialect, self.catalog);
        let Some(parsed) = found.keep(parsed) else { return (None, vec![]) };
        let known = |id| (self.known)(id);
        let bound = Setting { project, model: self.id, known: &known }.expression(&parsed);
        let linter = Linter::new(project, self.id);
        found.extend(bound.errors.into_iter().filter_map(|error| linter.grade(error)));
        (bound.mended, parsed.tables)
    }

    /// Most expressions are one column, one literal, or a column beside a number, and need no parser.
    fn is_plain(&self, text: &str) -> bool {
        let is_column = |token: Token| {
            let name = token.text(text);
            token.kind == TokenKind::Word
                && self.columns.contains(name)
                && !keywords::is_reserved(name)
        };
        let mut tokens = Lexer::new(text, self.catalog.project[self.id].dialect.engine);
        match [(); 4].map(|()| tokens.next()) {
            [Some(only), None, ..] => {
                is_column(only) || matches!(only.kind, TokenKind::String | TokenKind::Number)
            }
            [Some(column), Some(sign), Some(number), None] => {
                is_column(column)
                    && sign.is_any(text, &["<", "<=", ">", ">="])
                    && number.kind == TokenKind::Number
            }
            _ => false,
        }
    }
}

fn header_expressions(model: &Model) -> impl Iterator<Item = &Sql> {
    let tracked = match model.kind.scd2().map(|scd2| &scd2.change) {
        Some(Scd2Change::ByColumn { columns, .. }) => columns.as_slice(),
        _ => &[],
    };
    let key = model.kind.unique_key();
    [key, tracked, &model.storage.partitioned_by, &model.storage.clustered_by].into_iter().flatten()
}
