//! The settings that compilation depends on, for the chosen gateway.

use camino::Utf8PathBuf;
use globset::GlobSet;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::compile::Options;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Engine};
use crate::source::Span;
use crate::sql::TableName;

/// By lower-case name.
pub type Variables = IndexMap<String, serde_json::Value>;

#[derive(Clone, Debug)]
pub struct Config {
    pub root: Utf8PathBuf,
    pub name: Option<String>,
    pub description: Option<String>,
    /// The dialect of models that name none, and of `before_all` and `after_all`.
    pub dialect: Dialect,
    pub gateway: String,
    /// The gateway's engine, where its connection tells.
    pub engine: Option<Engine>,
    /// The catalog that a two-part name belongs to, where the connection tells.
    pub default_catalog: Option<String>,
    /// Set in LeapSQL projects alone: the schema of seeds and of models outside any folder. There
    /// a query may also name a model by one of its [`super::Model::aliases`].
    pub default_schema: Option<String>,
    /// The gateway's variables laid over the project's, and `--var` over both.
    pub variables: Variables,
    /// `prod` unless `--env` or the config says otherwise.
    pub environment: String,
    /// Whether another environment writes `s.t__dev` rather than `s__dev.t`.
    pub suffixes_tables: bool,
    /// Overrides what each grain's spelling asks for.
    pub grains: Option<GrainPolicy>,
    pub lint: Lint,
    /// The files that `ignore_patterns` passes over.
    pub ignored: GlobSet,
    /// By target: the functions, in lower case, that the user says need no translation.
    pub same_functions: IndexMap<Engine, Vec<String>>,
    /// What the project was loaded with.
    pub options: Options,
    /// The names of the environment variables that reach models, sorted.
    pub environment_variables: Vec<String>,
    /// The variables that may be secret, by their name, their value or their origin.
    pub private_variables: Vec<String>,
}

impl Config {
    pub fn is_leapsql(&self) -> bool {
        self.default_schema.is_some()
    }

    /// The identity of a model's name or of a reference. The catalog goes where it is the
    /// connection's own, or where the engine can reach no other.
    pub fn canonical(&self, mut name: TableName) -> TableName {
        let engine = self.engine.unwrap_or(self.dialect.engine);
        let confined = matches!(engine, Engine::Postgres | Engine::MySql | Engine::ClickHouse);
        name.catalog.take_if(|catalog| {
            confined
                || self
                    .default_catalog
                    .as_ref()
                    .is_some_and(|own| own.eq_ignore_ascii_case(catalog))
        });
        name
    }

    /// Refuses the name of a schema, table or column that the engine would cut short.
    pub fn check_length(&self, name: &str, at: &Span) -> Result<()> {
        let engine = self.engine.unwrap_or(self.dialect.engine);
        let limit = match engine {
            Engine::Postgres => 63,
            Engine::Redshift => 127,
            _ => return Ok(()),
        };
        if name.len() <= limit {
            return Ok(());
        }
        let message = format!("this name is {} bytes long, and {engine} keeps {limit}", name.len());
        Err(Diagnostic::error(message).at(at).help("shorten it: the engine would cut it silently"))
    }
}

/// What a duplicate in a grain does to a run.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum GrainPolicy {
    Block,
    Warn,
    Off,
}

/// Lower-case rule names, or `all`. Every list is empty while the linter is off.
#[derive(Clone, Debug, Default)]
pub struct Lint {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub ignored: Vec<String>,
    /// The models that have a unit test, where a rule asks.
    pub tested: FxHashSet<TableName>,
}
