//! Dropping tables, which no migration does.

use minijinja::context;
use rustc_hash::FxHashSet;

use super::prepare::{Action, Preparation};
use crate::dialect::Engine;
use crate::diff::{Snapshot, Version};
use crate::emit::templates::{render, value};
use crate::manifest::Manifest;

/// The tables and views that no model of `new` writes or reads any more.
pub fn orphans<'s, 'a>(old: &'s Snapshot<'a>, new: &Manifest) -> Vec<&'s Version<'a>> {
    let read = new.models.values().flat_map(|entry| &entry.external_tables);
    let written =
        new.models.iter().filter(|(_, entry)| entry.script.is_some()).map(|(name, _)| name);
    let used: FxHashSet<&str> =
        read.chain(written).chain(new.external_models.keys()).map(String::as_str).collect();
    let unused = old.models.iter().filter(|(name, version)| {
        !new.partial && version.is_of(new) && !version.is_embedded() && !used.contains(*name)
    });
    unused.map(|(_, version)| version).collect()
}

/// Drops models in one transaction. With `retire`, history is copied to a retired table first.
pub fn drop_models(models: &[&Version], engine: Engine, environment: &str, retire: bool) -> String {
    let preparations = models.iter().map(|version| {
        let preparation = Preparation::replace(version, version, Action::Drop);
        if retire { preparation } else { preparation.without_copy() }
    });
    let models = value(&preparations.collect::<Vec<_>>());
    render(engine, "migration/drop.sql", context! { models, environment }) + "\n"
}

/// Drops retired tables, named as SQL, and the ledger's record of them.
pub fn drop_retired(tables: &[&str], engine: Engine) -> String {
    render(engine, "prune.sql", context! { tables => value(&tables) })
}

/// Drops what an environment leaves once its tables are gone. The procedures are named as SQL.
pub fn drop_remains(procedures: &[String], schemas: &[String], engine: Engine) -> String {
    let remains = context! { procedures => value(&procedures), schemas => value(&schemas) };
    render(engine, "prune_remains.sql", remains)
}
