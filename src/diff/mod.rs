//! What differs between two versions of a project, model by model.

mod columns;
mod compare;
mod effect;
mod lines;
mod outside;
mod version;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

pub use columns::{ColumnChanges, Retyped, TypedColumn};
pub use compare::compare;
pub use lines::unified;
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
    /// A unified diff of the expanded query. A warehouse keeps no text to compare.
    pub sql_diff: Option<String>,
    /// The header's settings that went (`-`) and came (`+`).
    pub settings_diff: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    /// Edited, so that the rows or the values in existing columns may differ.
    Breaking,
    Removed,
    Added,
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
    /// The gravest category first, and within each the changes that carry a risk.
    pub fn by_category(&self) -> BTreeMap<Category, Vec<&Change>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for change in &self.changes {
            groups.entry(change.category).or_default().push(change);
        }
        for group in groups.values_mut() {
            group.sort_by_key(|change| {
                Reverse((
                    change.refusal.is_some(),
                    change.has(Hazard::DropsData),
                    change.has(Hazard::RebuildsHistory),
                ))
            });
        }
        groups
    }
}

impl Change {
    fn new(name: &str, kind: &str, category: Category, reason: &str) -> Self {
        Self {
            model: name.into(),
            category,
            kind: kind.into(),
            reason: reason.into(),
            columns: ColumnChanges::default(),
            through: Vec::new(),
            effect: Effect::None,
            hazards: Vec::new(),
            refusal: None,
            sql_diff: None,
            settings_diff: None,
        }
    }

    pub fn has(&self, hazard: Hazard) -> bool {
        self.hazards.contains(&hazard)
    }
}

/// The first few names, and how many more there are.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter().fuse();
    let shown = names.by_ref().take(4).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl std::fmt::Display for Category {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Breaking => "breaking",
            Self::NonBreaking => "non-breaking",
            Self::Affected => "affected",
            Self::Metadata => "metadata",
        })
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
