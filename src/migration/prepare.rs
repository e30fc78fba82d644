//! What must happen to each table before its new script can run.

use minijinja::context;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Adoption, Options, statements};
use crate::bundle::{self, Bundle};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialect::Engine;
use crate::diff::{Change, Effect, Hazard, Retyped, Snapshot, TypedColumn, Version};
use crate::emit::templates::{exists, render, value};
use crate::project::ChangePolicy;

/// Fits a table to its staged rows, on the engines that have this template.
const ABSORB: &str = "migration/absorb.sql";

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Keep,
    Rebuild,
    Adopt,
    Restore,
    Drop,
}

#[derive(Debug, Default, Serialize)]
pub struct Preparation<'a> {
    /// In the ledger.
    pub name: &'a str,
    target: &'a str,
    action: Action,
    /// The fingerprint that the warehouse must have, or else the migration is not meant for it.
    expected: Option<&'a str>,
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
    /// The script, if only its staged rows can tell the types of the table's new columns.
    absorbs: Option<&'a str>,
    /// For such a script on Trino: the table's new columns, and those of them whose types it alone can tell.
    columns: Vec<String>,
    untyped: Vec<String>,
    adoption: Option<&'a Adoption>,
}

pub fn all<'a>(
    old: &Snapshot<'a>,
    new: &Snapshot<'a>,
    changes: &[&Change],
    options: &Options<'a>,
    found: &mut Diagnostics,
) -> Vec<Preparation<'a>> {
    let adopt = |adoption: &'a Adoption| {
        let name = adoption.model.as_str();
        Preparation::adopt(adoption, old.models.get(name), &new.models[name])
    };
    let mut preparations: Vec<_> = options.adoptions.iter().map(adopt).collect();
    let adopted: FxHashSet<_> = options.adoptions.iter().map(|adoption| &adoption.model).collect();
    let pending =
        |change: &&&Change| change.effect != Effect::Refresh && !adopted.contains(&change.model);
    for change in changes.iter().filter(pending) {
        if let Some(refusal) = change.refusal.as_ref().filter(|_| !options.allow_destructive) {
            let error =
                Diagnostic::error(format!("{} keeps its rows, but {refusal}", change.model));
            found.push(error.help(
                "change that setting in the model's kind, or pass --allow-destructive; the old rows are kept in a retired table",
            ));
        }
        let (before, after) =
            (&old.models[change.model.as_str()], &new.models[change.model.as_str()]);
        let mut preparation = Preparation::change(change, before, after, options.allow_destructive);
        if change.effect == Effect::Keep && !new.dialect.can().alters_to_fit {
            preparation.alter(change, after, new.dialect, options.allow_destructive, found);
        }
        if new.dialect.can().rewrites_to_retype {
            preparation.rewrite(change, after);
        }
        preparations.push(preparation);
    }
    preparations
}

impl<'a> Preparation<'a> {
    fn of(version: &Version<'a>, action: Action) -> Self {
        let statements = version.entry.iter().flat_map(|entry| &entry.statements);
        Self {
            name: version.table,
            target: version.target,
            action,
            fingerprint: version.fingerprint,
            is_view: version.is_view(),
            holds_history: version.holds_history(),
            indexes: statements
                .filter_map(|sql| crate::plan::created_index(sql, Engine::DuckDb))
                .collect(),
            ..Self::default()
        }
    }

    /// Begins from the deployed version, whose history is copied.
    pub fn replace(old: &Version<'a>, new: &Version<'a>, action: Action) -> Self {
        Self {
            expected: Some(old.fingerprint),
            retired: old.holds_history().then(|| retired_name(old.table, old.fingerprint)),
            was_view: old.is_view(),
            ..Self::of(new, action)
        }
    }

    fn change(
        change: &Change,
        old: &Version<'a>,
        new: &Version<'a>,
        allow_destructive: bool,
    ) -> Self {
        let keeps = change.effect == Effect::Keep;
        let typed = old.has_known_types() && new.has_known_types();
        let permits = new.record.history.as_ref().is_some_and(|history| {
            matches!(history.on_destructive_change, ChangePolicy::Allow | ChangePolicy::Warn)
        });
        // Where types are unknown, a script may still find that it has to narrow one.
        let endangered =
            !keeps || change.has(Hazard::DropsData) || (!typed && (permits || allow_destructive));
        let mut preparation =
            Self::replace(old, new, if keeps { Action::Keep } else { Action::Rebuild });
        preparation.retired.take_if(|_| !endangered);
        preparation.same_shape =
            typed && !change.columns.alters_shape() && old.same_column_order(new);
        preparation
    }

