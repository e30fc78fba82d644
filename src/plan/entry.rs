//! What the manifest and the ledger say about a model.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use vecmap::VecMap;

use super::checks::grain_policy;
use super::fingerprint::{Hasher, Hashes};
use super::link::Linker;
use super::window::{Edge, Replay};
use super::{TimeColumnForm, python};
use crate::assertion::{Argument, QUALITY_PREFIX, Rule};
use crate::compile::Analysis;
use crate::manifest::{
    About, AssertionEntry, ColumnEntry, ExternalEntry, GrainEntry, HistoryEntry, ModelEntry,
    ScheduleEntry, Scope,
};
use crate::project::{
    ChangePolicy, ColumnDocs, GrainPolicy, Kind, Model, ModelId, SEED_MARKER, Strategy,
};
use crate::sql::Sql;

/// A model as `setup.sql` declares it to the ledger.
#[derive(Debug, Serialize)]
pub struct Declaration {
    pub name: String,
    pub target: String,
    pub kind: &'static str,
    pub definition: String,
    /// `None` for a production table that another environment only reads.
    pub fingerprint: Option<String>,
    /// A [`Record`] as JSON.
    pub entry: String,
    /// For an engine whose scripts choose their windows through a view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lakehouse: Option<LakehouseDeclaration>,
}

#[derive(Debug, Serialize)]
pub struct LakehouseDeclaration {
    /// Greater than that of any parent.
    pub depth: usize,
    /// The model's `Window` as JSON.
    pub window: Option<String>,
    pub table_format: Option<String>,
}

/// The ledger's `entry` column: what the scripts and `diff` need to know of a deployed model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The model's own name, where an environment gives its table another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// Tells apart projects that share a warehouse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// By their ledger names, looking through embedded models.
    pub parents: Vec<String>,
    /// The nearest ancestors that load by window, and the tables in between.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits_for: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<ChangePolicies>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<(String, String)>,
    /// Those that the model's own statements create.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub indexes: Vec<String>,
    /// A hash of all in the manifest's entry that changes no row.
    pub metadata: String,
    pub row_set: String,
    pub columns: Vec<RecordedColumn>,
}

/// Name, type and hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedColumn(pub String, pub Option<String>, pub String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangePolicies {
    pub on_additive_change: ChangePolicy,
    pub on_destructive_change: ChangePolicy,
}

impl Record {
    pub fn of(entry: &ModelEntry) -> Self {
        let history = entry.history.as_ref().map(|history| ChangePolicies {
            on_additive_change: history.on_additive_change,
            on_destructive_change: history.on_destructive_change,
        });
        let columns = entry.columns.iter().map(|column| {
            RecordedColumn(column.name.clone(), column.data_type.clone(), column.hash.clone())
        });
        Self {
            history,
            metadata: metadata_hash(entry),
            row_set: entry.row_set.clone(),
            columns: columns.collect(),
            ..Self::default()
        }
    }
}

fn metadata_hash(entry: &ModelEntry) -> String {
    let ModelEntry { schedule, history, about, grains, assertions, storage, statements, .. } =
        entry;
    // Ledgers from before quality rules were carried out must still match.
    let assertions =
        Vec::from_iter(assertions.iter().filter(|it| !it.name.starts_with(QUALITY_PREFIX)));
    let described: Vec<_> = entry.columns.iter().filter_map(ColumnEntry::docs).collect();
    let mut hasher = Hasher::default();
    hasher.add(&to_json(&(
        schedule, history, about, grains, assertions, storage, statements, described,
    )));
    hasher.finish()
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("entries have only string keys")
}

pub(super) struct Describer<'a> {
    pub linker: &'a Linker<'a>,
    pub id: ModelId,
    pub deferred: &'a [usize],
}

