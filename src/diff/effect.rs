//! What deploying a change does to a model's table, and what could go wrong.

use super::{Change, Effect, Hazard, Version, listed};
use crate::project::ChangePolicy;

pub fn effect(old: &Version, new: &Version, same_results: bool) -> Effect {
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

pub fn refresh(version: &Version) -> Effect {
    if version.is_embedded() { Effect::None } else { Effect::Refresh }
}

pub fn hazards(change: &Change, old: &Version, new: &Version) -> Vec<Hazard> {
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

pub fn refusal(change: &Change, new: &Version) -> Option<String> {
    let policies = new.record.history.as_ref().filter(|_| change.effect == Effect::Keep)?;
    let forbidden = |policy, setting: &str, what: &str, names: String| {
        (policy == ChangePolicy::Error && !names.is_empty())
            .then(|| format!("the change {what} {names}, and its {setting} is set to error"))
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
