//! Binds each name in a query to the column that it means, and so finds the query's own columns.
//!
//! One walk gives names, types, lineage and the splices that depend on them. Where a table's columns
//! are unknown, any name may be one of them, and none is an error.

mod column;
mod errors;
mod expr;
mod from;
mod inputs;
mod naming;
mod query;
mod rows;
mod scope;
mod select;
mod slicer;
mod star;
mod unused;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::mend::Mender;
use super::parse::Parsed;
use super::slice::Slice;
use super::tree::{At, Expr, Query};
use super::typing::Rules;
use super::{Column, Reads, TableUse};
use crate::check::Hazard;
use crate::diagnostic::Diagnostic;
use crate::dialect::{Dialect, Engine, Folding};
use crate::project::{ModelId, Project};
use crate::source::Span;
use crate::sql::Sql;
use inputs::Inputs;
use rows::{Field, Name, Rows};
use scope::Scope;
use slicer::Slicer;
use unused::CteUses;

/// The columns of each model, as far as they are known.
pub type Known<'k, 'a> = &'k (dyn Fn(ModelId) -> Option<&'a [Column]> + Sync);

/// Where a query stands.
#[derive(Clone, Copy)]
pub struct Setting<'k, 'a> {
    pub project: &'a Project,
    pub model: ModelId,
    pub known: Known<'k, 'a>,
}

#[derive(Default)]
pub struct Bound {
    /// `None` if any name is unknown.
    pub outputs: Option<Vec<Column>>,
    pub reads: Reads,
    pub slice: Option<Slice>,
    /// The text with its splices, if it needs any.
    pub mended: Option<Sql>,
    pub errors: Vec<Diagnostic>,
    pub hazards: Vec<(Hazard, Span)>,
}

impl<'k, 'a> Setting<'k, 'a> {
    /// Binds the query that gives a model its rows.
    pub fn model_query(self, parsed: &'a Parsed) -> Bound {
        self.bind(parsed, |binder, query: &Query| {
            let rows = binder.query(query, query::Purpose::Model);
            binder.outputs(query, rows)
        })
    }

    /// Binds a query whose columns nothing reads by name.
    pub fn query(self, parsed: &'a Parsed) -> Bound {
        self.bind(parsed, |binder, query: &Query| {
            binder.query(query, query::Purpose::Values);
            None
        })
    }

    /// Binds an expression over the model's own columns.
    pub fn expression(self, parsed: &'a Parsed<Expr>) -> Bound {
        self.bind(parsed, |binder, expr| {
            let mut scope = Scope::default();
            scope.add(binder.this_model());
            binder.scopes.push(scope);
            binder.expr(expr);
            None
        })
    }

    fn bind<T>(
        self,
        parsed: &'a Parsed<T>,
        walk: impl FnOnce(&mut Binder<'k, 'a>, &'a T) -> Option<(Vec<Column>, Option<Slice>)>,
    ) -> Bound {
        let Ok(tree) = &parsed.tree else { return Bound::default() };
        let dialect = self.project[self.model].dialect;
        let mut binder = Binder {
            setting: self,
            sql: &parsed.sql,
            tables: &parsed.tables,
            dialect,
            rules: Rules(dialect.engine),
            inputs: Inputs::default(),
            slicer: Slicer::default(),
            scopes: vec![],
            ctes: FxHashMap::default(),
            cte_uses: CteUses::default(),
            parameters: vec![],
            loose: false,
            recursing: false,
            misses: 0,
            mender: Mender::new(&parsed.sql, dialect),
            errors: vec![],
            hazards: vec![],
        };
        let (outputs, slice) = walk(&mut binder, tree).unzip();
        let hazards =
            binder.hazards.iter().map(|&(hazard, at)| (hazard, binder.span(at))).collect();
        if dialect.engine == Engine::DuckDb && !binder.errors.is_empty() {
            binder.cte_uses.excuse(&mut binder.errors);
        }
        Bound {
            outputs,
            slice: slice.flatten(),
            reads: binder.inputs.reads(),
            hazards,
            mended: binder.mender.finish(&parsed.tables),
            errors: binder.errors,
        }
    }
}

struct Binder<'k, 'a> {
    setting: Setting<'k, 'a>,
    sql: &'a Sql,
    tables: &'a [TableUse],
    dialect: Dialect,
    rules: Rules,
    inputs: Inputs<'a>,
    slicer: Slicer,
    /// The innermost is last.
    scopes: Vec<Scope<'a>>,
    ctes: FxHashMap<usize, Rc<Rows<'a>>>,
    cte_uses: CteUses,
    /// Those of the lambdas around the current expression, and whether each has been used.
    parameters: Vec<(Name<'a>, bool)>,
    /// While set, a name that means nothing is no error.
    loose: bool,
    /// Set inside the part of a recursive CTE that is bound more than once.
    recursing: bool,
    /// How many names have meant nothing.
    misses: usize,
    mender: Mender<'a>,
    errors: Vec<Diagnostic>,
    hazards: Vec<(Hazard, At)>,
}

impl<'a> Binder<'_, 'a> {
    fn text(&self, at: At) -> &'a str {
        &self.sql.as_str()[at.range()]
    }

    fn span(&self, at: At) -> Span {
        self.sql.span(at.range())
    }

    fn on(&self, engine: Engine) -> bool {
        self.dialect.engine == engine
    }

    /// Only PostgreSQL is sure to tell names apart by their case.
    fn blind(&self) -> bool {
        !self.on(Engine::Postgres)
    }

    fn same(&self, left: &str, right: &str) -> bool {
        left == right || self.blind() && left.eq_ignore_ascii_case(right)
    }

    fn name(&self, at: At) -> Name<'a> {
        let text = self.text(at);
        if let [b'"' | b'`' | b'[' | b'\'', .., _] = text.as_bytes() {
            let (inner, quote) = text[1..].split_at(text.len() - 2);
            return self.dialect.column_name(&inner.replace(&quote.repeat(2), quote), true).into();
        }
        let folds = self.dialect.folding == Folding::UpperUnquoted
            || text.bytes().any(|c| c.is_ascii_uppercase());
        if folds { self.dialect.column_name(text, false).into() } else { text.into() }
    }

    /// A name that the engine reads as one only if it is not reserved, or else is in quotes.
    fn identifier(&mut self, at: At) -> Name<'a> {
        let name = self.name(at);
        if !self.loose {
            self.mender.quote_if_reserved(at, &name);
        }
        name
    }

    /// Counts a field as read.
    fn read(&mut self, field: &Field) {
        self.inputs.read(&field.value.origins);
        self.slicer.read(field.read);
    }

    /// For rows whose columns are taken all at once.
    fn read_all(&mut self, rows: &Rows) {
        self.inputs.read_in_full(rows);
        self.slicer.read_all(rows);
    }

    fn read_by_position(&mut self, rows: &Rows) {
        self.inputs.read_in_full(rows);
        self.slicer.read_by_position(rows);
    }

    fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("clauses are bound inside a scope")
    }

    /// Binds with a scope of its own, and hands that back too.
    fn scoped<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> (T, Scope<'a>) {
        self.scopes.push(Scope::default());
        let bound = bind(self);
        (bound, self.scopes.pop().unwrap_or_default())
    }

    fn loosely<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> T {
        let was = std::mem::replace(&mut self.loose, true);
        let bound = bind(self);
        self.loose = was;
        bound
    }
}
