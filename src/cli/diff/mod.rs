//! `vulcanc diff`

mod data;
mod markdown;
mod side;
pub mod text;

use camino::Utf8PathBuf;
use clap::{Args, ValueEnum};

use super::flags::{CompileFlags, SelectFlag, engine};
use super::target::TargetFlags;
use super::{Outcome, output};
use crate::cli::usage;
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::diff::{Category, Change, Diff, Hazard, Snapshot, TypedColumn, compare, listed};
use crate::migration::{self, Migration, removal};
use side::Side;

/// Show what changes between two versions of a project, or write the migration
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc diff git:main                          This folder against a branch
  vulcanc diff git:main --format markdown --fail-on breaking
  vulcanc diff postgres://etl@db/warehouse       This folder against what is deployed
  vulcanc diff old/postgres build/postgres --sql > migration.sql
  vulcanc diff --data prod dev silver.sales      A model's rows in two environments")]
pub struct DiffCommand {
    /// A project, a bundle, a manifest.json, git:REF or a warehouse's URL
    old: String,
    /// Any of the same [default: the project]
    new: Option<String>,
    /// With --data: the models to compare [default: all that both environments have]
    #[arg(value_name = "MODEL", requires = "data")]
    models: Vec<String>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// List every model, and show every line
    #[arg(long, short)]
    verbose: bool,
    /// Exit with status 1 if there is such a change; separate several with commas
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<Finding>,
    /// Write the migration instead of a report
    #[arg(long, conflicts_with = "format")]
    sql: bool,
    /// With --sql: write the script that drops removed models instead
    #[arg(long, requires = "sql")]
    drop_removed: bool,
    /// With --sql: let a forward-only model drop or narrow a column though its settings forbid it
    #[arg(long, requires = "sql")]
    allow_destructive: bool,
    /// Compare the rows in two environments, which OLD and NEW name
    #[arg(long, conflicts_with_all = ["sql", "fail_on", "environment"], requires = "new")]
    data: bool,
    /// With --data: the warehouse [default: the gateway's connection]
    #[arg(long, requires = "data")]
    url: Option<String>,
    /// The folder that git:REF and --data are about [default: the other side's, or .]
    #[arg(long, value_name = "FOLDER")]
    project: Option<Utf8PathBuf>,
    /// The dialect to compile projects for [default: the other side's, or the gateway's]
    #[arg(long, value_parser = engine)]
    dialect: Option<Engine>,
    #[command(flatten)]
    select: SelectFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request comment
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
enum Finding {
    /// A breaking edit, a removed model, or a change that a model's own settings refuse
    Breaking,
    RebuildsHistory,
    DropsData,
    HeavyLock,
    Any,
}

impl Finding {
    fn is_in(self, change: &Change) -> bool {
        match self {
            Self::Breaking => {
                let has_table =
                    !["EXTERNAL", "EMBEDDED", "AUDIT", "HOOK"].contains(&change.kind.as_str());
                let removed = change.category == Category::Removed && has_table;
                change.category == Category::Breaking || removed || change.refusal.is_some()
            }
            Self::RebuildsHistory => change.has(Hazard::RebuildsHistory),
            Self::DropsData => change.has(Hazard::DropsData),
            Self::HeavyLock => change.has(Hazard::HeavyLock),
            Self::Any => true,
        }
    }
}

impl DiffCommand {
    pub fn execute(self) -> Outcome {
        if self.data {
            return data::compare(&self);
        }
        // Like an analysis, manifests and their snapshots are not worth freeing.
        let (old, new) = Box::leak(Box::new(side::open(&self)?));
        let snapshots = Box::leak(Box::new((old.snapshot(), new.snapshot())));
        let mut diff = compare(&snapshots.0, &snapshots.1);
        if let Some(selection) = &new.selection {
            diff.changes.retain(|change| selection.contains(&change.model));
        }
        match self.format {
            _ if self.sql => output::verbatim(&self.script((old, new), snapshots, &diff)?),
            Format::Text => output::print(&text::report(&diff, self.verbose)),
            Format::Json => output::json(&diff),
            Format::Markdown => output::verbatim(&markdown::report(&diff)),
        }?;
        let fails = |change: &&Change| self.fail_on.iter().any(|finding| finding.is_in(change));
        match listed(diff.changes.iter().filter(fails).map(|change| change.model.as_str())) {
            names if names.is_empty() => Ok(()),
            names => {
                Err(Diagnostic::error(format!("--fail-on matches the change to {names}")).into())
            }
        }
    }

    fn script(
        &self,
        (from, to): (&Side, &Side),
        (old, new): &(Snapshot, Snapshot),
        diff: &Diff,
    ) -> Outcome<String> {
        let Some(bundle) = to.bundle() else {
            return Err(usage(
                "--sql needs the scripts of NEW",
                "name a project, a bundle or git:REF there",
            ));
        };
        let environment = &bundle.manifest.environment;
        if from.environment != *environment {
            let message = format!(
                "OLD is for the environment `{}`, and NEW for `{environment}`",
                from.environment
            );
            return Err(usage(message, "a migration stays within one environment"));
        }
        if self.drop_removed {
            let orphans = removal::orphans(old, &bundle.manifest);
            return Ok(removal::drop_models(&orphans, old.dialect, environment, true));
        }
        let options = migration::Options {
            selection: to.selection.as_ref(),
            allow_destructive: self.allow_destructive,
            adoptions: &[],
        };
        let migration =
            output::reporting(|found| Migration::derive(old, new, diff, bundle, &options, found))?;
        for (name, _) in &migration.steps {
            if let Some(reason) =
                bundle.manifest.models.get(name).and_then(|entry| entry.needs_runner.as_ref())
            {
                let warning = Diagnostic::warning(format!("a stock client may not finish {name}"));
                output::diagnostic(
                    &warning.note(reason).help("`vulcanc run --migrate` applies this migration"),
                );
            }
        }
        Ok(migration.sql(bundle))
    }

    fn target(&self, folder: Utf8PathBuf, url: Option<&str>) -> TargetFlags {
        TargetFlags {
            folder,
            url: url.map(str::to_owned),
            dialect: self.dialect,
            select: SelectFlag::default(),
            compile: self.compile.clone(),
        }
    }
}

/// `1 breaking, 3 affected`, the gravest first.
fn tally(diff: &Diff) -> String {
    let counts = diff
        .by_category()
        .into_iter()
        .map(|(category, changes)| format!("{} {category}", changes.len()));
    counts.collect::<Vec<_>>().join(", ")
}

/// One line for each column that comes, goes or changes its type.
fn column_lines(change: &Change) -> Vec<String> {
    let typed = |sign: char, column: &TypedColumn| {
        format!("{sign} {} {}", column.name, column.data_type.as_deref().unwrap_or_default())
            .trim_end()
            .to_owned()
    };
    let columns = &change.columns;
    let added = columns.added.iter().map(|column| typed('+', column));
    let dropped = columns.dropped.iter().map(|column| typed('-', column));
    let retyped = columns
        .retyped
        .iter()
        .map(|column| format!("~ {} {} to {}", column.name, column.old, column.new));
    dropped.chain(retyped).chain(added).collect()
}

fn hazards(change: &Change) -> String {
    change.hazards.iter().map(Hazard::to_string).collect::<Vec<_>>().join(", ")
}
