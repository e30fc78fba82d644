//! `manifest.json`: what a bundle holds, for the runner, for `diff` and for other tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use vecmap::VecMap;

use crate::dialect::Engine;
use crate::project::{ChangePolicy, GrainPolicy, IntervalUnit, PythonCall};

/// Of the manifest and the bundle around it. A newer one is refused.
pub const FORMAT_VERSION: u32 = 1;

/// Of the tables in schema `_vulcan`. A newer one is refused.
pub const LEDGER_VERSION: u32 = 1;

/// The environment in which tables have their models' own names.
pub const PRODUCTION: &str = "prod";

/// Describes one bundle: a project compiled for one dialect and environment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub format_version: u32,
    pub dialect: Engine,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    pub environment: String,
    /// Whether `--select` left models out. No model counts as removed from such a bundle.
    #[serde(default, skip_serializing_if = "is_false")]
    pub partial: bool,
    /// The environment variables whose values reached a model.
    pub environment_variables: Vec<String>,
    /// The script that runs after `setup.sql` and before any model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_all: Option<String>,
    /// The script that runs after every model has succeeded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_all: Option<String>,
    /// The statements of `before_all` that hold for one connection only, such as `SET`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session: Vec<String>,
    /// Which models the runner may put in one transaction, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sharing: Option<Sharing>,
    /// Every model, parents first.
    pub order: Vec<String>,
    /// By `schema.table`, unquoted.
    pub models: BTreeMap<String, Box<ModelEntry>>,
    /// The tables that the project declares and only reads.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub external_models: BTreeMap<String, ExternalEntry>,
    /// Assertions that run outside any model's script.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checks: BTreeMap<String, CheckEntry>,
    /// The SHA-256 of every other file in the bundle, by path.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sharing {
    /// Those that do not wait for one another.
    Unrelated,
    Any,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ModelEntry {
    pub kind: String,
    /// The model's file, from the project's root.
    pub source: String,
    /// Null for an embedded model.
    pub script: Option<String>,
    /// The table's name in the warehouse and the ledger, where an environment changes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The table's name as SQL, where it needs quotes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The project's models that this one reads.
    pub depends_on: Vec<String>,
    /// The columns that it uses of each of them. A parent that is not listed may be read in full.
    #[serde(default, skip_serializing_if = "VecMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub reads: VecMap<String, Arc<[String]>>,
    /// The other tables that it reads, declared or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub external_tables: Vec<String>,
    /// Models and checks that must also succeed first, such as those its assertions read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs_after: Vec<String>,
    /// Covers the model's own query and kind, less comments, layout and the case of keywords.
    pub definition: String,
    /// Covers the definition and what the model reads of its parents: all that decides its rows.
    pub fingerprint: String,
    /// Covers what decides which rows there are, whatever their columns hold.
    pub row_set: String,
    /// Why a stock client may not finish this model in one run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs_runner: Option<String>,
    pub schedule: ScheduleEntry,
    /// Present if the model holds history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<HistoryEntry>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub materialized: bool,
    #[serde(flatten)]
    pub about: About,
    /// Empty if the columns are unknown.
    pub columns: Vec<ColumnEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grains: Vec<GrainEntry>,
    pub assertions: Vec<AssertionEntry>,
    /// Partitioning, formats, properties and grants, as written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub storage: BTreeMap<String, serde_json::Value>,
    /// The statements around the query, expanded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<String>,
    /// The expanded query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// In place of a query, if the model's rows come from DataFrames.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python: Option<Box<PythonEntry>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PythonEntry {
    #[serde(flatten)]
    pub call: PythonCall,
    /// The files that it needs, from the project's root. The bundle has them under `python/`.
    pub sources: Vec<String>,
    /// Covers the code that the function can reach, its variables and its blueprint.
    pub digest: String,
    /// As SQL, by name: the tables of the model and its parents.
    pub tables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct About {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub profiles: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub meta: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScheduleEntry {
    pub cron: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cron_tz: Option<String>,
    /// A UTC time, or an interval followed by `ago`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// Exclusive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryEntry {
    /// Present if the model loads by window; without one it runs once per execution time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval_unit: Option<IntervalUnit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_column: Option<String>,
    /// In `strftime` notation, if the time column holds text or numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unique_key: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_size: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lookback: Option<u32>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub allow_partials: bool,
    pub forward_only: bool,
    pub on_destructive_change: ChangePolicy,
    pub on_additive_change: ChangePolicy,
    pub disable_restatement: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ColumnEntry {
    pub name: String,
    /// Null if unknown.
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    /// The `schema.table.column` names that the value is directly made from.
    pub sources: Arc<[String]>,
    /// Covers what decides the column's values. External tables have none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classification: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask_expression: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GrainEntry {
    pub columns: Vec<String>,
    pub policy: GrainPolicy,
    pub scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AssertionEntry {
    pub name: String,
    pub blocking: bool,
    pub scope: Scope,
    /// A built-in's arguments.
    #[serde(default, skip_serializing_if = "VecMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub arguments: VecMap<String, String>,
    /// A custom assertion's expanded query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// It reads a descendant, so it runs after the model is published and cannot gate it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub deferred: bool,
}

/// The rows that a run checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Table,
    /// Only the time range being loaded.
    Window,
    /// The open versions of an SCD2 table.
    CurrentRows,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExternalEntry {
    pub source: String,
    #[serde(flatten)]
    pub about: About,
    pub columns: Vec<ColumnEntry>,
    pub assertions: Vec<AssertionEntry>,
}

/// A script of assertions: an external table's, a standalone one, or a model's deferred ones.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckEntry {
    pub source: String,
    pub script: String,
    pub runs_after: Vec<String>,
    /// A selection runs the check if it has one of these models.
    pub for_models: Vec<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub standalone: bool,
}

impl ModelEntry {
    /// The name under which the ledger knows the model called `name`.
    pub fn table_or<'a>(&'a self, name: &'a str) -> &'a str {
        self.table.as_deref().unwrap_or(name)
    }

    pub fn has_window(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.interval_unit.is_some())
    }
}

impl ColumnEntry {
    /// What is said about the column, if anything is.
    pub fn docs(&self) -> Option<impl Serialize + PartialEq> {
        let Self { name, description, tags, terms, classification, mask_expression, .. } = self;
        let texts = [description, classification, mask_expression];
        let described =
            texts.iter().any(|text| text.is_some()) || !tags.is_empty() || !terms.is_empty();
        described.then_some((name, texts, tags, terms))
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
