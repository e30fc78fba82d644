//! The migration that a run needs first, and the user's consent to it.

use std::io::{self, IsTerminal};

use clap::Args;
use rustc_hash::FxHashMap;

use super::target::Target;
use super::{Outcome, output};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::diff::{Category, Change, Deployed, Diff, Effect, Hazard, Snapshot, compare, listed};
use crate::migration::{self, Adoption, Migration};
use crate::runner::warehouse::Session;
use crate::runner::{Time, deployed};

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Change")]
pub struct MigrationFlags {
    /// Apply a migration that rebuilds history or drops data, without asking
    #[arg(long)]
    pub migrate: bool,
    /// As --migrate, but a model that returns to an earlier version gets its retired rows back
    #[arg(long)]
    pub restore: bool,
    /// Let a forward-only model drop or narrow a column though its settings forbid it
    #[arg(long)]
    pub allow_destructive: bool,
    /// Take over tables and views of the models' names that vulcanc did not create
    #[arg(long)]
    pub adopt: bool,
    /// With --adopt: the first day or instant that the other tool has not loaded
    #[arg(long, value_name = "TIME", requires = "adopt")]
    pub loaded_until: Option<Time>,
    /// Implies `--allow-destructive`, but only if a change needs it.
    #[arg(skip)]
    pub overrule_refusals: bool,
}

/// How a bundle differs from its warehouse, and what deploying it takes.
pub struct Deployment {
    /// Of the selected models.
    pub diff: Diff,
    pub migration: Migration,
    pub adoptions: Vec<Adoption>,
    /// What the migration does that needs a yes, as in "rebuilds the history of a, b".
    pub risk: Option<String>,
}

impl MigrationFlags {
    pub fn derive(&self, target: &Target, session: &mut dyn Session) -> Outcome<Deployment> {
        let manifest = &target.bundle.manifest;
        let deployed = deployed::models(session)?;
        let old = Snapshot::of_ledger(manifest.dialect, &manifest.environment, &deployed);
        let new = Snapshot::of_manifest(manifest);
        let mut diff = compare(&old, &new);
        diff.changes.retain(|change| target.selects(&change.model));
        let mut adoptions = self.restorations(&diff, &new, target, session)?;
        adoptions.extend(self.adoptions(&deployed, target, session)?);
        let refused = diff.changes.iter().any(|change| change.refusal.is_some());
        let options = migration::Options {
            selection: target.selection.as_ref(),
            allow_destructive: self.allow_destructive || (self.overrule_refusals && refused),
            adoptions: &adoptions,
        };
        let derive =
            |found: &mut _| Migration::derive(&old, &new, &diff, &target.bundle, &options, found);
        let migration = output::reporting(derive)?;
        Ok(Deployment { risk: risk(&diff, &new, session)?, diff, migration, adoptions })
    }

    fn adoptions(
        &self,
        deployed: &[Deployed],
        target: &Target,
        session: &mut dyn Session,
    ) -> Outcome<Vec<Adoption>> {
        if !self.adopt {
            return Ok(Vec::new());
        }
        let manifest = &target.bundle.manifest;
        let strangers = deployed::strangers(session, manifest, deployed)?;
        let selected = strangers.into_iter().filter(|(name, _)| target.selects(name));
        let until = self.loaded_until.map(Time::start);
        output::reporting(|found: &mut Diagnostics| {
            let adopt = |(name, stranger): (String, _)| {
                found.keep(Adoption::new(&name, &manifest.models[&name], stranger, until))
            };
            Some(selected.filter_map(adopt).collect())
        })
    }

    /// The latest copy of each version that a changed model returns to.
    fn restorations(
        &self,
        diff: &Diff,
        new: &Snapshot,
        target: &Target,
        session: &mut dyn Session,
    ) -> Outcome<Vec<Adoption>> {
        if !self.restore {
            return Ok(Vec::new());
        }
        let copies = deployed::retired(session, &target.bundle.manifest.environment)?;
        let latest: FxHashMap<_, _> = copies
            .iter()
            .map(|copy| ((copy.model.as_str(), copy.fingerprint.as_deref()), copy))
            .collect();
        let restoration = |change: &Change| {
            let version = new.models.get(change.model.as_str())?;
            let copy = latest.get(&(version.table, Some(version.fingerprint)))?;
            (change.category != Category::Metadata)
                .then(|| Adoption::of_retired(&change.model, copy))
        };
        let restorations: Vec<_> = diff.changes.iter().filter_map(restoration).collect();
        if restorations.is_empty() {
            let error = Diagnostic::error("no model returns to a version that has a retired table");
            return Err(error
                .help("check out the commit that was deployed before the migration")
                .into());
        }
        Ok(restorations)
    }

    /// The migration to apply before a run, once it has been shown and, if need be, agreed to.
    pub fn agreed(&self, target: &Target, session: &mut dyn Session) -> Outcome<Option<Migration>> {
        let Deployment { diff, migration, risk, .. } = self.derive(target, session)?;
        let consented = self.migrate || self.restore;
        // A script that would break a view of unknown columns sends the user to --migrate too.
        let breaks = diff.changes.iter().any(|change| change.category == Category::Breaking);
        if !(migration.required || consented && breaks) {
            return Ok(None);
        }
        output::remark(&format!("This run begins with a migration.\n\n{}", outline(&migration)));
        match risk {
            Some(risk) if !consented && !confirmed(&risk) => {
                Err(Diagnostic::error(format!("this change {risk}, and was not applied"))
                    .note("nothing was touched")
                    .help("`vulcanc plan` shows the change, and `vulcanc run --migrate` applies it")
                    .into())
            }
            _ => Ok(Some(migration)),
        }
    }
}

/// The migration's own statements, and which of the bundle's scripts follow them.
pub fn outline(migration: &Migration) -> String {
    let scripts = migration.steps.iter().map(|(_, path)| path.as_str());
    let scripts = listed(scripts.filter(|path| path.starts_with("models/")));
    format!("{}-- Then: {scripts}\n", migration.preparation())
}

fn risk(diff: &Diff, new: &Snapshot, session: &mut dyn Session) -> Outcome<Option<String>> {
    let keeps = |change: &Change| change.effect == Effect::Keep;
    let superseded = if diff.changes.iter().any(keeps) {
        deployed::superseded(session)?
    } else {
        Default::default()
    };
    // An old bundle in a scheduled job must not undo a migration, even one that kept the rows.
    let goes_back = |change: &Change| {
        let version = new.models.get(change.model.as_str()).filter(|_| keeps(change));
        version.is_some_and(|version| {
            superseded.contains(&(version.table.into(), version.fingerprint.into()))
        })
    };
    let phrase = |what: &str, applies: &dyn Fn(&Change) -> bool| {
        let names = listed(
            diff.changes
                .iter()
                .filter(|change| applies(change))
                .map(|change| change.model.as_str()),
        );
        (!names.is_empty()).then(|| format!("{what} {names}"))
    };
    let phrases = [
        phrase("rebuilds the history of", &|change| change.has(Hazard::RebuildsHistory)),
        phrase("drops data from", &|change| change.has(Hazard::DropsData)),
        phrase("goes back to an earlier version of", &goes_back),
    ];
    Ok(phrases.into_iter().flatten().reduce(|all, next| format!("{all}; it {next}")))
}

fn confirmed(risk: &str) -> bool {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return false;
    }
    output::remark(&format!("This change {risk}. Apply it? [y/N]"));
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
