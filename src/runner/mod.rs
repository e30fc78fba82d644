//! Executes a bundle's bytes. It knows the bundle's format and its drivers, and nothing of the
//! compiler: to the scripts it adds only parallelism, shared commits, selection, progress and going
//! on after a failure.

pub mod deployed;
mod due;
mod graph;
mod interrupt;
pub mod ledger;
pub mod python;
mod queue;
mod report;
mod schedule;
mod sharing;
mod sqlmesh;
mod time;
pub mod warehouse;
mod worker;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::time::Instant;

use jiff::civil::DateTime;

use graph::{Graph, Step};
pub use interrupt::Interrupt;
pub use report::{Outcome, Report, Role, StepReport};
pub use time::Time;
use warehouse::{Session, Warehouse};
use worker::{Context, Worker};

use crate::bundle::{Bundle, SETUP};
use crate::diagnostic::Result;
use crate::migration::Migration;

#[derive(Default)]
pub struct Options {
    /// The models to run, by their names in the manifest; all of them if `None`.
    pub selection: Option<BTreeSet<String>>,
    /// In UTC.
    pub execution_time: DateTime,
    pub window_start: Option<Time>,
    pub window_end: Option<Time>,
    pub jobs: usize,
    pub fail_fast: bool,
    pub due: bool,
    pub atomic: bool,
    /// Applied first, in a transaction of its own.
    pub migration: Option<Migration>,
    pub surroundings: python::Surroundings,
}

/// Hears of a run as it goes.
pub trait Observer {
    /// Once `setup.sql` has passed: how many models and checks will be reported.
    fn planned(&mut self, steps: usize);
    fn started(&mut self, step: &str);
    fn finished(&mut self, step: &StepReport);
}

/// Begins on `session`, and opens more as it needs them.
///
/// An error means that the run could not begin. What fails later is in the report.
pub fn run(
    bundle: &Bundle,
    warehouse: &Warehouse,
    session: Box<dyn Session>,
    options: &Options,
    interrupt: &Interrupt,
    observer: &mut dyn Observer,
) -> Result<Report> {
    let started = Instant::now();
    let context = Context { bundle, warehouse, options, interrupt, migrated: false.into() };
    let mut graph = Graph::new(&bundle.manifest, options.selection.as_ref())?;
    let mut worker = Worker::first(&context, session)?;
    let mut log = Log::new(observer);

    let manifest = &bundle.manifest;
    if let Some(migration) = &options.migration {
        migrate(migration, &context, &mut worker, &mut log)?;
        context.migrated.store(true, Ordering::Relaxed);
        graph.settle(&migration.settled);
    } else {
        log.run(&Step::hook("setup", SETUP), &mut worker);
        if let Some(script) = manifest.before_all.as_ref().filter(|_| log.is_clean()) {
            log.run(&Step::hook("before_all", script), &mut worker);
        }
    }
    worker.restores_session = true;
    if log.is_clean() {
        if options.due {
            graph.leave_out(&due::not_due(manifest, worker.session()?, options.execution_time)?);
        }
        log.observer.planned(graph.scripts());
        match context.shares_transactions() {
            true => sharing::run(&graph, &context, &mut worker, &mut log),
            false => worker = schedule::run(&graph, &context, worker, &mut log),
        }
    }
    if let Some(script) = manifest.after_all.as_ref().filter(|_| log.is_clean()) {
        log.run(&Step::hook("after_all", script), &mut worker);
    }
    if options.atomic {
        log.end_transaction(&mut worker)?;
    }
    drop(worker);
    Ok(Report {
        warehouse: warehouse.to_string(),
        execution_time: options.execution_time,
        duration_ms: milliseconds(started),
        interrupted: interrupt.is_raised() && !log.is_clean(),
        steps: log.steps,
    })
}

/// Runs a migration's scripts, `setup.sql` and `before_all` among them, on one connection.
fn migrate(
    migration: &Migration,
    context: &Context,
    worker: &mut Worker,
    log: &mut Log,
) -> Result<()> {
    let own_transaction = migration.atomic && !context.options.atomic;
    if own_transaction {
        worker.begin()?;
    }
    for (name, script) in &migration.steps {
        if log.is_clean() {
            log.run(&Step::named(&context.bundle.manifest, name, script), worker);
        }
    }
    if own_transaction {
        log.end_transaction(worker)?;
    }
    Ok(())
}

/// The steps that have ended so far.
struct Log<'a> {
    steps: Vec<StepReport>,
    observer: &'a mut dyn Observer,
}

impl<'a> Log<'a> {
    fn new(observer: &'a mut dyn Observer) -> Self {
        Self { steps: Vec::new(), observer }
    }

    fn run(&mut self, step: &Step, worker: &mut Worker) {
        self.observer.started(step.name);
        self.add(worker.run(step.report(Outcome::Passed)));
    }

    fn add(&mut self, step: StepReport) {
        self.observer.finished(&step);
        self.steps.push(step);
    }

    fn end_transaction(&mut self, worker: &mut Worker) -> Result<()> {
        if self.is_clean() {
            return worker.commit();
        }
        worker.roll_back(&mut self.steps);
        Ok(())
    }

    fn is_clean(&self) -> bool {
        self.steps.iter().all(|step| step.outcome.is_success())
    }
}

fn milliseconds(since: Instant) -> u64 {
    since.elapsed().as_millis() as u64
}
