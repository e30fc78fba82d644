//! Sorts each model's change into a category, and works out what deploying it takes.

use rustc_hash::FxHashMap;

use super::{Category, Change, ColumnChanges, Diff, Effect, Hazard, Snapshot, Version};
use crate::manifest::{Manifest, ModelEntry};
use crate::project::ChangePolicy;

pub fn compare(old: &Snapshot, new: &Snapshot) -> Diff {
    let mut comparison =
        Comparison { old, new, changes: Vec::new(), positions: FxHashMap::default() };
    if let Some((old, new)) = old.manifest.zip(new.manifest) {
        comparison.changes = outside_models(old, new);
    }
    let order: Vec<&str> = match new.manifest {
        Some(manifest) => manifest.order.iter().map(String::as_str).collect(),
        None => new.models.keys().copied().collect(),
    };
    let comparable =
        |version: &Version| !version.is_embedded() || old.manifest.and(new.manifest).is_some();
    for name in order {
        let Some(version) = new.models.get(name).filter(|version| comparable(version)) else {
            continue;
        };
        let change = match old.models.get(name) {
            Some(before) => comparison.changed(name, before, version),
            None => Some(Change {
                effect: refresh(version),
                ..plain(name, version.kind, Category::Added, "it is new")
            }),
        };
        if let Some(change) = change {
            comparison.positions.insert(name, comparison.changes.len());
            comparison.changes.push(change);
        }
    }
    if !new.manifest.is_some_and(|manifest| manifest.partial) {
        let removed = old
            .models
            .iter()
            .filter(|(name, version)| comparable(version) && !new.models.contains_key(*name));
        let reason = |version: &Version| {
            if version.is_embedded() {
                "it is gone"
            } else {
                "it is gone; its table stays until it is dropped"
            }
        };
        comparison.changes.extend(
            removed.map(|(name, version)| {
                plain(name, version.kind, Category::Removed, reason(version))
            }),
        );
    }
    Diff { changes: comparison.changes }
}

struct Comparison<'a> {
    old: &'a Snapshot<'a>,
    new: &'a Snapshot<'a>,
    changes: Vec<Change>,
    /// Of each model's change.
    positions: FxHashMap<&'a str, usize>,
}

impl Comparison<'_> {
    fn changed(&self, name: &str, old: &Version, new: &Version) -> Option<Change> {
        if old.fingerprint == new.fingerprint {
            let reason = || format!("only {} changed", metadata_changes(old.entry.zip(new.entry)));
            let differs = old.record.metadata != new.record.metadata;
            return differs.then(|| Change {
                effect: refresh(new),
                ..plain(name, new.kind, Category::Metadata, &reason())
            });
        }
        let columns =
            ColumnChanges::between(&old.record.columns, &new.record.columns, self.new.dialect);
        let through = new.entry.map(|entry| self.through(entry)).unwrap_or_default();
        let known = !old.record.columns.is_empty() && !new.record.columns.is_empty();
        let intact = known
            && old.kind == new.kind
            && old.record.row_set == new.record.row_set
            && columns.dropped.is_empty()
            && columns.retyped.is_empty()
            && columns.changed.is_empty();
        let (category, reason) = if !is_edited(old, new, &through) {
            let what = if through.is_empty() {
                "something upstream".to_owned()
            } else {
                listed(through.iter().map(String::as_str))
            };
            (Category::Affected, format!("it reads {what}, which changed"))
        } else if intact && columns.added.is_empty() {
            (Category::NonBreaking, "the edit changes no row or column".into())
        } else if intact {
            (Category::NonBreaking, "it only gains columns".into())
        } else {
            (Category::Breaking, breakage(old, new, &columns))
        };
        let effect = effect(old, new, intact && columns.added.is_empty());
        let mut change =
            Change { columns, through, effect, ..plain(name, new.kind, category, &reason) };
        change.hazards = hazards(&change, old, new);
        change.refusal = refusal(&change, new);
        Some(change)
    }

    /// What the model reads of those of its parents that changed.
    fn through(&self, entry: &ModelEntry) -> Vec<String> {
        let mut through = Vec::new();
        for parent in &entry.depends_on {
            let Some(change) = self.positions.get(parent.as_str()).map(|&at| &self.changes[at])
            else {
                continue;
            };
            let sides =
                self.old.models.get(parent.as_str()).zip(self.new.models.get(parent.as_str()));
            let same_rows =
                sides.is_some_and(|(old, new)| old.record.row_set == new.record.row_set);
            match entry.reads.get(parent).filter(|_| same_rows) {
                _ if change.category == Category::Metadata => {}
                Some(read) => through.extend(
                    read.iter()
                        .filter(|name| change.columns.touches(name))
                        .map(|name| format!("{parent}.{name}")),
                ),
                None => through.push(parent.clone()),
            }
        }
        through
    }
}

/// A definition also changes with an embedded parent, and with what `@STAR` finds.
fn is_edited(old: &Version, new: &Version, through: &[String]) -> bool {
    let same_text = old
        .entry
        .zip(new.entry)
        .is_some_and(|(old, new)| old.query == new.query && old.history == new.history);
    old.definition != new.definition && !(same_text && old.kind == new.kind && !through.is_empty())
}

fn breakage(old: &Version, new: &Version, columns: &ColumnChanges) -> String {
    if old.kind != new.kind {
        format!("its kind changes from {} to {}", old.kind, new.kind)
    } else if !columns.dropped.is_empty() {
        format!("it drops {}", listed(columns.dropped.iter().map(|column| column.name.as_str())))
    } else if !columns.retyped.is_empty() {
        format!("it retypes {}", listed(columns.retyped.iter().map(|column| column.name.as_str())))
    } else if new.kind == "SEED" {
        "its file's rows change".into()
    } else if old.record.row_set == new.record.row_set && !columns.changed.is_empty() {
        format!("the values of {} may change", listed(columns.changed.iter().map(String::as_str)))
    } else {
        "its rows may change".into()
    }
}

