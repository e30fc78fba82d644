//! Which model a table's name means.

use rustc_hash::FxHashMap;

use super::TableUse;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Kind, ModelId, Project};
use crate::sql::{Sql, TableName};

pub struct Catalog<'a> {
    pub project: &'a Project,
    names: FxHashMap<&'a TableName, ModelId>,
    /// External tables in other catalogs, by schema and table.
    abroad: FxHashMap<(&'a str, &'a str), Vec<ModelId>>,
    aliases: FxHashMap<&'a TableName, Vec<ModelId>>,
}

impl<'a> Catalog<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (names, abroad, aliases) = Default::default();
        let mut catalog = Self { project, names, abroad, aliases };
        for id in project.ids().filter(|&id| !project[id].kind.is_audit()) {
            let model = &project[id];
            catalog.names.insert(&model.name, id);
            if let (Kind::External, Some(_), Some(schema)) =
                (&model.kind, &model.name.catalog, &model.name.schema)
            {
                catalog.abroad.entry((schema, &model.name.table)).or_default().push(id);
            }
            for alias in &model.aliases {
                let models = catalog.aliases.entry(alias).or_default();
                models.extend(Some(id).filter(|id| models.last() != Some(id)));
            }
        }
        catalog
    }

    /// The model or declared external table of that name.
    pub fn find(&self, name: &TableName) -> Option<ModelId> {
        if name.catalog.is_some() {
            return self.names.get(&self.project.config.canonical(name.clone())).copied();
        }
        // A model whose name has no schema lives in the engine's default one.
        let unqualified = || {
            let default = matches!(name.schema.as_deref(), Some("public" | "main"));
            self.names.get(&default.then(|| TableName { schema: None, ..name.clone() })?)
        };
        self.names.get(name).or_else(unqualified).copied().or_else(|| {
            match **self.abroad.get(&(name.schema.as_deref()?, name.table.as_str()))? {
                [only] => Some(only),
                _ => None,
            }
        })
    }

    /// Matches the tables that `reader` calls by one of LeapSQL's short names.
    pub(super) fn match_aliases(
        &self,
        reader: ModelId,
        sql: &Sql,
        tables: &mut [TableUse],
    ) -> Result<()> {
        for table in tables.iter_mut().filter(|table| table.model.is_none()) {
            table.model = match *self.by_alias(reader, &table.name) {
                [] => None,
                [only] => Some(only),
                ref several => {
                    let names: Vec<_> =
                        several.iter().map(|&id| format!("`{}`", self.project[id].name)).collect();
                    return Err(Diagnostic::error(format!("`{}` is ambiguous", table.name))
                        .at(&sql.span(table.range.clone()))
                        .help(format!("write {}", names.join(" or "))));
                }
            };
        }
        Ok(())
    }

    /// The model in the same schema that an unknown table's name is one slip of a letter from.
    /// Only its neighbours in the sorted list of models are tried, which bounds the cost.
    pub(super) fn misspelt(&self, reader: ModelId, name: &TableName) -> Option<&'a TableName> {
        const NEIGHBOURS: usize = 50;
        let models = &self.project.models;
        let place = models.partition_point(|model| model.name < *name);
        let near = &models[place.saturating_sub(NEIGHBOURS)..models.len().min(place + NEIGHBOURS)];
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        near.iter().filter(|it| !it.kind.is_external()).map(|it| &it.name).find(|known| {
            known.schema == name.schema
                && **known != self.project[reader].name
                && name.table.len() > 3
                && strsim::osa_distance(&known.table, &name.table) == 1
                && letters(&known.table) != letters(&name.table)
        })
    }

    pub(super) fn by_alias(&self, reader: ModelId, name: &TableName) -> Vec<ModelId> {
        let mut models = self.aliases.get(name).cloned().unwrap_or_default();
        // `staging/orders.sql` reads the source `orders`. Only a model with history reads itself.
        if models.len() > 1 || !self.project[reader].kind.holds_history() {
            models.retain(|&id| id != reader);
        }
        let at_home =
            |id: &ModelId| self.project[*id].name.schema == self.project.config.default_schema;
        if models.iter().any(at_home) {
            models.retain(at_home);
        }
        models
    }
}
