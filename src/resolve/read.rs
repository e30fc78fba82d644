//! A model's queries, parsed: all that can be known of them before its parents' columns are.

use super::parse::{self, Parsed};
use super::{Catalog, TableUse};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::project::ModelId;
use crate::sql::Sql;

impl Catalog<'_> {
    /// Parses a query of the model `id`.
    pub fn parse(&self, id: ModelId, sql: Sql) -> Result<Parsed> {
        let mut parsed = parse::query(sql, self.project[id].dialect, self)?;
        self.match_aliases(id, &parsed.sql, &mut parsed.tables)?;
        Ok(parsed)
    }

    /// As [`Self::parse`], and says so if the query is beyond the parser.
    pub(super) fn read(&self, id: ModelId, sql: Sql, found: &mut Diagnostics) -> Option<Parsed> {
        let parsed = found.keep(self.parse(id, sql))?;
        if let Err(at) = parsed.tree {
            found.push(
                Diagnostic::warning("vulcanc cannot parse this query, and passes it on as written")
                    .label(&parsed.sql.span(at.range()), "not understood from here")
                    .note("its tables are found by their names; its columns are unknown and unchecked"),
            );
        }
        Some(parsed)
    }

    /// What `tables` and `depends_on` make the model `id` wait for.
    pub(super) fn parents<'t>(
        &self,
        id: ModelId,
        tables: impl Iterator<Item = &'t TableUse>,
    ) -> Vec<ModelId> {
        let declared = self.project[id].depends_on.iter().filter_map(|(name, _)| self.find(name));
        let mut parents: Vec<_> = tables.filter_map(|table| table.model).chain(declared).collect();
        parents.retain(|&parent| parent != id);
        parents.sort_unstable();
        parents.dedup();
        parents
    }
}
