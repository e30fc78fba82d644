//! The columns of other models, for the macros that ask about them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::halt::{Halt, Outcome, Want, gather};
use super::model::Job;
use super::scope::Scope;
use super::value::{Fragment, lex, string};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{ModelId, Project};
use crate::resolve::{Catalog, Column};
use crate::source::Span;
use crate::sql::{Sql, THIS_MODEL, TableName, TokenKind, split};

/// Filled in only for the tables that macros ask about, and for their ancestors.
pub struct Tables<'a> {
    project: &'a Project,
    catalog: OnceLock<Catalog<'a>>,
    by_table: OnceLock<FxHashMap<&'a str, Vec<ModelId>>>,
    descriptions: Vec<OnceLock<Description>>,
}

pub enum Description {
    Columns(Vec<Column>),
    Unknown,
    /// The model or an ancestor has an error, which is reported there.
    Failed,
}

impl<'a> Tables<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            catalog: OnceLock::new(),
            by_table: OnceLock::new(),
            descriptions: project.ids().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn set(&self, id: ModelId, description: Description) {
        self.descriptions[id.0].get_or_init(|| description);
    }

    pub fn has(&self, id: ModelId) -> bool {
        self.descriptions[id.0].get().is_some()
    }

    fn columns(&self, id: ModelId, asker: Option<&Span>) -> Outcome<Option<&[Column]>> {
        match self.descriptions[id.0].get().ok_or_else(|| Want::Columns(id, asker.cloned()))? {
            Description::Columns(columns) => Ok(Some(columns)),
            Description::Unknown => Ok(None),
            Description::Failed => Err(Halt::default()),
        }
    }

    /// The table of that name. A bare name also means the one table that `file` names in full.
    fn find(&self, name: &TableName, file: &str) -> Option<ModelId> {
        self.catalog().find(name).or_else(|| {
            let by_table = self.by_table.get_or_init(|| {
                let mut by_table = FxHashMap::<_, Vec<_>>::default();
                for id in self.project.ids() {
                    by_table.entry(self.project[id].name.table.as_str()).or_default().push(id);
                }
                by_table
            });
            let file = file.to_lowercase().replace(['"', '`'], "");
            let mut named = by_table.get(name.table.as_str())?.iter().copied().filter(|&id| {
                let schema = self.project[id].name.schema.as_deref().unwrap_or_default();
                file.contains(&format!("{schema}.{}", name.table).to_lowercase())
            });
            named.next().filter(|_| name.schema.is_none() && named.next().is_none())
        })
    }

    fn catalog(&self) -> &Catalog<'a> {
        self.catalog.get_or_init(|| Catalog::new(self.project))
    }
}

impl Job<'_> {
    /// The model's columns, once those of its parents are known.
    pub fn describe(self, id: ModelId) -> Outcome<Description> {
        if self.model.failed {
            return Ok(Description::Failed);
        }
        let (tables, catalog) = (self.tables, self.tables.catalog());
        let query = if self.model.columns.is_empty() { self.query()? } else { None };
        let parsed = query.map(|query| catalog.parse(id, query)).transpose()?;
        let parents =
            parsed.iter().flat_map(|parsed| &parsed.tables).filter_map(|table| table.model);
        gather(parents.filter(|&parent| parent != id).map(|parent| tables.columns(parent, None)))?;
        let known = |parent| tables.columns(parent, None).ok().flatten();
        let columns = catalog.columns(id, parsed.as_ref(), &known);
        Ok(columns.map_or(Description::Unknown, Description::Columns))
    }
}

impl Scope<'_> {
    pub fn columns(&self, table: &Sql) -> Outcome<&[Column]> {
        let (name, span) = (self.table_name(table)?, table.origin());
        let unknown =
            || Diagnostic::error(format!("the columns of `{name}` are not known")).at(&span);
        let tables =
            self.tables.ok_or_else(|| unknown().note("a MODEL block is read before any query"))?;
        let Some(id) = tables.find(&name, &span.file.text) else {
            let models = tables.project.models.iter().map(|model| model.name.to_string());
            let help = "declare the table and its columns as an external model";
            return Err(unknown().help(help).suggest(&name.to_string(), models).into());
        };
        tables.columns(id, Some(&span))?.ok_or_else(|| {
            let help = "declare its `columns`, or those of the tables that it selects `*` from";
            unknown().label(&tables.project[id].span, "defined here").help(help).into()
        })
    }

    /// Reads a table's name, which may be in a string.
    pub fn table_name(&self, table: &Sql) -> Result<TableName> {
        if let Some((name, _)) = self.model.filter(|_| table.as_str() == THIS_MODEL) {
            return Ok(name.clone());
        }
        let in_string =
            string(table, self.engine()).map(|text| Sql::generated(text, &table.origin()));
        let sql = in_string.as_ref().unwrap_or(table);
        let tokens = lex(sql, self.engine());
        let parts = split(&tokens, TokenKind::Dot).map(|tokens| {
            let (name, quoted) =
                tokens.first().filter(|_| tokens.len() == 1)?.name(sql.as_str())?;
            Some(self.dialect.table_part(&name, quoted))
        });
        parts.collect::<Option<_>>().and_then(TableName::from_parts).ok_or_else(|| {
            let span = Fragment { sql, tokens: &tokens }.span();
            Diagnostic::error(format!("`{:.80}` is not a table's name", table.as_str())).at(&span)
        })
    }
}
