//! How a model's query becomes stored rows.

use std::sync::Arc;

use super::{Named, Seed};
use crate::sql::Sql;

#[derive(Debug)]
pub enum Kind {
    View {
        materialized: bool,
    },
    Full,
    Seed(Arc<Seed>),
    /// Inlined into the models that read it.
    Embedded,
    /// Every kind that holds history.
    Incremental(Box<Incremental>),
    /// Refreshed by the engine.
    Managed,
    /// A table that the project reads and never writes.
    External,
    /// A standalone assertion: its query must return no rows.
    Audit,
}

#[derive(Debug)]
pub struct Incremental {
    pub strategy: Strategy,
    /// Intervals per batch.
    pub batch_size: Option<u32>,
    /// Intervals before the new ones that each run loads again.
    pub lookback: u32,
    pub forward_only: bool,
    pub on_destructive_change: ChangePolicy,
    pub on_additive_change: ChangePolicy,
    pub disable_restatement: bool,
}

impl Incremental {
    /// With the defaults of its strategy.
    pub fn new(strategy: Strategy) -> Self {
        Self {
            batch_size: None,
            lookback: 0,
            forward_only: !matches!(strategy, Strategy::TimeRange(_) | Strategy::UniqueKey(_)),
            on_destructive_change: ChangePolicy::Error,
            on_additive_change: ChangePolicy::Allow,
            disable_restatement: matches!(strategy, Strategy::Scd2(_) | Strategy::Unmanaged { .. }),
            strategy,
        }
    }
}

#[derive(Debug)]
pub enum Strategy {
    TimeRange(TimeColumn),
    UniqueKey(ByUniqueKey),
    /// Replaces the partitions of the model's `partitioned_by` that the query returns.
    Partition,
    /// Appends; with `insert_overwrite`, acts as `Partition`.
    Unmanaged {
        insert_overwrite: bool,
    },
    Scd2(Scd2),
}

#[derive(Debug)]
pub struct TimeColumn {
    pub column: Named,
    /// For a text or numeric column, in `strftime` notation whatever the author wrote.
    pub format: String,
    /// Whether it partitions the table, where the target has partitions.
    pub partitions: bool,
}

#[derive(Debug)]
pub struct ByUniqueKey {
    /// Columns or expressions.
    pub key: Vec<Sql>,
    /// `WHEN MATCHED …` clauses, without any parentheses around them all.
    pub when_matched: Option<Sql>,
    pub merge_filter: Option<Sql>,
}

#[derive(Debug)]
pub struct Scd2 {
    pub key: Vec<Sql>,
    pub change: Scd2Change,
    pub valid_from: String,
    pub valid_to: String,
    pub time_data_type: String,
    pub invalidate_hard_deletes: bool,
}

/// What makes a new version of a key.
#[derive(Debug)]
pub enum Scd2Change {
    ByTime {
        updated_at: Named,
        updated_at_as_valid_from: bool,
    },
    ByColumn {
        /// Empty for `*`.
        columns: Vec<Sql>,
        updated_at: Option<Named>,
        execution_time_as_valid_from: bool,
    },
}

/// What a forward-only model does when its columns change.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum ChangePolicy {
    Error,
    Warn,
    Allow,
    Ignore,
}

impl Kind {
    /// The name that a MODEL block gives this kind.
    pub fn name(&self) -> &'static str {
        match self {
            Self::View { .. } => "VIEW",
            Self::Full => "FULL",
            Self::Seed(_) => "SEED",
            Self::Embedded => "EMBEDDED",
            Self::Managed => "MANAGED",
            Self::External => "EXTERNAL",
            Self::Audit => "AUDIT",
            Self::Incremental(incremental) => match &incremental.strategy {
                Strategy::TimeRange(_) => "INCREMENTAL_BY_TIME_RANGE",
                Strategy::UniqueKey(_) => "INCREMENTAL_BY_UNIQUE_KEY",
                Strategy::Partition => "INCREMENTAL_BY_PARTITION",
                Strategy::Unmanaged { .. } => "INCREMENTAL_UNMANAGED",
                Strategy::Scd2(Scd2 { change: Scd2Change::ByTime { .. }, .. }) => {
                    "SCD_TYPE_2_BY_TIME"
                }
                Strategy::Scd2(_) => "SCD_TYPE_2_BY_COLUMN",
            },
        }
    }

    pub fn incremental(&self) -> Option<&Incremental> {
        match self {
            Self::Incremental(incremental) => Some(incremental),
            _ => None,
        }
    }

    pub fn strategy(&self) -> Option<&Strategy> {
        self.incremental().map(|incremental| &incremental.strategy)
    }

    pub fn holds_history(&self) -> bool {
        matches!(self, Self::Incremental(_))
    }

    pub fn is_view(&self) -> bool {
        matches!(self, Self::View { .. })
    }

    pub fn is_embedded(&self) -> bool {
        matches!(self, Self::Embedded)
    }

    pub fn is_external(&self) -> bool {
        matches!(self, Self::External)
    }

    pub fn is_audit(&self) -> bool {
        matches!(self, Self::Audit)
    }

    /// Whether the project makes a table or a view for it.
    pub fn has_table(&self) -> bool {
        !matches!(self, Self::Embedded | Self::External | Self::Audit)
    }

    /// The columns or expressions by which a run matches rows. Empty if it matches none.
    pub fn unique_key(&self) -> &[Sql] {
        match self.strategy() {
            Some(
                Strategy::UniqueKey(ByUniqueKey { key, .. }) | Strategy::Scd2(Scd2 { key, .. }),
            ) => key,
            _ => &[],
        }
    }

    /// Whether a run replaces the partitions that the query returns.
    pub fn is_by_partition(&self) -> bool {
        matches!(
            self.strategy(),
            Some(Strategy::Partition | Strategy::Unmanaged { insert_overwrite: true })
        )
    }

    pub fn scd2(&self) -> Option<&Scd2> {
        match self.strategy()? {
            Strategy::Scd2(scd2) => Some(scd2),
            _ => None,
        }
    }

    pub fn time_column(&self) -> Option<&TimeColumn> {
        match self.strategy()? {
            Strategy::TimeRange(column) => Some(column),
            _ => None,
        }
    }
}
