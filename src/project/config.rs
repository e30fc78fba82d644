//! The settings that compilation depends on, for the chosen gateway.

use camino::Utf8PathBuf;
use indexmap::IndexMap;

use crate::dialect::{Dialect, Engine};

/// By lower-case name.
pub type Variables = IndexMap<String, serde_json::Value>;

#[derive(Debug)]
pub struct Config {
    pub root: Utf8PathBuf,
    pub name: Option<String>,
    /// The dialect of models that name none, and of `before_all` and `after_all`.
    pub dialect: Dialect,
    pub gateway: String,
    /// The gateway's engine, where its connection tells.
    pub engine: Option<Engine>,
    /// The catalog that a two-part name belongs to, where the connection tells.
    pub default_catalog: Option<String>,
    /// The gateway's variables laid over the project's, and `--var` over both.
    pub variables: Variables,
    /// `prod` unless `--env` or the config says otherwise.
    pub environment: String,
    /// Overrides what each grain's spelling asks for.
    pub grains: Option<GrainPolicy>,
    pub lint: Lint,
    /// The names of the environment variables that reach models, sorted.
    pub environment_variables: Vec<String>,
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
#[derive(Debug, Default)]
pub struct Lint {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub ignored: Vec<String>,
}
