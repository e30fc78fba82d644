//! What a warehouse holds, as `diff` and migrations need to know it.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::context;
use serde::Deserialize;

use super::ledger;
use super::sqlmesh::{STATE_SCHEMAS, recorded_intervals};
use super::warehouse::Session;
use crate::diagnostic::Result;
use crate::diff::Deployed;
use crate::emit::templates::exists;
use crate::manifest::Manifest;
use crate::migration::{Retired, Stranger};

/// The ledger's models whose tables are still the ones that vulcanc made.
pub fn models(session: &mut dyn Session) -> Result<Vec<Deployed>> {
    if !ledger::exists(session)? {
        return Ok(Vec::new());
    }
    // Trino lists only the schemas that it is asked for.
    let targets = match session.engine().can().is_lakehouse() {
        true => ledger::texts(session, "targets", context! {}, ledger::READING)?,
        false => Vec::new(),
    };
    let select = ledger::question(session, "deployed", context! { targets });
    ledger::rows_of(session, &select, ledger::READING)
}

/// The copies that migrations have made in one environment, the oldest first.
pub fn retired(session: &mut dyn Session, environment: &str) -> Result<Vec<Retired>> {
    if !ledger::exists(session)? {
        return Ok(Vec::new());
    }
    let mut copies: Vec<Retired> = ledger::rows(session, "retired")?;
    copies.retain(|copy| copy.environment == environment);
    copies.sort_by_key(|copy| copy.retired_at);
    Ok(copies)
}

/// The name and fingerprint of each version that a migration has left behind.
pub fn superseded(session: &mut dyn Session) -> Result<BTreeSet<(String, String)>> {
    #[derive(Deserialize)]
    struct Left {
        model: String,
        old_fingerprint: String,
    }
    let left: Vec<Left> = ledger::rows(session, "superseded")?;
    Ok(left.into_iter().map(|left| (left.model, left.old_fingerprint)).collect())
}

/// The names of the columns of a table, itself named as SQL.
pub fn columns(session: &mut dyn Session, target: &str) -> Result<Vec<String>> {
    ledger::texts(session, "columns", context! { target }, &format!("cannot read {target}"))
}

/// The names, as SQL, of the procedures that are installed for an environment other than production.
pub fn procedures(session: &mut dyn Session, environment: &str) -> Result<Vec<String>> {
    if !exists(session.engine(), "procedures.sql") {
        return Ok(Vec::new());
    }
    ledger::texts(session, "procedures", context! { environment }, "cannot list the procedures")
}

pub fn schemas_without_tables(session: &mut dyn Session) -> Result<Vec<String>> {
    ledger::texts(session, "empty_schemas", context! {}, "cannot list the schemas")
}

#[derive(Deserialize)]
struct Object {
    schema: String,
    name: String,
    is_view: bool,
    in_current_schema: bool,
}

/// By model name: the objects that stand where the manifest's tables would, and are not `deployed`.
pub fn strangers(
    session: &mut dyn Session,
    manifest: &Manifest,
    deployed: &[Deployed],
) -> Result<BTreeMap<String, Stranger>> {
    let tables = manifest.models.iter().filter(|(_, entry)| entry.script.is_some());
    let targets = tables
        .clone()
        .map(|(name, entry)| entry.target.as_deref().unwrap_or(entry.table_or(name)).to_owned());
    let state = STATE_SCHEMAS.map(|schema| format!("{schema}._intervals"));
    let select = ledger::question(
        session,
        "objects",
        context! { targets => Vec::from_iter(targets.chain(state)) },
    );
    let objects: Vec<Object> = ledger::rows_of(session, &select, ledger::READING)?;
    let mut unowned = BTreeMap::new();
    for object in &objects {
        unowned.insert(format!("{}.{}", object.schema, object.name), object);
        unowned.extend(object.in_current_schema.then(|| (object.name.clone(), object)));
    }
    for model in deployed {
        unowned.remove(&model.name);
    }

    let found: Vec<_> = tables
        .filter_map(|(name, entry)| Some((name, unowned.get(entry.table_or(name))?.is_view)))
        .collect();
    let has_state = |schema: &&str| unowned.contains_key(&format!("{schema}._intervals"));
    let state = STATE_SCHEMAS.into_iter().find(has_state).filter(|_| !found.is_empty());
    let mut intervals = state
        .map(|schema| recorded_intervals(session, schema, &manifest.environment))
        .transpose()?
        .unwrap_or_default();
    let stranger = |(name, is_view): (&String, bool)| {
        (name.clone(), Stranger { is_view, intervals: intervals.remove(name) })
    };
    Ok(found.into_iter().map(stranger).collect())
}
