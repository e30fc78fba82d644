//! Sorts each model's change into a category, and says why.

use rustc_hash::FxHashMap;

use super::effect::{effect, hazards, refresh, refusal};
use super::{Category, Change, ColumnChanges, Diff, Snapshot, Version, lines, listed, outside};
use crate::assertion::QUALITY_PREFIX;
use crate::manifest::ModelEntry;

pub fn compare(old: &Snapshot, new: &Snapshot) -> Diff {
    let manifests = old.manifest.zip(new.manifest);
    let changes = manifests.map(|(old, new)| outside::changes(old, new)).unwrap_or_default();
    let mut comparison = Comparison {
        old,
        new,
        changes,
        positions: FxHashMap::default(),
        inlined: FxHashMap::default(),
    };
    let comparable = |version: &Version| !version.is_embedded() || manifests.is_some();
    for (name, version) in new.in_order() {
        if let Some(entry) = version.entry.filter(|_| !comparable(version)) {
            comparison.inlined.insert(name, comparison.through(entry));
        }
        let change = match old.models.get(name) {
            Some(before) => comparison.changed(name, before, version),
            None => comparable(version).then(|| added(name, version, manifests.is_some())),
        };
        if let Some(change) = change {
            comparison.positions.insert(name, comparison.changes.len());
            comparison.changes.push(change);
        }
    }
    let gone = old.models.iter().filter(|(name, version)| {
        let covered =
            new.manifest.is_none_or(|manifest| !manifest.partial && version.is_of(manifest));
        covered && comparable(version) && !new.models.contains_key(*name)
    });
    comparison.changes.extend(gone.map(|(name, version)| removed(name, version)));
    Diff { changes: comparison.changes }
}

fn added(name: &str, version: &Version, with_text: bool) -> Change {
    Change {
        effect: refresh(version),
        sql_diff: version.entry.filter(|_| with_text).and_then(|entry| lines::sql(None, entry)),
        ..Change::new(name, version.kind, Category::Added, "it is new")
    }
}

fn removed(name: &str, version: &Version) -> Change {
    let reason = if version.is_embedded() {
        "it is gone"
    } else {
        "it is gone; its table stays until it is dropped"
    };
    Change::new(name, version.kind, Category::Removed, reason)
}

struct Comparison<'a> {
    old: &'a Snapshot<'a>,
    new: &'a Snapshot<'a>,
    changes: Vec<Change>,
    /// Of each model's change.
    positions: FxHashMap<&'a str, usize>,
    /// What reaches each embedded model, where a ledger cannot say that it changed.
    inlined: FxHashMap<&'a str, Vec<String>>,
}

impl Comparison<'_> {
    fn changed(&self, name: &str, old: &Version, new: &Version) -> Option<Change> {
        // No hash covers quality rules, so only two manifests can tell.
        let rules_differ =
            old.entry.zip(new.entry).is_some_and(|(old, new)| assertions_differ(old, new, true));
        let mut change = if old.fingerprint != new.fingerprint {
            self.substantial(name, old, new)
        } else if old.record.metadata != new.record.metadata {
            let reason = format!("only {} changed", metadata_changes(old.entry.zip(new.entry)));
            Change {
                effect: refresh(new),
                ..Change::new(name, new.kind, Category::Metadata, &reason)
            }
        } else if rules_differ {
            Change::new(name, new.kind, Category::Metadata, "only its quality rules changed")
        } else {
            return None;
        };
        if let Some((before, after)) = old.entry.zip(new.entry) {
            change.sql_diff = lines::sql(Some(before), after);
            let differs = rules_differ
                || old.record.metadata != new.record.metadata
                || old.definition != new.definition;
            change.settings_diff = differs.then(|| lines::settings(before, after)).flatten();
        }
        Some(change)
    }

    /// A change to something that decides rows.
    fn substantial(&self, name: &str, old: &Version, new: &Version) -> Change {
        let columns =
            ColumnChanges::between(&old.record.columns, &new.record.columns, self.new.dialect);
        let through = new.entry.map(|entry| self.through(entry)).unwrap_or_default();
        let intact = old.has_known_columns()
            && new.has_known_columns()
            && old.kind == new.kind
            && old.record.row_set == new.record.row_set
            && columns.dropped.is_empty()
            && columns.retyped.is_empty()
            && columns.changed.is_empty();
        let (category, reason) = if !is_edited(old, new, &through) {
            let read = listed(through.iter().map(String::as_str));
            let what = if read.is_empty() { "something upstream" } else { &read };
            (Category::Affected, format!("it reads {what}, which changed"))
        } else if intact && columns.added.is_empty() && !old.same_column_order(new) {
            (Category::NonBreaking, "only the order of its columns changes".into())
        } else if intact && columns.added.is_empty() {
            (Category::NonBreaking, "its SQL changes, but no row or value does".into())
        } else if intact {
            (Category::NonBreaking, "it only gains columns".into())
        } else {
            (Category::Breaking, breakage(old, new, &columns))
        };
        let effect = effect(old, new, intact && old.same_column_order(new));
        let mut change =
            Change { columns, through, effect, ..Change::new(name, new.kind, category, &reason) };
        change.hazards = hazards(&change, old, new);
        change.refusal = refusal(&change, new);
        change
    }

    /// What the model reads of those of its parents that changed.
    fn through(&self, entry: &ModelEntry) -> Vec<String> {
        let mut through = Vec::new();
        for parent in &entry.depends_on {
            through.extend(self.inlined.get(parent.as_str()).into_iter().flatten().cloned());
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
        through.sort();
        through.dedup();
        through
    }
}

/// A definition also changes with an embedded parent, and with what `@STAR` finds.
fn is_edited(old: &Version, new: &Version, through: &[String]) -> bool {
    let same_text = old.entry.zip(new.entry).is_some_and(|(old, new)| {
        old.python.is_none() && old.query == new.query && old.history == new.history
    });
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
    } else if !old.has_known_columns() || !new.has_known_columns() {
        "its columns are unknown, so anything may change".into()
    } else {
        "its rows may change".into()
    }
}

/// Compares either the quality rules, or all other assertions.
fn assertions_differ(old: &ModelEntry, new: &ModelEntry, quality_rules: bool) -> bool {
    let [old, new] = [old, new].map(|entry| {
        entry.assertions.iter().filter(|it| it.name.starts_with(QUALITY_PREFIX) == quality_rules)
    });
    old.ne(new)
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
        ("assertions", assertions_differ(old, new, false)),
        ("quality rules", assertions_differ(old, new, true)),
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
