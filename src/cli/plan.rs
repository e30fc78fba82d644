//! `vulcanc plan`

use clap::Args;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Outcome;
use super::diff::text;
use super::flags::{FormatFlag, TimeFlags};
use super::migrate::{self, Deployment, MigrationFlags};
use super::output::{self, clipped};
use super::target::{Target, TargetFlags};
use crate::diagnostic::{Diagnostic, Severity};
use crate::diff::{Diff, listed};
use crate::migration::rehearsal::{Rehearsal, Window};
use crate::runner::warehouse::{Access, DuckDb, EngineError, Session, Settings, Warehouse};
use crate::runner::{self, ledger};

/// How many loads are listed without `--verbose`.
const LISTED: usize = 20;

/// PostgreSQL's states for a missing privilege and a read-only transaction.
const NOT_ALLOWED: [&str; 2] = ["42501", "25006"];

/// Show what `run` would change and load, and touch nothing
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc plan
  vulcanc plan --env dev --select silver.sales
  vulcanc plan build/postgres --url postgres://etl@db/warehouse --sql > migration.sql")]
pub struct Plan {
    /// Write the whole migration instead of a report
    #[arg(long, conflicts_with = "format")]
    sql: bool,
    /// List every model
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    times: TimeFlags,
    #[command(flatten)]
    change: MigrationFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    warehouse: String,
    #[serde(flatten)]
    diff: &'a Diff,
    /// The models whose tables or views another tool made.
    adopts: Vec<&'a str>,
    /// Null if the run needs none.
    migration: Option<String>,
    /// Null if the warehouse would not let them be worked out.
    loads: Option<Vec<Load<'a>>>,
    command: String,
}

#[derive(Serialize)]
struct Load<'a> {
    model: &'a str,
    kind: &'a str,
    /// Empty for a model that has no window.
    windows: Vec<Window>,
}

impl Plan {
    pub fn execute(self) -> Outcome {
        self.times.validate()?;
        let target = self.target.open(&self.target.select.for_run(&self.times))?;
        let mut session = connect(&target.warehouse)?;
        if self.sql {
            let deployment = self.change.derive(&target, session.as_mut())?;
            return output::verbatim(&deployment.migration.sql(&target.bundle));
        }
        // What `run` would refuse is planned all the same, and the command at the end allows it.
        let allowing = MigrationFlags { adopt: true, overrule_refusals: true, ..self.change };
        let deployment = allowing.derive(&target, session.as_mut())?;
        let refused = deployment.diff.changes.iter().any(|change| change.refusal.is_some());
        let foreign = deployment.adoptions.iter().filter(|adoption| adoption.source.is_none());
        let adopts: Vec<_> = foreign.map(|adoption| adoption.model.as_str()).collect();
        let needed = [
            ("--migrate", deployment.risk.is_some() && !self.change.restore),
            ("--allow-destructive", refused),
            ("--adopt", !adopts.is_empty()),
        ];
        let report = Report {
            warehouse: target.warehouse.to_string(),
            diff: &deployment.diff,
            adopts,
            migration: deployment
                .migration
                .required
                .then(|| deployment.migration.sql(&target.bundle)),
            loads: self.loads(&target, &deployment, session.as_mut())?,
            command: command(needed.iter().filter(|(_, needed)| *needed).map(|(flag, _)| *flag)),
        };
        self.format.print(&report, |report| report.text(&deployment, self.verbose))
    }

    fn loads<'a>(
        &self,
        target: &'a Target,
        deployment: &Deployment,
        session: &mut dyn Session,
    ) -> Outcome<Option<Vec<Load<'a>>>> {
        let options = runner::Options {
            selection: target.selection.clone(),
            execution_time: self.times.now(),
            window_start: self.times.start,
            window_end: self.times.end,
            ..Default::default()
        };
        options.set_parameters(&target.bundle.manifest, session)?;
        let has_ledger = ledger::exists(session)?;
        let rehearsal = Rehearsal::open(&target.bundle, &deployment.migration, session, has_ledger);
        match rehearsal.and_then(|rehearsal| rehearse(target, &deployment.diff, rehearsal)) {
            Ok(loads) => Ok(Some(loads)),
            Err(error)
                if error.sqlstate.as_deref().is_some_and(|state| NOT_ALLOWED.contains(&state)) =>
            {
                let warning =
                    error.during("cannot work out the windows on a temporary copy of the ledger");
                output::diagnostic(&Diagnostic { severity: Severity::Warning, ..warning });
                Ok(None)
            }
            Err(error) => Err(error.during("the run would stop").into()),
        }
    }
}