fn effect(old: &Version, new: &Version, same_results: bool) -> Effect {
    let history = new.entry.and_then(|entry| entry.history.as_ref());
    // Only both settings together give up an SCD2 table, whose source cannot recreate it.
    let forward_only = history.is_some_and(|history| {
        history.forward_only || (new.is_scd2() && history.disable_restatement)
    });
    match (old.holds_history(), new.holds_history()) {
        _ if old.is_embedded() || new.is_embedded() => refresh(new),
        (true, true) if old.is_scd2() == new.is_scd2() && (same_results || forward_only) => {
            Effect::Keep
        }
        (false, false) if old.is_view() == new.is_view() => Effect::Refresh,
        _ => Effect::Rebuild,
    }
}

fn refresh(version: &Version) -> Effect {
    if version.is_embedded() { Effect::None } else { Effect::Refresh }
}

fn hazards(change: &Change, old: &Version, new: &Version) -> Vec<Hazard> {
    let rebuilds = change.effect == Effect::Rebuild && old.holds_history();
    let ignored = new
        .record
        .history
        .as_ref()
        .is_some_and(|history| history.on_destructive_change == ChangePolicy::Ignore);
    let destructive = old.holds_history()
        && change.columns.destructive().next().is_some()
        && (rebuilds || !ignored);
    let replaces_view = (old.is_view() || new.is_view()) && old.definition != new.definition;
    let hazards = [
        (Hazard::RebuildsHistory, rebuilds),
        (Hazard::DropsData, destructive || (rebuilds && !new.holds_history())),
        (
            Hazard::HeavyLock,
            change.effect != Effect::None && (change.columns.alters_shape() || replaces_view),
        ),
    ];
    hazards.into_iter().filter_map(|(hazard, present)| present.then_some(hazard)).collect()
}

fn refusal(change: &Change, new: &Version) -> Option<String> {
    let policies = new.record.history.as_ref().filter(|_| change.effect == Effect::Keep)?;
    let forbidden = |policy, setting: &str, what: &str, names: String| {
        (policy == ChangePolicy::Error && !names.is_empty())
            .then(|| format!("the change {what} {names}, and its `{setting}` is `error`"))
    };
    forbidden(
        policies.on_destructive_change,
        "on_destructive_change",
        "is destructive to",
        listed(change.columns.destructive()),
    )
    .or_else(|| {
        forbidden(
            policies.on_additive_change,
            "on_additive_change",
            "adds or widens",
            listed(change.columns.additive()),
        )
    })
}

fn metadata_changes(entries: Option<(&ModelEntry, &ModelEntry)>) -> String {
    let Some((old, new)) = entries else { return "its metadata or assertions".into() };
    let parts = [
        ("description, owner or tags", old.about != new.about),
        (
            "column docs",
            old.columns
                .iter()
                .filter_map(|column| column.docs())
                .ne(new.columns.iter().filter_map(|column| column.docs())),
        ),
        ("assertions", old.assertions != new.assertions),
        ("grains", old.grains != new.grains),
        ("schedule", old.schedule != new.schedule),
        ("kind's settings", old.history != new.history),
        ("storage or grants", old.storage != new.storage),
        ("statements", old.statements != new.statements),
    ];
    format!(
        "its {}",
        parts.iter().filter(|part| part.1).map(|part| part.0).collect::<Vec<_>>().join("; ")
    )
}

/// Declarations of external tables, standalone assertions, and the statements around a run.
fn outside_models(old: &Manifest, new: &Manifest) -> Vec<Change> {
    let facts = |manifest: &'_ Manifest| {
        let script = |path: &String| manifest.files.get(path).cloned().unwrap_or_default();
        let externals = manifest.external_models.iter().map(|(name, entry)| {
            (
                name.clone(),
                (
                    "EXTERNAL",
                    serde_json::json!([entry.about, entry.columns, entry.assertions]).to_string(),
                ),
            )
        });
        let standalone = manifest
            .checks
            .iter()
            .filter(|(_, check)| check.standalone)
            .map(|(name, check)| (name.clone(), ("AUDIT", script(&check.script))));
        let hooks = [("before_all", &manifest.before_all), ("after_all", &manifest.after_all)];
        let hooks = hooks
            .into_iter()
            .filter_map(|(name, path)| Some((name.to_owned(), ("HOOK", script(path.as_ref()?)))));
        externals.chain(standalone).chain(hooks).collect::<std::collections::BTreeMap<_, _>>()
    };
    let (before, after) = (facts(old), facts(new));
    let edited = after.iter().filter_map(|(name, (kind, now))| match before.get(name) {
        None => Some(plain(name, kind, Category::Added, "it is new")),
        Some((_, then)) => {
            (then != now).then(|| plain(name, kind, Category::Metadata, "its declaration changed"))
        }
    });
    let removed = before.iter().filter(|(name, _)| !new.partial && !after.contains_key(*name));
    edited
        .chain(removed.map(|(name, (kind, _))| plain(name, kind, Category::Removed, "it is gone")))
        .collect()
}

fn plain(name: &str, kind: &str, category: Category, reason: &str) -> Change {
    Change {
        model: name.into(),
        category,
        kind: kind.into(),
        reason: reason.into(),
        columns: ColumnChanges::default(),
        through: Vec::new(),
        effect: Effect::None,
        hazards: Vec::new(),
        refusal: None,
    }
}

/// The first few names, and how many more there are.
fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let shown = names.by_ref().take(4).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
