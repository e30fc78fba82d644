//! The translate stage: a project's SQL in another engine's dialect, exactly or not at all.
//!
//! The [`reader`] walks the author's tokens, gives every expression its type on the source engine,
//! and splices in what the [`rules`] say for it. What no rule covers is an error.

mod expr;
mod language;
mod model;
mod names;
mod notation;
mod picture;
mod query;
mod reader;
mod rules;
mod stage;
mod statement;
mod tables;
mod ty;
mod value;

use std::collections::BTreeSet;

pub use rules::{Kind, Rule, Rules};
pub use stage::{is_needed, translate};

use crate::diagnostic::Diagnostic;
use crate::dialect::{Dialect, Engine};
use crate::project::ModelId;
use crate::resolve::TableUse;
use crate::source::Span;
use crate::sql::TableName;
use query::Relation;
use ty::Ty;

/// The variable that tells macros which dialect is being built.
pub const TARGET_VARIABLE: &str = "target_dialect";

/// What surrounds the SQL that is being translated.
#[derive(Clone, Copy)]
struct Setting<'a> {
    rules: &'a Rules,
    dialect: Dialect,
    target: Engine,
    /// In lower case.
    same_functions: &'a [String],
    /// The models and declared external tables, sorted.
    names: &'a [TableName],
    /// Their columns.
    columns: &'a [Relation],
    own: Option<ModelId>,
    tables: &'a [TableUse],
}

impl Setting<'_> {
    fn refusal(&self, at: &Span, what: &str) -> Diagnostic {
        let (source, target) = (self.dialect.engine, self.target);
        Diagnostic::error(format!("cannot translate {what} from {source} to {target}")).at(at)
    }

    fn find(&self, name: &TableName) -> Option<ModelId> {
        self.names.binary_search(name).ok().map(ModelId)
    }

    fn relation(&self, model: Option<ModelId>, name: &TableName) -> Relation {
        let columns = model.map(|id| self.columns[id.0].clone());
        Relation {
            name: name.table.clone(),
            ..columns.unwrap_or_else(|| Relation::of_unknown_columns(Ty::Unknown))
        }
    }

    fn own_relation(&self) -> Relation {
        self.own.map(|id| self.relation(Some(id), &self.names[id.0])).unwrap_or_default()
    }
}

/// What a translation relied on.
#[derive(Debug, Default)]
pub struct Trace {
    /// Places in [`Rules::list`].
    pub rules: BTreeSet<usize>,
    /// The first place where the source's collation decides something.
    orders_text: Option<Span>,
}

impl Trace {
    fn absorb(&mut self, other: Self) {
        self.rules.extend(other.rules);
        self.orders_text = self.orders_text.take().or(other.orders_text);
    }
}