/// A DuckDB file that is not there yet is as good as an empty database in memory.
fn connect(warehouse: &Warehouse) -> Outcome<Box<dyn Session>> {
    if warehouse.is_absent() {
        let empty = DuckDb::new(".".into(), Settings::new(), Some("duckdb::memory:"))?;
        return Ok(Warehouse::DuckDb(empty).connect(Access::Read)?);
    }
    Ok(warehouse.connect(Access::Read)?)
}

fn rehearse<'a>(
    target: &'a Target,
    diff: &Diff,
    mut rehearsal: Rehearsal,
) -> Result<Vec<Load<'a>>, EngineError> {
    let manifest = &target.bundle.manifest;
    let changed: FxHashSet<_> = diff.changes.iter().map(|change| &change.model).collect();
    let mut loads = Vec::new();
    for name in manifest.order.iter().filter(|name| target.selects(name)) {
        let Some(entry) = manifest.models.get(name).filter(|entry| entry.script.is_some()) else {
            continue;
        };
        let windows = if entry.history.is_some() {
            rehearsal.load(entry.table_or(name), entry)?
        } else {
            if entry.kind == "FULL" {
                rehearsal.pass(entry.table_or(name), entry)?;
            }
            (entry.kind == "FULL" || entry.materialized || changed.contains(name)).then(Vec::new)
        };
        loads.extend(windows.map(|windows| Load { model: name, kind: &entry.kind, windows }));
    }
    Ok(loads)
}

/// This command line as a `run`, with further flags and without any password.
fn command<'a>(needed: impl Iterator<Item = &'a str>) -> String {
    let mut given = std::env::args().skip(1).peekable();
    let mut words = vec!["vulcanc".to_owned()];
    let mut is_renamed = false;
    while let Some(word) = given.next() {
        match word.split_once('=').map_or(word.as_str(), |(flag, _)| flag) {
            "--format" => drop(given.next_if(|_| word == "--format")),
            "--verbose" | "-v" => {}
            "plan" if !std::mem::replace(&mut is_renamed, true) => words.push("run".into()),
            _ if holds_password(&word) => {
                words.push(if word.starts_with("--url") { "--url=URL" } else { "URL" }.into())
            }
            _ => words.push(word),
        }
    }
    let missing: Vec<_> = needed.filter(|flag| !words.iter().any(|word| word == flag)).collect();
    shlex::try_join(words.iter().map(String::as_str).chain(missing)).unwrap_or_default()
}

/// Any URL with more than a user, a host and a database may.
fn holds_password(word: &str) -> bool {
    let has_password =
        |rest: &str| rest.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'));
    let is_url = word.contains("://") || word.contains("duckdb:");
    is_url
        && (word.contains('?')
            || word.split_once("://").is_some_and(|(_, rest)| has_password(rest)))
}

impl Report<'_> {
    fn text(&self, deployment: &Deployment, verbose: bool) -> String {
        let mut parts =
            vec![format!("Plan for {}\n", self.warehouse), text::report(self.diff, verbose)];
        if !self.adopts.is_empty() {
            parts.push(format!(
                "vulcanc did not create {}; --adopt takes that over.\n",
                listed(self.adopts.iter().copied())
            ));
        }
        if self.migration.is_some() {
            parts.push(format!(
                "The run begins with a migration, which --sql writes in full.\n\n{}",
                migrate::outline(&deployment.migration)
            ));
        }
        parts.extend(
            self.loads
                .as_ref()
                .map(|loads| loads_text(loads, if verbose { usize::MAX } else { LISTED })),
        );
        parts.push(format!("To apply it: {}\n", self.command));
        parts.join("\n")
    }
}

fn loads_text(loads: &[Load], most: usize) -> String {
    if loads.is_empty() {
        return "Nothing to load.\n".to_owned();
    }
    let row = |load: &Load| {
        let windows: Vec<_> =
            load.windows.iter().map(|window| output::window(window.start, window.end)).collect();
        let what = match load.kind {
            _ if !windows.is_empty() => clipped(&windows.join(", ")),
            "VIEW" => "its query".to_owned(),
            "FULL" | "SEED" => "all rows".to_owned(),
            _ => "what its query returns".to_owned(),
        };
        vec![clipped(load.model), load.kind.to_owned(), what]
    };
    let mut shown: Vec<_> = loads.iter().collect();
    shown.sort_by_key(|load| load.windows.is_empty());
    let rows: Vec<_> = shown.into_iter().take(most).map(row).collect();
    let rest = (loads.len() > most)
        .then(|| format!("... and {} more; --verbose lists all\n", loads.len() - most));
    output::table(&["model", "kind", "loads"], &rows) + &rest.unwrap_or_default()
}
