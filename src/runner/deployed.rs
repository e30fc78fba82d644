//! What a warehouse holds, as `diff` and migrations need to know it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::ledger;
use super::sqlmesh::{STATE_SCHEMAS, recorded_intervals};
use super::warehouse::Session;
use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::diff::Deployed;
use crate::manifest::Manifest;
use crate::migration::{Retired, Stranger};

/// The ledger's models whose tables are still the ones that vulcanc made.
pub fn models(session: &mut dyn Session, engine: Engine) -> Result<Vec<Deployed>> {
    if !ledger::exists(session)? {
        return Ok(Vec::new());
    }
    let intact = match engine {
        Engine::Postgres => "relation = to_regclass(target)",
        _ => {
            "EXISTS (FROM _vulcan.objects() WHERE lower_name = lower(name) AND NOT _vulcan.is_foreign(entry, column_names))"
        }
    };
    ledger::rows(
        session,
        &format!(
            "SELECT name, target, kind, definition, fingerprint, entry FROM _vulcan.models WHERE {intact}"
        ),
    )
}

/// The copies that migrations have made in one environment, the oldest first.
pub fn retired(session: &mut dyn Session, environment: &str) -> Result<Vec<Retired>> {
    if !ledger::exists(session)? {
        return Ok(Vec::new());
    }
    let mut copies: Vec<Retired> = ledger::rows(session, "SELECT * FROM _vulcan.retired")?;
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
    let select =
        "SELECT model, old_fingerprint FROM _vulcan.migrations WHERE old_fingerprint IS NOT NULL";
    let left: Vec<Left> = ledger::rows(session, select)?;
    Ok(left.into_iter().map(|left| (left.model, left.old_fingerprint)).collect())
}

/// The names of the columns of a table, itself named as SQL.
pub fn columns(session: &mut dyn Session, engine: Engine, target: &str) -> Result<Vec<String>> {
    let select = match engine {
        Engine::Postgres => format!(
            "SELECT attname FROM pg_attribute WHERE attrelid = {}::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            engine.string(target)
        ),
        _ => format!("SELECT column_name FROM (DESCRIBE {target})"),
    };
    let found =
        session.query(&select).map_err(|error| error.during(&format!("cannot read {target}")))?;
    Ok(found.rows.into_iter().flatten().flatten().collect())
}

pub fn schemas_without_tables(session: &mut dyn Session) -> Result<Vec<String>> {
    let select = "SELECT nspname FROM pg_catalog.pg_namespace WHERE oid NOT IN (SELECT relnamespace FROM pg_catalog.pg_class)";
    let found = session.query(select).map_err(|error| error.during("cannot list the schemas"))?;
    Ok(found.rows.into_iter().flatten().flatten().collect())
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
    let objects = match manifest.dialect {
        Engine::Postgres => {
            "SELECT nspname AS schema, relname AS name, relkind IN ('v', 'm') AS is_view, pg_table_is_visible(pg_class.oid) AS in_current_schema
             FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm')"
        }
        _ => {
            "SELECT lower(concat_ws('.', nullif(table_catalog, current_database()), table_schema)) AS schema, lower(table_name) AS name,
               table_type = 'VIEW' AS is_view, schema = current_schema() AS in_current_schema FROM information_schema.tables"
        }
    };
    let objects: Vec<Object> = ledger::rows(session, objects)?;
    let mut unowned = BTreeMap::new();
    for object in &objects {
        unowned.insert(format!("{}.{}", object.schema, object.name), object);
        unowned.extend(object.in_current_schema.then(|| (object.name.clone(), object)));
    }
    for model in deployed {
        unowned.remove(&model.name);
    }
    let with_tables = manifest.models.iter().filter(|(_, entry)| entry.script.is_some());
    let found: Vec<_> = with_tables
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
