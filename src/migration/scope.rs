//! Which scripts a migration runs.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::manifest::Manifest;

pub struct Scope {
    /// Names and script paths, in order.
    pub steps: Vec<(String, String)>,
    pub settled: BTreeSet<String>,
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
