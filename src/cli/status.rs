//! `vulcanc status`

use std::collections::BTreeMap;

use clap::Args;
use jiff::civil::DateTime;
use serde::Serialize;

use super::flags::FormatFlag;
use super::output::{self, BAD, FAINT, GOOD, ODD, paint};
use super::target::{Target, TargetFlags, is_project};
use super::{Outcome, locate};
use crate::bundle::is_bundle;
use crate::manifest::ModelEntry;
use crate::runner::ledger::{self, Progress, Run};
use crate::runner::warehouse::{Access, Warehouse};

/// Show what each model has loaded, and how its last run ended
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc status
  vulcanc status --url postgres://etl@db/warehouse --format json    Needs no project")]
pub struct Status {
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    warehouse: String,
    models: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: &'a str,
    state: State,
    loaded: Vec<Range>,
    /// When rows were last written.
    published_at: Option<DateTime>,
    /// The last run that loaded, checked or failed. One with nothing to do leaves no record.
    last_run: Option<&'a Run>,
}

/// The end is exclusive.
#[derive(Serialize)]
struct Range {
    start: DateTime,
    end: DateTime,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Ok,
    NeverRun,
    Failed,
    /// A run left batches undone.
    Unfinished,
    /// The warehouse holds another version of it than the project.
    Changed,
    /// A parent has changed, or been written, since it last ran.
    Stale,
}

/// A model or check to report on, and what the project expects of it.
struct Subject<'a> {
    name: &'a str,
    table: &'a str,
    kind: &'a str,
    entry: Option<&'a ModelEntry>,
}

#[derive(Default)]
struct Ledger {
    models: BTreeMap<String, Progress>,
    runs: BTreeMap<String, Run>,
}

impl Status {
    pub fn execute(self) -> Outcome {
        let flags = &self.target;
        let alone = flags.folder == "." && !is_project(&flags.folder) && !is_bundle(&flags.folder);
        match flags.engine()?.filter(|_| alone && flags.select.selectors.is_empty()) {
            Some(engine) => self.report(&flags.warehouse(engine, None)?, None),
            None => {
                let target = flags.open(&flags.select)?;
                self.report(&target.warehouse, Some(&target))
            }
        }
    }

    fn report(&self, warehouse: &Warehouse, target: Option<&Target>) -> Outcome {
        let ledger = Ledger::read(warehouse, target.is_some())?;
        let subjects = target.map_or_else(|| ledger.subjects(), subjects);
        let models = subjects.iter().map(|subject| ledger.entry(subject)).collect();
        self.format.print(&Report { warehouse: warehouse.to_string(), models }, Report::text)
    }
}

fn subjects(target: &Target) -> Vec<Subject<'_>> {
    let manifest = &target.bundle.manifest;
    let selected = |name: &String| target.selects(name);
    let models = manifest.order.iter().filter(|name| selected(name)).filter_map(|name| {
        let entry = manifest.models.get(name).filter(|entry| entry.script.is_some())?;
        Some(Subject { name, table: entry.table_or(name), kind: &entry.kind, entry: Some(entry) })
    });
    let checks = manifest.checks.iter();
    let checks =
        checks.filter(|(name, check)| selected(name) || check.for_models.iter().any(selected));
    models
        .chain(checks.map(|(name, _)| Subject { name, table: name, kind: "check", entry: None }))
        .collect()
}

impl Ledger {
    /// A project's DuckDB file is not there before its first run.
    fn read(warehouse: &Warehouse, may_be_absent: bool) -> Outcome<Self> {
        if may_be_absent && warehouse.is_absent() {
            return Ok(Self::default());
        }
        let mut session = warehouse.connect(Access::Read)?;
        if !ledger::exists(session.as_mut())? {
            return Ok(Self::default());
        }
        let models = ledger::progress(session.as_mut())?;
        Ok(Self { models, runs: ledger::last_runs(session.as_mut())? })
    }

    fn subjects(&self) -> Vec<Subject<'_>> {
        let only_run = self.runs.keys().filter(|name| !self.models.contains_key(*name));
        let kinds = self.models.iter().map(|(name, model)| (name, model.kind.as_str()));
        let all = kinds.chain(only_run.map(|name| (name, "")));
        all.map(|(name, kind)| Subject { name, table: name, kind, entry: None }).collect()
    }

    fn entry<'a>(&'a self, subject: &Subject<'a>) -> Entry<'a> {
        let (model, last_run) = (self.models.get(subject.table), self.runs.get(subject.table));
        let edges = model.and_then(|model| model.edges.as_deref()).unwrap_or_default();
        let range = |pair: &[Option<DateTime>]| Some(Range { start: pair[0]?, end: pair[1]? });
        Entry {
            name: subject.name,
            kind: subject.kind,
            state: self.state(subject, model, last_run),
            loaded: edges.chunks_exact(2).filter_map(range).collect(),
            published_at: model.and_then(|model| model.published_at),
            last_run,
        }
    }

    fn state(&self, subject: &Subject, model: Option<&Progress>, run: Option<&Run>) -> State {
        let succeeded_at = model.and_then(|model| model.finished_at);
        if run.is_some_and(|run| run.outcome == "failed" && Some(run.started_at) >= succeeded_at) {
            return State::Failed;
        }
        let Some(model) = model else {
            return if run.is_some() { State::Ok } else { State::NeverRun };
        };
        let mut parents = model.parents.iter().flatten().filter_map(|name| self.models.get(name));
        if let Some(entry) = subject.entry.filter(|entry| entry.fingerprint != model.fingerprint) {
            if entry.definition == model.definition { State::Stale } else { State::Changed }
        } else if model.unfinished {
            State::Unfinished
        } else if parents.any(|parent| parent.published_at > succeeded_at) {
            State::Stale
        } else {
            State::Ok
        }
    }
}

impl Report<'_> {
    fn text(&self) -> String {
        if self.models.is_empty() {
            return format!("No model has run on {}\n", self.warehouse);
        }
        let header = ["model", "kind", "state", "loaded", "last run (UTC)", "rows", "took"];
        let mut text =
            output::table(&header, &self.models.iter().map(Entry::row).collect::<Vec<_>>());
        for entry in self.models.iter().filter(|entry| entry.state == State::Failed) {
            let error = entry.last_run.and_then(|run| run.error.as_deref()).unwrap_or_default();
            text += &format!("\n{}\n", locate::headline(entry.name, error));
        }
        text
    }
}

impl Entry<'_> {
    fn row(&self) -> Vec<String> {
        let state = match self.state {
            State::Ok => paint(GOOD, "ok"),
            State::NeverRun => paint(FAINT, "never run"),
            State::Failed => paint(BAD, "failed"),
            State::Unfinished => paint(ODD, "unfinished"),
            State::Changed => paint(ODD, "changed"),
            State::Stale => paint(ODD, "stale"),
        };
        let ranges: Vec<_> =
            self.loaded.iter().map(|range| output::window(range.start, range.end)).collect();
        let of_run =
            |cell: fn(&Run) -> Option<String>| self.last_run.and_then(cell).unwrap_or_default();
        vec![
            output::clipped(self.name),
            self.kind.to_owned(),
            state,
            output::clipped(&ranges.join(", ")),
            of_run(|run| Some(format!("{} {}", output::minute(run.started_at), run.outcome))),
            of_run(|run| Some(run.rows?.to_string())),
            of_run(|run| run.duration_ms.map(output::duration)),
        ]
    }
}
