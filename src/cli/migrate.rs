//! The migration that a run needs first, and the user's consent to it.

use std::io::{self, IsTerminal};

use clap::Args;

use super::target::Target;
use super::{Outcome, output};
use crate::diagnostic::Diagnostic;
use crate::diff::{Category, Diff, Hazard, Snapshot, compare};
use crate::migration::{self, Adoption, Migration, PREPARE};
use crate::runner::warehouse::Session;
use crate::runner::{Time, deployed};

#[derive(Args)]
#[command(next_help_heading = "Change")]
pub struct MigrationFlags {
    /// Apply a migration that rebuilds history, without asking
    #[arg(long)]
    pub migrate: bool,
    /// Let a forward-only model drop or narrow a column though its settings forbid it
    #[arg(long)]
    pub allow_destructive: bool,
    /// Take over tables and views of the models' names that vulcanc did not create
    #[arg(long)]
    pub adopt: bool,
    /// With --adopt: the first day or instant that the other tool has not loaded
    #[arg(long, value_name = "TIME", requires = "adopt")]
    pub loaded_until: Option<Time>,
}

impl MigrationFlags {
    /// How the target's bundle differs from its warehouse, and the migration that deploys it.
    pub fn derive(&self, target: &Target, session: &mut dyn Session) -> Outcome<(Diff, Migration)> {
        let manifest = &target.bundle.manifest;
        let deployed = deployed::models(session, manifest.dialect)?;
        let mut strangers = if self.adopt {
            deployed::strangers(session, manifest, &deployed)?
        } else {
            Default::default()
        };
        strangers
            .retain(|name, _| target.selection.as_ref().is_none_or(|names| names.contains(name)));
        let old = Snapshot::of_ledger(manifest.dialect, &manifest.environment, &deployed);
        let new = Snapshot::of_manifest(manifest);
        let diff = compare(&old, &new);
        let migration = output::reporting(|found| {
            let adopt = |(name, stranger): (String, _)| {
                found.keep(Adoption::new(
                    &name,
                    &manifest.models[&name],
                    stranger,
                    self.loaded_until.map(Time::start),
                ))
            };
            let adoptions: Vec<_> = strangers.into_iter().filter_map(adopt).collect();
            let options = migration::Options {
                selection: target.selection.as_ref(),
                allow_destructive: self.allow_destructive,
                adoptions: &adoptions,
            };
            Migration::derive(&old, &new, &diff, &target.bundle, &options, found)
        })?;
        Ok((diff, migration))
    }

    /// The migration to apply before a run, once it has been shown and, if need be, agreed to.
    pub fn agreed(&self, target: &Target, session: &mut dyn Session) -> Outcome<Option<Migration>> {
        let (diff, migration) = self.derive(target, session)?;
        // A script that would break a view of unknown columns sends the user to --migrate too.
        let asked_for =
            self.migrate && diff.changes.iter().any(|change| change.category == Category::Breaking);
        if !migration.required && !asked_for {
            return Ok(None);
        }
        output::remark("This run begins with a migration:\n");
        output::remark(&migration.scripts[PREPARE]);
        let selected =
            |name: &String| target.selection.as_ref().is_none_or(|names| names.contains(name));
        let rebuilt = diff.changes.iter().filter(|change| {
            change.hazards.contains(&Hazard::RebuildsHistory) && selected(&change.model)
        });
        let rebuilt: Vec<_> = rebuilt.map(|change| change.model.as_str()).collect();
        if rebuilt.is_empty() || self.migrate || confirmed(&rebuilt) {
            return Ok(Some(migration));
        }
        Err(Diagnostic::error(format!(
            "this change rebuilds the history of {}, and was not applied",
            rebuilt.join(", ")
        ))
        .note("nothing was touched; the migration keeps the old rows in a retired table")
        .help("`vulcanc plan` shows the change, and `vulcanc run --migrate` applies it")
        .into())
    }
}

fn confirmed(rebuilt: &[&str]) -> bool {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return false;
    }
    output::remark(&format!(
        "It rebuilds the history of {} from their sources. Apply it? [y/N]",
        rebuilt.join(", ")
    ));
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
