//! One side of a comparison. A manifest and a ledger give the same facts, so a migration derived
//! from either has the same bytes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;

use crate::dialect::Engine;
use crate::manifest::{Manifest, ModelEntry, PRODUCTION};
use crate::plan::Record;

pub struct Snapshot<'a> {
    pub dialect: Engine,
    /// By the model's own name.
    pub models: BTreeMap<&'a str, Version<'a>>,
    /// `None` for a warehouse, which knows nothing of embedded models, external tables or SQL text.
    pub manifest: Option<&'a Manifest>,
}

pub struct Version<'a> {
    /// The name in the warehouse and the ledger.
    pub table: &'a str,
    /// The same as SQL.
    pub target: &'a str,
    pub kind: &'a str,
    pub definition: &'a str,
    pub fingerprint: &'a str,
    pub record: Record,
    pub entry: Option<&'a ModelEntry>,
}

/// A row of `_vulcan.models`.
#[derive(Debug, Deserialize)]
pub struct Deployed {
    pub name: String,
    pub target: String,
    pub kind: String,
    pub definition: String,
    pub fingerprint: String,
    pub entry: Option<Record>,
}

impl<'a> Snapshot<'a> {
    pub fn of_manifest(manifest: &'a Manifest) -> Self {
        let models = manifest.models.par_iter().map(|(name, entry)| {
            let ModelEntry { kind, definition, fingerprint, .. } = entry;
            let table = entry.table_or(name);
            let version = Version {
                table,
                target: entry.target.as_deref().unwrap_or(table),
                kind,
                definition,
                fingerprint,
                record: Record::of(entry),
                entry: Some(entry),
            };
            (name.as_str(), version)
        });
        Self { dialect: manifest.dialect, models: models.collect(), manifest: Some(manifest) }
    }

    /// The models of one environment.
    pub fn of_ledger(dialect: Engine, environment: &str, deployed: &'a [Deployed]) -> Self {
        let models = deployed.iter().filter_map(
            |Deployed { name, target, kind, definition, fingerprint, entry }| {
                let record = entry.as_ref()?;
                let version = Version {
                    table: name,
                    target,
                    kind,
                    definition,
                    fingerprint,
                    record: record.clone(),
                    entry: None,
                };
                (record.environment.as_deref().unwrap_or(PRODUCTION) == environment)
                    .then(|| (record.model.as_deref().unwrap_or(name), version))
            },
        );
        Self { dialect, models: models.collect(), manifest: None }
    }
}

impl Version<'_> {
    pub fn holds_history(&self) -> bool {
        self.record.history.is_some()
    }

    pub fn is_view(&self) -> bool {
        self.kind == "VIEW"
    }

    pub fn is_embedded(&self) -> bool {
        self.kind == "EMBEDDED"
    }

    pub fn is_scd2(&self) -> bool {
        self.kind.starts_with("SCD_TYPE_2")
    }
}
