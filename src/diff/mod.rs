//! What differs between two versions of a project, model by model.

mod columns;
mod compare;
mod version;

use serde::Serialize;

pub use columns::{ColumnChanges, Retyped, TypedColumn};
pub use compare::compare;
pub use version::{Deployed, Snapshot, Version};

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    /// Parents first, then what was removed.
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub model: String,
    pub category: Category,
    pub kind: String,
    pub reason: String,
    pub columns: ColumnChanges,
    /// The parents' columns, or whole parents, by which a change upstream reaches this model.
    pub through: Vec<String>,
    pub effect: Effect,
    pub hazards: Vec<Hazard>,
    /// Why the model's own settings forbid the change, if they do.
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Added,
    Removed,
    /// Edited, so that the rows or the values in existing columns may differ.
    Breaking,
    /// Edited, but all that existed stays as it was.
    NonBreaking,
    /// Not edited, but it reads something that changed.
    Affected,
    /// Nothing that decides a row has changed.
    Metadata,
}

/// What deploying the change does to the model's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// There is no table, or nothing is done to it.
    None,
    /// The model's own script takes the change in its stride.
    Refresh,
    /// A migration keeps the rows, and alters the columns.
    Keep,
    /// A migration empties or replaces the table, which is then loaded anew.
    Rebuild,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hazard {
    /// The rows are loaded again from their sources. A copy of the old ones is kept.
    RebuildsHistory,
    DropsData,
    /// Readers wait until the change commits.
    HeavyLock,
}

impl Diff {
    pub fn has(&self, hazard: Hazard) -> bool {
        self.changes.iter().any(|change| change.hazards.contains(&hazard))
    }
}

impl std::fmt::Display for Hazard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::RebuildsHistory => "rebuilds history",
            Self::DropsData => "drops data",
            Self::HeavyLock => "takes a heavy lock",
        })
    }
}
