//! Changes to what has no table of its own: external tables, standalone assertions and run hooks.

use std::collections::BTreeMap;

use super::{Category, Change};
use crate::manifest::Manifest;

pub fn changes(old: &Manifest, new: &Manifest) -> Vec<Change> {
    let (before, after) = (facts(old), facts(new));
    let edited = after.iter().filter_map(|(name, (kind, now))| match before.get(name) {
        None => Some(Change::new(name, kind, Category::Added, "it is new")),
        Some((_, then)) => (then != now)
            .then(|| Change::new(name, kind, Category::Metadata, "its declaration changed")),
    });
    let gone = before.iter().filter(|(name, _)| !new.partial && !after.contains_key(*name));
    let removed =
        gone.map(|(name, (kind, _))| Change::new(name, kind, Category::Removed, "it is gone"));
    // An external table that becomes a model, or the reverse, is reported as the model.
    let is_model = |name: &str| old.models.contains_key(name) || new.models.contains_key(name);
    edited.chain(removed).filter(|change| !is_model(&change.model)).collect()
}

/// By name: a kind, and text that differs whenever the thing does.
fn facts(manifest: &Manifest) -> BTreeMap<&str, (&'static str, String)> {
    let script = |path: &String| manifest.files.get(path).cloned().unwrap_or_default();
    let externals = manifest.external_models.iter().map(|(name, entry)| {
        let declared = serde_json::to_string(&(&entry.about, &entry.columns, &entry.assertions));
        (name.as_str(), ("EXTERNAL", declared.unwrap_or_default()))
    });
    let standalone = manifest.checks.iter().filter(|(_, check)| check.standalone);
    let standalone =
        standalone.map(|(name, check)| (name.as_str(), ("AUDIT", script(&check.script))));
    let hooks = [("before_all", &manifest.before_all), ("after_all", &manifest.after_all)];
    let hooks =
        hooks.into_iter().filter_map(|(name, path)| Some((name, ("HOOK", script(path.as_ref()?)))));
    externals.chain(standalone).chain(hooks).collect()
}