impl Describer<'_> {
    fn model(&self) -> &Model {
        &self.linker.analysis.project[self.id]
    }

    /// All but the script and what it waits for.
    pub fn entry(&self, hashes: &Hashes, windowed: bool, time: &TimeColumnForm) -> ModelEntry {
        let (project, model) = (&self.linker.analysis.project, self.model());
        let resolved = &self.linker.analysis.resolution[self.id];
        let is_model = |id: &ModelId| !matches!(project[*id].kind, Kind::External);
        let [pre, post] = [&resolved.pre_statements, &resolved.post_statements]
            .map(|hooks| hooks.iter().map(|hook| hook.sql.as_str()));
        // A statement that crosses the marker must count as a change, or the seed would not load again.
        let hooks = pre.chain(model.body.has_seed_marker.then_some(SEED_MARKER)).chain(post);
        let (schedule, table) = (&model.schedule, self.linker.table(self.id));
        ModelEntry {
            kind: model.kind.name().into(),
            source: model.span.file.path.to_string(),
            script: None,
            table: (table != model.name).then(|| table.to_string()),
            depends_on: resolved
                .parents
                .iter()
                .filter(|id| is_model(id))
                .map(|&id| project[id].name.to_string())
                .collect(),
            external_tables: self.external_tables(),
            runs_after: Vec::new(),
            target: Some(table.sql(self.linker.engine))
                .filter(|target| *target != table.to_string()),
            reads: self.reads(),
            row_set: hashes.row_set.clone(),
            definition: hashes.definition.clone(),
            fingerprint: hashes.fingerprint.clone(),
            needs_runner: model.body.python.as_ref().map(|_| python::NEEDS_RUNNER.into()),
            python: python::entry(self.linker, self.id).map(Box::new),
            schedule: ScheduleEntry {
                cron: schedule.cron.clone(),
                cron_tz: schedule.cron_tz.clone(),
                start: schedule.start.map(|start| Edge::from(start).to_string()),
                end: schedule.end.map(|end| Edge::from(end).to_string()),
            },
            history: history(model, windowed, time),
            materialized: matches!(model.kind, Kind::View { materialized: true }),
            about: about(model),
            columns: self.columns(hashes),
            grains: self.grains(),
            assertions: self.assertions(),
            storage: storage(model),
            statements: hooks
                .chain(resolved.on_virtual_update.iter().map(Sql::as_str))
                .map(|sql| sql.trim().to_owned())
                .collect(),
            query: resolved.query.as_ref().map(|query| query.sql.as_str().trim().to_owned()),
        }
    }

    fn reads(&self) -> VecMap<String, Arc<[String]>> {
        let Analysis { project, resolution } = self.linker.analysis;
        let reads = &resolution[self.id].reads;
        let of_models = reads.iter().filter(|(id, _)| !project[*id].kind.is_external());
        let mut named = Vec::with_capacity(reads.len());
        named.extend(of_models.map(|(id, read)| (project[*id].name.to_string(), read.clone())));
        named.sort();
        VecMap::from(named)
    }

    fn external_tables(&self) -> Vec<String> {
        let Analysis { project, resolution } = self.linker.analysis;
        let resolved = &resolution[self.id];
        let uses = resolved.query.iter().flat_map(|query| &query.tables);
        let undeclared = uses.filter(|table| table.model.is_none());
        let undeclared =
            undeclared.map(|table| project.config.canonical(table.name.clone()).to_string());
        let declared =
            resolved.parents.iter().map(|&id| &project[id]).filter(|it| it.kind.is_external());
        let mut names = Vec::from_iter(undeclared.chain(declared.map(|it| it.name.to_string())));
        names.sort();
        names.dedup();
        names
    }

    pub fn external(&self) -> ExternalEntry {
        let model = self.model();
        ExternalEntry {
            source: model.span.file.path.to_string(),
            about: about(model),
            columns: self.columns(&Hashes::default()),
            assertions: self.assertions(),
        }
    }

    fn columns(&self, hashes: &Hashes) -> Vec<ColumnEntry> {
        let undescribed = ColumnDocs::default();
        let columns = self.linker.analysis.resolution[self.id].columns.as_deref();
        columns
            .unwrap_or_default()
            .iter()
            .enumerate()
            .map(|(position, column)| {
                let docs = self.model().docs.columns.get(&column.name).unwrap_or(&undescribed);
                ColumnEntry {
                    name: column.name.clone(),
                    data_type: column.data_type.as_ref().map(|known| known.sql(self.linker.engine)),
                    sources: column.sources.clone(),
                    hash: hashes.of_column(position),
                    description: docs.description.clone().or_else(|| column.comment.clone()),
                    tags: docs.tags.clone(),
                    terms: docs.terms.clone(),
                    classification: docs.classification.clone(),
                    mask_expression: docs.mask.clone(),
                }
            })
            .collect()
    }

    fn scope(&self) -> Scope {
        if self.model().kind.time_column().is_some() { Scope::Window } else { Scope::Table }
    }

    fn grains(&self) -> Vec<GrainEntry> {
        let model = self.model();
        let written = !matches!(model.kind, Kind::View { materialized: false } | Kind::Embedded);
        let versioned =
            matches!(model.kind.incremental().map(|kind| &kind.strategy), Some(Strategy::Scd2(_)));
        let entries = model.grains.iter().map(|grain| GrainEntry {
            columns: grain.columns.iter().map(|column| column.name.clone()).collect(),
            policy: if written {
                grain_policy(self.linker, self.id, grain)
            } else {
                GrainPolicy::Off
            },
            scope: if versioned { Scope::CurrentRows } else { self.scope() },
        });
        entries.collect()
    }

    fn assertions(&self) -> Vec<AssertionEntry> {
        let assertions = self.linker.analysis.resolution[self.id].assertions.iter().enumerate();
        assertions
            .map(|(position, (assertion, _))| {
                let deferred = self.deferred.contains(&position);
                let (arguments, query) = match &assertion.rule {
                    Rule::Builtin { arguments } => (by_name(arguments), None),
                    Rule::Custom(query) => (VecMap::new(), Some(query.as_str().trim().to_owned())),
                };
                let scope = if deferred { Scope::Table } else { self.scope() };
                AssertionEntry {
                    name: assertion.name.clone(),
                    blocking: assertion.blocking,
                    scope,
                    arguments,
                    query,
                    deferred,
                }
            })
            .collect()
    }
}

