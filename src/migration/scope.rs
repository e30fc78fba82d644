//! Which scripts a migration runs.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::diff::{Change, Snapshot};
use crate::manifest::Manifest;

pub struct Scope {
    /// Names and script paths, in order.
    pub steps: Vec<(String, String)>,
    pub settled: BTreeSet<String>,
}

/// The views over a table that loses or retypes a column. Even one that never uses the column holds
/// on to it through a `SELECT *`, so each is defined anew in the same transaction.
pub fn views_in_the_way<'a>(
    manifest: &'a Manifest,
    old: &Snapshot,
    changes: &[&Change],
) -> Vec<&'a str> {
    let loses = |change: &&&Change| {
        let stood =
            old.models.get(change.model.as_str()).is_some_and(|version| !version.is_embedded());
        stood && !(change.columns.dropped.is_empty() && change.columns.retyped.is_empty())
    };
    let mut altered: FxHashSet<&str> =
        changes.iter().filter(loses).map(|change| change.model.as_str()).collect();
    // An edited view may read it now, and no longer afterwards.
    let edited = changes.iter().filter(|change| change.kind == "VIEW" && !altered.is_empty());
    let edited: FxHashSet<&str> = edited.map(|change| change.model.as_str()).collect();
    let mut views = Vec::new();
    for (name, entry) in
        manifest.order.iter().filter_map(|name| manifest.models.get_key_value(name))
    {
        let reads = entry.depends_on.iter().any(|parent| altered.contains(parent.as_str()));
        if reads && ["VIEW", "EMBEDDED"].contains(&entry.kind.as_str()) {
            altered.insert(name);
        }
        if entry.kind == "VIEW"
            && (reads || (edited.contains(name.as_str()) && !altered.contains(name.as_str())))
        {
            views.push(name.as_str());
        }
    }
    views
}

/// The changed models, and all ancestors of those that hold history: what such a model loads from
/// a stale parent would count as loaded for good.
pub fn scope<'a>(
    manifest: &'a Manifest,
    changed: impl Iterator<Item = &'a str>,
    selected: impl Fn(&str) -> bool,
) -> Scope {
    let mut included: FxHashSet<&str> = changed.collect();
    let mut feeds_history = FxHashSet::default();
    let models = || manifest.order.iter().filter_map(|name| manifest.models.get_key_value(name));
    for (name, entry) in models().rev() {
        if feeds_history.contains(name)
            || (entry.history.is_some() && included.contains(name.as_str()))
        {
            included.insert(name);
            feeds_history.extend(&entry.depends_on);
        }
    }

    let mut scope = Scope { steps: Vec::new(), settled: BTreeSet::new() };
    let mut checked = FxHashSet::default();
    for (name, entry) in models() {
        let runs = included.contains(name.as_str()) && selected(name);
        if runs {
            let checks =
                entry.runs_after.iter().filter_map(|name| manifest.checks.get_key_value(name));
            let unchecked = checks.filter(|(name, _)| checked.insert(*name));
            scope.steps.extend(unchecked.map(|(name, check)| (name.clone(), check.script.clone())));
            scope.steps.extend(entry.script.clone().map(|script| (name.clone(), script)));
        }
        if (runs || entry.script.is_none())
            && entry.depends_on.iter().all(|parent| scope.settled.contains(parent))
        {
            scope.settled.insert(name.clone());
        }
    }
    scope
}
