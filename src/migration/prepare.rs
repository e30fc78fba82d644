//! What must happen to one table before its new script can run.

use serde::Serialize;

use super::Adoption;
use crate::bundle;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::diff::{Change, Effect, Hazard, Retyped, Snapshot, TypedColumn, Version};
use crate::project::ChangePolicy;

#[derive(Debug, Default, Serialize)]
pub struct Preparation<'a> {
    /// In the ledger.
    pub name: String,
    target: &'a str,
    action: &'static str,
    /// The fingerprint that the warehouse must have, or else the migration is not meant for it.
    expected: Option<&'a str>,
    kind: &'a str,
    definition: &'a str,
    fingerprint: &'a str,
    /// The table in schema `_vulcan` that takes a copy of the rows.
    retired: Option<String>,
    was_view: bool,
    is_view: bool,
    holds_history: bool,
    /// Whether the columns are known to stay as they are.
    same_shape: bool,
    /// Indexes that the model's own statements create again.
    indexes: Vec<String>,
    /// For engines whose scripts cannot alter a table by themselves.
    add: Vec<TypedColumn>,
    drop: Vec<TypedColumn>,
    retype: Vec<Retyped>,
    warnings: Vec<String>,
    adoption: Option<&'a Adoption>,
}

impl<'a> Preparation<'a> {
    fn of(version: &Version<'a>, action: &'static str) -> Self {
        let statements = version.entry.iter().flat_map(|entry| &entry.statements);
        Self {
            name: version.table.to_owned(),
            target: version.target,
            action,
            kind: version.kind,
            definition: version.definition,
            fingerprint: version.fingerprint,
            is_view: version.is_view(),
            holds_history: version.holds_history(),
            indexes: statements
                .filter_map(|sql| crate::plan::created_index(sql, Engine::DuckDb))
                .collect(),
            ..Self::default()
        }
    }

    pub fn new(
        change: &Change,
        old: &Version<'a>,
        new: &Version<'a>,
        engine: Engine,
        allow_destructive: bool,
    ) -> Result<Self> {
        if let Some(refusal) = change.refusal.as_ref().filter(|_| !allow_destructive) {
            let error =
                Diagnostic::error(format!("{} keeps its rows, but {refusal}", change.model));
            return Err(error.help("change that setting in the model's kind, or pass --allow-destructive; the old rows are kept in a retired table"));
        }
        let known = !old.record.columns.is_empty() && !new.record.columns.is_empty();
        let keeps = change.effect == Effect::Keep;
        // Where types are unknown, a script may still find that it has to narrow one.
        let typed = known
            && old
                .record
                .columns
                .iter()
                .chain(&new.record.columns)
                .all(|column| column.1.is_some());
        let permits = new.record.history.as_ref().is_some_and(|history| {
            matches!(history.on_destructive_change, ChangePolicy::Allow | ChangePolicy::Warn)
        });
        let endangered = !keeps
            || change.hazards.contains(&Hazard::DropsData)
            || (!typed && (permits || allow_destructive));
        let mut preparation = Self {
            expected: Some(old.fingerprint),
            retired: (old.holds_history() && endangered).then(|| retired_name(old)),
            was_view: old.is_view(),
            same_shape: typed && !change.columns.alters_shape(),
            ..Self::of(new, if keeps { "keep" } else { "rebuild" })
        };
        if keeps && engine == Engine::DuckDb {
            preparation.alter(change, new)?;
        }
        Ok(preparation)
    }

    fn alter(&mut self, change: &Change, new: &Version) -> Result<()> {
        let Some(policies) = &new.record.history else { return Ok(()) };
        let policy = |additive| {
            if additive { policies.on_additive_change } else { policies.on_destructive_change }
        };
        let applies = |additive| policy(additive) != ChangePolicy::Ignore;
        let columns = &change.columns;
        self.add = columns.added.iter().filter(|_| applies(true)).cloned().collect();
        self.drop = columns.dropped.iter().filter(|_| applies(false)).cloned().collect();
        self.retype =
            columns.retyped.iter().filter(|column| applies(column.widens)).cloned().collect();
        let altered = columns
            .additive()
            .map(|name| (name, true))
            .chain(columns.destructive().map(|name| (name, false)));
        let warned = altered.filter(|&(_, additive)| policy(additive) == ChangePolicy::Warn);
        self.warnings = warned
            .map(|(name, _)| format!("{}: the column {name} is altered", change.model))
            .collect();
        match self.add.iter().find(|column| column.data_type.is_none()) {
            None => Ok(()),
            Some(column) => Err(Diagnostic::error(format!(
                "{} gains the column `{}`, whose type is unknown",
                change.model, column.name
            ))
            .help("cast it in the query, so that the migration can add it to the table")),
        }
    }

    pub fn adopt(adoption: &'a Adoption, new: &Snapshot<'a>) -> Self {
        let version = &new.models[adoption.model.as_str()];
        let replaced = !adoption.is_view && !version.holds_history();
        Self {
            retired: replaced.then(|| retired_name(version)),
            was_view: adoption.is_view,
            adoption: Some(adoption),
            ..Self::of(version, "adopt")
        }
    }

    pub fn remove(old: &Version<'a>) -> Self {
        Self {
            expected: Some(old.fingerprint),
            retired: old.holds_history().then(|| retired_name(old)),
            ..Self::of(old, "drop")
        }
    }
}

/// One table for each version of a model, within any engine's limit on names.
fn retired_name(version: &Version) -> String {
    let plain =
        version.table.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let hash = bundle::hash(&[version.table, version.fingerprint].join(" "));
    format!("retired_{}_{}", &plain[..plain.len().min(44)], &hash[..8])
}
