//! `vulcanc prune`

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;
use jiff::SignedDuration;
use jiff::civil::DateTime;
use serde::Serialize;

use super::flags::FormatFlag;
use super::output::{self, clipped};
use super::target::{Target, TargetFlags};
use super::{Outcome, usage};
use crate::diff::{Snapshot, Version};
use crate::manifest::{Manifest, PRODUCTION};
use crate::migration::{Retired, removal};
use crate::runner::warehouse::{Access, EngineError};
use crate::runner::{Time, deployed};

/// Drop the retired tables that migrations left, and more if asked
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc prune --dry-run             List the retired tables
  vulcanc prune --older-than 14       Drop those that are two weeks old
  vulcanc prune --removed             Drop the models that the project no longer has
  vulcanc prune --env dev --all       Drop the environment dev")]
pub struct Prune {
    /// Only say what would be dropped
    #[arg(long)]
    dry_run: bool,
    /// Keep the retired tables that are younger
    #[arg(long, value_name = "DAYS", conflicts_with_all = ["removed", "all"])]
    older_than: Option<u16>,
    /// Drop removed models instead; their history is retired first
    #[arg(long, conflicts_with_all = ["selectors", "all"])]
    removed: bool,
    /// Drop every model, retired table and procedure of the environment, which cannot be production
    #[arg(long, conflicts_with = "selectors")]
    all: bool,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    warehouse: String,
    dry_run: bool,
    models: Vec<Dropped<'a>>,
    retired: Vec<&'a Retired>,
    procedures: Vec<String>,
}

#[derive(Serialize)]
struct Dropped<'a> {
    table: &'a str,
    kind: &'a str,
    /// Whether a retired table keeps its rows.
    retired: bool,
}

impl Prune {
    pub fn execute(self) -> Outcome {
        let target = self.target.open(&self.target.select)?;
        let manifest = &target.bundle.manifest;
        let (engine, environment) = (manifest.dialect, manifest.environment.as_str());
        if self.all && environment == PRODUCTION {
            return Err(usage(
                "--all never drops production",
                "name another environment with --env",
            ));
        }
        let mut session = target.warehouse.connect(Access::Read)?;
        let deployed = deployed::models(session.as_mut())?;
        let copies = deployed::retired(session.as_mut(), environment)?;
        let old = Snapshot::of_ledger(engine, environment, &deployed);
        let models = match (self.all, self.removed) {
            (true, _) => old.models.values().filter(|model| model.is_of(manifest)).collect(),
            (_, true) => removal::orphans(&old, manifest),
            _ => Vec::new(),
        };
        let retired = if self.removed { Vec::new() } else { self.expired(&copies, &target) };
        // While another project has models in the environment, the procedures may be its own.
        let procedures = match self.all && models.len() == old.models.len() {
            true => deployed::procedures(session.as_mut(), environment)?,
            false => Vec::new(),
        };
        drop(session);
        if !self.dry_run && models.len() + retired.len() + procedures.len() > 0 {
            self.drop(&target, &models, &retired, &procedures)?;
        }
        let models = models.iter().map(|model| Dropped {
            table: model.table,
            kind: model.kind,
            retired: model.holds_history() && !self.all,
        });
        let report = Report {
            warehouse: target.warehouse.to_string(),
            dry_run: self.dry_run,
            models: models.collect(),
            retired,
            procedures,
        };
        self.format.print(&report, Report::text)
    }

    fn drop(
        &self,
        target: &Target,
        models: &[&Version],
        retired: &[&Retired],
        procedures: &[String],
    ) -> Outcome {
        let Manifest { dialect, environment, .. } = &target.bundle.manifest;
        let mut session = target.warehouse.connect(Access::Write)?;
        let failed = |error: EngineError| error.during("cannot prune");
        session
            .execute(&removal::drop_models(models, *dialect, environment, !self.all))
            .map_err(failed)?;
        let tables: Vec<_> = retired.iter().map(|copy| copy.target.as_str()).collect();
        session.execute(&removal::drop_retired(&tables, *dialect)).map_err(failed)?;

        let schemas: BTreeSet<_> =
            models.iter().filter_map(|model| Some(model.table.rsplit_once('.')?.0)).collect();
        let is_the_environments = |schema: &String| {
            self.all
                && schemas.contains(schema.as_str())
                && schema.ends_with(&format!("__{environment}"))
        };
        let mut emptied = deployed::schemas_without_tables(session.as_mut())?;
        emptied.retain(is_the_environments);
        Ok(session
            .execute(&removal::drop_remains(procedures, &emptied, *dialect))
            .map_err(failed)?)
    }

    /// The latest copy in each retired table that may go.
    fn expired<'a>(&self, copies: &'a [Retired], target: &Target) -> Vec<&'a Retired> {
        let age = SignedDuration::from_hours(24 * i64::from(self.older_than.unwrap_or(0)));
        let cutoff = if age.is_zero() { DateTime::MAX } else { Time::now().start() - age };
        let models = &target.bundle.manifest.models;
        let selected: Option<BTreeSet<_>> = target.selection.as_ref().map(|names| {
            names.iter().filter_map(|name| Some(models.get(name)?.table_or(name))).collect()
        });
        let latest: BTreeMap<_, _> = copies.iter().map(|copy| (&copy.target, copy)).collect();
        let goes = |copy: &&Retired| {
            copy.retired_at < cutoff
                && selected.as_ref().is_none_or(|tables| tables.contains(copy.model.as_str()))
        };
        latest.into_values().filter(goes).collect()
    }
}

impl Report<'_> {
    fn text(&self) -> String {
        let verb = if self.dry_run { "Would drop" } else { "Dropped" };
        let models = self.models.iter().map(|Dropped { table, kind, retired }| {
            let kept = if *retired { "; a retired table keeps its rows" } else { "" };
            format!("{verb} {} ({kind}{kept})\n", clipped(table))
        });
        let retired = self.retired.iter().map(|copy| {
            format!(
                "{verb} {} (the rows of {} on {})\n",
                copy.target,
                clipped(&copy.model),
                output::minute(copy.retired_at)
            )
        });
        let procedures = (!self.procedures.is_empty())
            .then(|| format!("{verb} {}\n", output::count(self.procedures.len(), "procedure")));
        match models.chain(retired).chain(procedures).collect::<String>() {
            lines if lines.is_empty() => format!("Nothing to drop on {}\n", self.warehouse),
            lines => lines,
        }
    }
}