    fn alter(
        &mut self,
        change: &Change,
        new: &Version<'a>,
        engine: Engine,
        overruled: bool,
        found: &mut Diagnostics,
    ) {
        let Some(policies) = &new.record.history else { return };
        let policy = |additive| {
            if additive { policies.on_additive_change } else { policies.on_destructive_change }
        };
        let applies = |additive| match policy(additive) {
            ChangePolicy::Ignore => false,
            ChangePolicy::Error => overruled,
            _ => true,
        };
        let columns = &change.columns;
        let typed = |column: &&TypedColumn| column.data_type.is_some();
        self.add = columns.added.iter().filter(typed).filter(|_| applies(true)).cloned().collect();
        self.drop = columns.dropped.iter().filter(|_| applies(false)).cloned().collect();
        self.retype =
            columns.retyped.iter().filter(|column| applies(column.widens)).cloned().collect();

        let mut untyped = new.record.columns.iter().filter(|column| column.1.is_none());
        let uncertain =
            !new.has_known_columns() || untyped.any(|column| columns.touches(&column.0));
        self.absorbs = new
            .entry
            .and_then(|entry| entry.script.as_deref())
            .filter(|_| uncertain && applies(true) && exists(engine, ABSORB));

        let additive = columns.additive().map(|name| (name, true));
        let altered = additive.chain(columns.destructive().map(|name| (name, false)));
        let warned = altered.filter(|&(_, additive)| policy(additive) == ChangePolicy::Warn);
        found.extend(warned.map(|(name, _)| {
            Diagnostic::warning(format!("{}: the migration alters the column {name}", change.model))
        }));
    }

    /// Iceberg changes a column's type in place only to a longer one of its kind.
    fn rewrite(&mut self, change: &Change, new: &Version<'a>) {
        let in_place = |column: &Retyped| {
            matches!(
                (&*column.old, &*column.new),
                ("INT" | "INTEGER", "BIGINT") | ("REAL", "DOUBLE")
            )
        };
        let reshapes = change.effect != Effect::Keep && self.holds_history && !self.same_shape;
        if reshapes || !self.retype.iter().all(in_place) {
            self.absorbs = new.entry.and_then(|entry| entry.script.as_deref());
        }
        self.columns = new.record.columns.iter().map(|column| column.0.clone()).collect();
        let untyped = change.columns.added.iter().filter(|column| column.data_type.is_none());
        self.untyped = untyped.map(|column| column.name.clone()).collect();
    }

    /// The path and text of the model's script, with the table widened to fit the staged rows.
    pub fn absorbing_script(&self, bundle: &Bundle) -> Option<(String, String)> {
        let (path, script) = bundle.files.get_key_value(self.absorbs?)?;
        let engine = bundle.manifest.dialect;
        let creations =
            statements::find(script, engine, &[&["create", "table", "if", "not", "exists"]]);
        let mut own = creations.into_iter().filter(|at| {
            let creation = &script[at.clone()];
            let from_stage =
                ["FROM vulcan_stage", "FROM _vulcan.stage_"].iter().any(|it| creation.contains(it));
            creation.starts_with(&format!("CREATE TABLE IF NOT EXISTS {} ", self.target))
                && (from_stage || matches!(self.action, Action::Rebuild))
        });
        let at = own.next()?;
        let context = context! { model => value(self), target => self.target, creation => &script[at.clone()] };
        let mut script = script.clone();
        script.replace_range(at, &render(engine, ABSORB, context));
        Some((path.clone(), script))
    }

    fn adopt(adoption: &'a Adoption, old: Option<&Version<'a>>, new: &Version<'a>) -> Self {
        let preparation = match (&adoption.source, old) {
            (Some(_), Some(old)) => Self::replace(old, new, Action::Restore),
            (Some(_), None) => Self::of(new, Action::Restore),
            (None, _) => {
                // The tables behind a view stay as they are, and so need no copy.
                let overwritten = !new.holds_history() || adoption.time_column.is_some();
                Self {
                    retired: (overwritten && !adoption.is_view)
                        .then(|| retired_name(new.table, "adopted")),
                    was_view: adoption.is_view,
                    ..Self::of(new, Action::Adopt)
                }
            }
        };
        Self { adoption: Some(adoption), ..preparation }
    }

    pub fn without_copy(self) -> Self {
        Self { retired: None, ..self }
    }
}

/// One table for each version of a model, within any engine's limit on names.
fn retired_name(table: &str, version: &str) -> String {
    let plain = table.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let hash = bundle::hash(&[table, version].join(" "));
    format!("retired_{}_{}", &plain[..plain.len().min(44)], &hash[..8])
}