fn by_name(arguments: &[Argument]) -> VecMap<String, String> {
    let mut map = VecMap::with_capacity(arguments.len());
    map.extend(arguments.iter().map(|it| (it.name.to_owned(), texts(&it.values).join(", "))));
    map.sort_keys();
    map
}

fn texts(list: &[Sql]) -> Vec<String> {
    list.iter().map(Sql::to_string).collect()
}

fn about(model: &Model) -> About {
    let docs = model.docs.clone();
    About {
        description: docs.description,
        owner: docs.owner,
        tags: docs.tags,
        terms: docs.terms,
        references: docs.references,
        profiles: docs.profiles,
        meta: docs.meta.into_iter().collect(),
    }
}

fn history(model: &Model, windowed: bool, time: &TimeColumnForm) -> Option<HistoryEntry> {
    let kind = model.kind.incremental()?;
    Some(HistoryEntry {
        interval_unit: windowed.then_some(model.schedule.unit),
        time_column: model.kind.time_column().map(|time| time.column.name.clone()),
        time_format: time.format.clone().filter(|_| time.formatted),
        unique_key: match &kind.strategy {
            Strategy::UniqueKey(keyed) => texts(&keyed.key),
            Strategy::Scd2(scd2) => texts(&scd2.key),
            _ => Vec::new(),
        },
        batch_size: kind.batch_size,
        lookback: Some(kind.lookback).filter(|&intervals| intervals > 0),
        allow_partials: model.schedule.allow_partials,
        forward_only: kind.forward_only,
        on_destructive_change: kind.on_destructive_change,
        on_additive_change: kind.on_additive_change,
        disable_restatement: kind.disable_restatement,
    })
}

fn storage(model: &Model) -> BTreeMap<String, serde_json::Value> {
    let storage = &model.storage;
    let mut entries = BTreeMap::new();
    for (name, list) in
        [("partitioned_by", &storage.partitioned_by), ("clustered_by", &storage.clustered_by)]
    {
        entries.extend((!list.is_empty()).then(|| (name.to_owned(), json!(texts(list)))));
    }
    for (name, text) in
        [("table_format", &storage.table_format), ("storage_format", &storage.storage_format)]
    {
        entries.extend(text.as_ref().map(|text| (name.to_owned(), json!(text))));
    }
    let maps = [
        ("physical_properties", &storage.physical_properties),
        ("virtual_properties", &storage.virtual_properties),
        ("session_properties", &storage.session_properties),
    ];
    for (name, map) in maps.into_iter().filter(|(_, map)| !map.is_empty()) {
        entries.insert(
            name.to_owned(),
            map.iter().map(|(key, value)| (key.clone(), value.as_str())).collect(),
        );
    }
    entries
        .extend((!storage.grants.is_empty()).then(|| ("grants".to_owned(), json!(storage.grants))));
    entries
}
