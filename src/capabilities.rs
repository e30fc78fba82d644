//! What each target can do. The planner, migrations and the runner ask this, not the engine's name.

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;

#[derive(Debug, Serialize)]
pub struct Capabilities {
    /// The engine's name as its makers write it.
    pub title: &'static str,
    /// The folder under `templates/` that it shares with engines like it.
    pub family: Option<&'static str>,
    /// Whether a script has `IF` and loops. Without them it loads one batch each time it runs, and
    /// every statement in it is bound even when it has nothing to do.
    pub branches: bool,
    pub transactions: Transactions,
    /// Whether `before_all` and `after_all` run inside a transaction.
    pub hooks_in_transaction: bool,
    /// Whether several connections can load models at once.
    pub parallel: bool,
    /// Whether a temporary object made by `before_all` is made again on each connection.
    pub replays_temporaries: bool,
    /// Whether a model whose types are all written out goes without a stage where it can.
    pub skips_stage: bool,
    /// Whether the runner may put several models in one transaction.
    pub shares_transactions: bool,
    /// Whether text can be compared with a date or a timestamp.
    pub coerces_text: bool,
    /// Whether `COLLATE` must follow a cast's closing bracket.
    pub collates_after_casts: bool,
    /// Whether a model's script alters its table to fit. Elsewhere a migration must.
    pub alters_to_fit: bool,
    /// Whether most changes of a column's type mean writing the table anew.
    pub rewrites_to_retype: bool,
    /// Whether a view keeps the columns that it reads from being dropped or retyped.
    pub views_pin_columns: bool,
    /// Whether the runner can move DataFrames to and from it.
    pub data_frames: bool,
    /// The schema in which `plan` can keep a copy of the ledger that ends with the connection.
    pub scratch_schema: Option<&'static str>,
    pub grantees: Grantees,
    /// How a grant says `ALL`.
    pub all_privileges: &'static str,
    /// The properties of a model that the target carries out, of those that not all do.
    pub features: &'static [Feature],
}

/// How a grant names those who get it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grantees {
    /// Names like any others.
    Roles,
    /// Names that are always quoted, and keep their case.
    Principals,
    /// `'user'@'host'`
    Accounts,
    /// Strings, which are given roles in place of privileges.
    Members,
}

/// What a rollback undoes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Transactions {
    Everything,
    /// Changes to rows. A change of shape commits.
    Rows,
    /// Each statement commits by itself.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    PartitionedBy,
    ClusteredBy,
    TableFormat,
    StorageFormat,
    PhysicalProperties,
    VirtualProperties,
    Grants,
    Materialized,
    /// Kind MANAGED: tables that refresh themselves.
    Managed,
}

use Feature::*;

/// A script with `IF` and loops, and nothing else.
const PLAIN: Capabilities = Capabilities {
    title: "this engine",
    family: None,
    branches: true,
    transactions: Transactions::None,
    hooks_in_transaction: false,
    parallel: true,
    replays_temporaries: false,
    skips_stage: false,
    shares_transactions: false,
    coerces_text: true,
    collates_after_casts: false,
    alters_to_fit: false,
    rewrites_to_retype: false,
    views_pin_columns: false,
    data_frames: false,
    scratch_schema: None,
    grantees: Grantees::Roles,
    all_privileges: "ALL",
    features: &[],
};
const PROCEDURAL: Capabilities =
    Capabilities { family: Some("procedural"), transactions: Transactions::Rows, ..PLAIN };
const LAKEHOUSE: Capabilities = Capabilities {
    family: Some("lakehouse"),
    features: &[PartitionedBy, ClusteredBy, TableFormat, StorageFormat, PhysicalProperties],
    ..PLAIN
};

const POSTGRES: Capabilities = Capabilities {
    title: "PostgreSQL",
    alters_to_fit: true,
    views_pin_columns: true,
    data_frames: true,
    scratch_schema: Some("pg_temp"),
    transactions: Transactions::Everything,
    hooks_in_transaction: true,
    features: &[PhysicalProperties, VirtualProperties, Grants, Materialized],
    ..PLAIN
};

const DUCKDB: Capabilities = Capabilities {
    title: "DuckDB",
    data_frames: true,
    scratch_schema: Some("vulcan_scratch"),
    transactions: Transactions::Everything,
    branches: false,
    parallel: false,
    replays_temporaries: true,
    skips_stage: true,
    shares_transactions: true,
    ..PLAIN
};

const MYSQL: Capabilities = Capabilities {
    title: "MySQL",
    collates_after_casts: true,
    grantees: Grantees::Accounts,
    features: &[ClusteredBy, PhysicalProperties, Grants],
    ..PROCEDURAL
};

const SNOWFLAKE: Capabilities = Capabilities {
    title: "Snowflake",
    features: &[ClusteredBy, PhysicalProperties, VirtualProperties, Grants, Materialized, Managed],
    ..PROCEDURAL
};

const BIGQUERY: Capabilities = Capabilities {
    title: "BigQuery",
    grantees: Grantees::Members,
    features: &[
        PartitionedBy,
        ClusteredBy,
        PhysicalProperties,
        VirtualProperties,
        Grants,
        Materialized,
    ],
    ..PROCEDURAL
};

const TRINO: Capabilities = Capabilities {
    title: "Trino",
    rewrites_to_retype: true,
    all_privileges: "ALL PRIVILEGES",
    branches: false,
    coerces_text: false,
    features: &[PartitionedBy, ClusteredBy, StorageFormat, PhysicalProperties, Grants],
    ..LAKEHOUSE
};

const SPARK: Capabilities = Capabilities { title: "Spark", ..LAKEHOUSE };

const DATABRICKS: Capabilities = Capabilities {
    title: "Databricks",
    grantees: Grantees::Principals,
    all_privileges: "ALL PRIVILEGES",
    features: &[
        PartitionedBy,
        ClusteredBy,
        TableFormat,
        PhysicalProperties,
        VirtualProperties,
        Grants,
    ],
    ..LAKEHOUSE
};

static TARGETS: [(Engine, Capabilities); 8] = [
    (Engine::Postgres, POSTGRES),
    (Engine::DuckDb, DUCKDB),
    (Engine::MySql, MYSQL),
    (Engine::Snowflake, SNOWFLAKE),
    (Engine::BigQuery, BIGQUERY),
    (Engine::Trino, TRINO),
    (Engine::Spark, SPARK),
    (Engine::Databricks, DATABRICKS),
];

impl Capabilities {
    /// Whether nothing can be undone, so that a table is checked before it is written.
    pub fn is_lakehouse(&self) -> bool {
        self.family == LAKEHOUSE.family
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}

impl Engine {
    /// The engines that a bundle can be built for.
    pub fn targets() -> impl Iterator<Item = Self> {
        TARGETS.iter().map(|&(engine, _)| engine)
    }

    pub fn can(self) -> &'static Capabilities {
        TARGETS.iter().find(|(engine, _)| *engine == self).map_or(&PLAIN, |(_, can)| can)
    }

    pub fn check_target(self) -> Result<()> {
        if Self::targets().any(|target| target == self) {
            return Ok(());
        }
        let targets = Vec::from_iter(Self::targets().map(Self::name)).join(", ");
        Err(Diagnostic::error(format!("vulcanc cannot build for {self} yet"))
            .note(format!("the targets are {targets}"))
            .help("`check`, `render`, `ls`, `dag` and `lineage` work in every dialect"))
    }
}
