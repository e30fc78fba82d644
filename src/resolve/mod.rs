//! The resolve stage: what each query reads and returns, and the order that follows from it.

mod bind;
mod catalog;
mod graph;
pub mod lineage;
mod mend;
mod model;
mod own;
mod parse;
mod read;
pub mod slice;
mod stage;
pub mod tree;
mod types;
mod typing;

use std::ops::{Index, Range};
use std::sync::Arc;

pub use catalog::Catalog;
pub use graph::Graph;
pub use mend::{spelling as mend_spelling, spelling_in as mend_spelling_in};
pub use parse::{Parsed, names_bare_table};
pub use stage::resolve;
pub use types::{Type, TypeFamily};

use crate::assertion::Assertion;
use crate::expand::Hook;
use crate::project::ModelId;
use crate::sql::{Sql, TableName};

#[derive(Debug)]
pub struct Resolution {
    /// By [`ModelId`].
    pub models: Vec<Resolved>,
    /// Parents first, and otherwise by name, so that a new model moves no other.
    pub order: Vec<ModelId>,
    /// Groups in which no model reads another, parents first.
    pub layers: Vec<Vec<ModelId>>,
    pub before_all: Vec<Sql>,
    pub after_all: Vec<Sql>,
}

#[derive(Debug, Default)]
pub struct Resolved {
    pub query: Option<Query>,
    pub first_query: Option<Query>,
    /// What the query reads and what `depends_on` adds, declared external tables included, sorted.
    /// Never the model itself.
    pub parents: Vec<ModelId>,
    /// The query's own outputs, in its order; `None` if any of their names is unknown.
    pub outputs: Option<Vec<String>>,
    /// The table's columns: the declared ones, else the outputs, then SCD2's validity columns.
    pub columns: Option<Vec<Column>>,
    /// Whether each output is a cast to a plain type, so that no engine's inference decides one.
    pub casts_every_output: bool,
    /// The parent columns that the query uses in any way. A parent that is not listed may be read
    /// in full.
    pub reads: Reads,
    /// Of the query as written, where that can be told.
    pub slice: Option<slice::Slice>,
    pub pre_statements: Vec<Hook>,
    pub post_statements: Vec<Hook>,
    pub on_virtual_update: Vec<Sql>,
    /// A custom assertion's query is mended, and has its tables beside it. A built-in's tables are
    /// those of subqueries in its arguments, and their ranges count from the argument's start.
    pub assertions: Vec<(Assertion, Vec<TableUse>)>,
}

/// Columns of parents. The lists are shared with the manifest.
pub type Reads = Vec<(ModelId, Arc<[String]>)>;

/// A query that the engine accepts, and the tables in it.
#[derive(Debug)]
pub struct Query {
    pub sql: Sql,
    /// The text before its names were mended, if any were.
    pub written: Option<Sql>,
    pub tables: Vec<TableUse>,
}

impl Query {
    /// The text that stays the same when a later release mends otherwise.
    pub fn unmended(&self) -> &str {
        self.written.as_ref().unwrap_or(&self.sql).as_str()
    }
}

/// A place where a query names a table. CTEs and table functions are not tables.
#[derive(Clone, Debug)]
pub struct TableUse {
    /// The name's bytes in the query.
    pub range: Range<usize>,
    /// As written, normalised.
    pub name: TableName,
    /// The model or declared external table that it means.
    pub model: Option<ModelId>,
    pub aliased: bool,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub data_type: Option<Type>,
    /// The `schema.table.column` names that the value is directly made from, sorted.
    pub sources: Arc<[String]>,
    /// From a comment beside the expression.
    pub comment: Option<String>,
}

impl Index<ModelId> for Resolution {
    type Output = Resolved;

    fn index(&self, id: ModelId) -> &Resolved {
        &self.models[id.0]
    }
}
