//! `vulcanc run`

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread;

use camino::Utf8PathBuf;
use clap::Args;
use serde::Serialize;

use super::alert::AlertFlag;
use super::flags::{FormatFlag, TimeFlags};
use super::migrate::MigrationFlags;
use super::progress::{self, Progress};
use super::target::{Target, TargetFlags};
use super::{Failure, INTERRUPTED, Outcome, build, locate, output};
use crate::diagnostic::Diagnostic;
use crate::load;
use crate::migration::Migration;
use crate::runner::python::Surroundings;
use crate::runner::warehouse::Access;
use crate::runner::{self, Interrupt, Options, Report, StepReport};

const JOBS: usize = 4;

/// Run a project, or a bundle that was built earlier, on a warehouse
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc run                                  Everything, on the gateway's connection
  vulcanc run --url duckdb:scratch.duckdb      The same in another database
  vulcanc run build/postgres --due             From cron: the reviewed bundle, what is due
  vulcanc run --on-failure ./page-me.sh        Run a command if anything goes wrong
  vulcanc run --select silver.sales --start 2025-03-01 --end 2025-03-07
                                               Load a week again, here and downstream")]
pub struct Run {
    /// Run only the models whose cron has ticked since their last run
    #[arg(long, conflicts_with_all = ["start", "end"])]
    due: bool,
    /// How many models run at once, except on DuckDB [default: the gateway's concurrent_tasks, or 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Start nothing more after a failure
    #[arg(long)]
    fail_fast: bool,
    /// Publish every model or none, in one transaction
    #[arg(long)]
    atomic: bool,
    /// Also write the bundle that runs to DIR/<dialect>/
    #[arg(long, value_name = "DIR")]
    out: Option<Utf8PathBuf>,
    #[command(flatten)]
    alert: AlertFlag,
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
struct Json<'a> {
    succeeded: bool,
    #[serde(flatten)]
    report: &'a Report,
    steps: Vec<JsonStep<'a>>,
}

#[derive(Serialize)]
struct JsonStep<'a> {
    #[serde(flatten)]
    step: &'a StepReport,
    /// Of the error: a file, and a line where it is known.
    location: Option<String>,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let mut report = None;
        self.run(&mut report).inspect_err(|failure| self.alert.raise(&self.target, failure, report))
    }

    /// A run that starts and does not succeed leaves its report in `failed`.
    fn run(&self, failed: &mut Option<serde_json::Value>) -> Outcome {
        self.times.validate()?;
        let target = self.target.open(&self.target.select.for_run(&self.times))?;
        if let Some(out) = &self.out {
            target.bundle.stage(&build::folder(out, &target.bundle))?.commit()?;
        }
        if target.warehouse.is_in_memory() {
            let warning = Diagnostic::warning("the database is in memory, so nothing will be kept");
            output::diagnostic(&warning.help("pass `--url duckdb:FILE` to keep the results"));
        }
        let surroundings = self.surroundings(&target)?;
        let mut session = target.warehouse.connect(Access::Write)?;
        let migration = self.change.agreed(&target, session.as_mut())?;
        let (options, interrupt) = (self.options(&target, migration, surroundings), on_ctrl_c());
        let report = {
            let mut progress = Progress::new(&target, self.format.format);
            runner::run(
                &target.bundle,
                &target.warehouse,
                session,
                &options,
                &interrupt,
                &mut progress,
            )?
        };
        let denied = self.denied(&target, &report)?;
        let succeeded = report.succeeded() && denied.is_empty();
        let steps = report.steps.iter().map(|step| JsonStep {
            step,
            location: step.error.as_ref().and_then(|_| locate::location(&target, step)),
        });
        let json = Json { succeeded, report: &report, steps: steps.collect() };
        *failed = (!succeeded).then(|| serde_json::json!(json));
        self.format.print(&json, |json| progress::summary(json.report, self.atomic))?;
        output::diagnostics(&denied);
        match (succeeded, report.interrupted) {
            (true, _) => Ok(()),
            (false, true) => Err(Failure::Interrupted),
            (false, false) => Err(Failure::Reported),
        }
    }

    /// A bundle away from its project runs its Python in the current folder.
    fn surroundings(&self, target: &Target) -> Outcome<Surroundings> {
        let mut models = target.bundle.manifest.models.iter();
        let Some((name, _)) = models.find(|(name, it)| it.python.is_some() && target.selects(name))
        else {
            return Ok(Surroundings::default());
        };
        let options = self.target.compile.options();
        if options.no_python {
            let error = Diagnostic::error(format!(
                "{name} needs Python, and `--no-python` forbids running it"
            ));
            return Err(error.help("leave the model out with --select").into());
        }
        Ok(load::surroundings(target.origin.project().unwrap_or(".".into()), &options)?)
    }

    fn options(
        &self,
        target: &Target,
        migration: Option<Migration>,
        surroundings: Surroundings,
    ) -> Options {
        let of_gateway = target.warehouse.concurrent_tasks();
        Options {
            selection: target.selection.clone(),
            execution_time: self.times.now(),
            window_start: self.times.start,
            window_end: self.times.end,
            jobs: self.jobs.map(NonZeroUsize::get).or(of_gateway).unwrap_or(JOBS),
            fail_fast: self.fail_fast,
            due: self.due,
            atomic: self.atomic,
            migration,
            surroundings,
        }
    }

    /// A refused restatement is an error in a model that was asked for, not in one downstream.
    fn denied(&self, target: &Target, report: &Report) -> Outcome<Vec<Diagnostic>> {
        let selectors = &self.target.select.selectors;
        let mut refused: Vec<_> =
            report.steps.iter().filter(|step| step.outcome == runner::Outcome::Refused).collect();
        if selectors.is_empty() || refused.is_empty() {
            return Ok(Vec::new());
        }
        let named = target.origin.select(&target.bundle.manifest, selectors)?;
        refused.retain(|step| named.contains(&step.name));
        let error =
            |step: &&StepReport| Diagnostic::error(format!("{} was not restated", step.name));
        Ok(refused.iter().map(error).collect())
    }
}

/// The first signal cancels what is running and lets the run report; a second ends it at once.
pub fn on_ctrl_c() -> Arc<Interrupt> {
    let interrupt = Arc::new(Interrupt::default());
    let shared = Arc::clone(&interrupt);
    // Without a handler the signal ends the process, which no warehouse minds.
    let _ = ctrlc::set_handler(move || {
        if shared.is_raised() {
            std::process::exit(INTERRUPTED.into());
        }
        let shared = Arc::clone(&shared);
        thread::spawn(move || shared.raise());
    });
    interrupt
}
