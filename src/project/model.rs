//! One model, with the project's defaults applied and the macros in its header expanded.

use indexmap::IndexMap;

use super::{Body, GrainPolicy, Kind, Schedule};
use crate::dialect::Dialect;
use crate::source::Span;
use crate::sql::{Sql, TableName};

#[derive(Debug)]
pub struct Model {
    /// Has a catalog only where that differs from the connection's and the engine can reach it.
    pub name: TableName,
    /// Where the name is written; the start of the file if it was inferred.
    pub span: Span,
    /// What else a LeapSQL query may call it: its bare name, its file's stem, its path.
    pub aliases: Vec<TableName>,
    /// Its definition has an error, already reported. It stands in as an external table with unknown
    /// columns, so that its children draw no errors of their own.
    pub failed: bool,
    pub dialect: Dialect,
    pub kind: Kind,
    pub schedule: Schedule,
    /// Declared, or for a seed inferred. Empty where the query decides.
    pub columns: Vec<DeclaredColumn>,
    pub grains: Vec<Grain>,
    /// Parents that the query does not show.
    pub depends_on: Vec<(TableName, Span)>,
    pub docs: Docs,
    pub storage: Storage,
    /// Any change to it counts as a change to the model's rows.
    pub stamp: Option<String>,
    /// Lower-case lint rule names, or `all`.
    pub ignored_rules: Vec<String>,
    pub body: Body,
}

impl Model {
    /// A daily model with no other properties and no statements.
    pub fn new(name: TableName, span: Span, dialect: Dialect, kind: Kind) -> Self {
        Self {
            name,
            span,
            aliases: Vec::new(),
            failed: false,
            dialect,
            kind,
            schedule: Schedule::default(),
            columns: Vec::new(),
            grains: Vec::new(),
            depends_on: Vec::new(),
            docs: Docs::default(),
            storage: Storage::default(),
            stamp: None,
            ignored_rules: Vec::new(),
            body: Body::default(),
        }
    }

    /// Those of the view, or else of the table.
    pub fn properties(&self) -> &IndexMap<String, Sql> {
        let Storage { virtual_properties, physical_properties, .. } = &self.storage;
        if self.kind.is_view() { virtual_properties } else { physical_properties }
    }

    pub fn failed(name: TableName, span: Span, dialect: Dialect) -> Self {
        Self { failed: true, ..Self::new(name, span, dialect, Kind::External) }
    }
}

/// A normalised name, and where it is written.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct DeclaredColumn {
    pub name: String,
    /// As written, less any constraints.
    pub data_type: String,
    pub not_null: bool,
    pub span: Span,
}

/// Columns that together identify a row.
#[derive(Clone, Debug)]
pub struct Grain {
    pub columns: Vec<Named>,
    /// `grains` blocks and `grain` warns, unless the config says otherwise.
    pub policy: GrainPolicy,
    pub span: Span,
}

/// What a model says about itself. None of it changes a row.
#[derive(Clone, Debug, Default)]
pub struct Docs {
    pub description: Option<String>,
    pub owner: Option<String>,
    pub tags: Vec<String>,
    pub terms: Vec<String>,
    pub references: Vec<String>,
    pub profiles: Vec<String>,
    pub meta: IndexMap<String, serde_json::Value>,
    /// By normalised column name.
    pub columns: IndexMap<String, ColumnDocs>,
    /// Whether comments in the select list describe columns; `column_descriptions` turns that off.
    pub inline_comments: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ColumnDocs {
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub terms: Vec<String>,
    pub classification: Option<String>,
    pub mask: Option<String>,
    /// Where the column is first named.
    pub span: Option<Span>,
}

/// How the table is laid out, and who may use it.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub partitioned_by: Vec<Sql>,
    pub clustered_by: Vec<Sql>,
    pub table_format: Option<String>,
    pub storage_format: Option<String>,
    pub physical_properties: IndexMap<String, Sql>,
    pub virtual_properties: IndexMap<String, Sql>,
    pub session_properties: IndexMap<String, Sql>,
    /// Privilege to roles.
    pub grants: IndexMap<String, Vec<String>>,
}
