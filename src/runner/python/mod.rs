//! Runs the script of a DataFrame model, and calls its function where the script asks for rows.
//!
//! The script speaks through the parameter `frame`. The runner sets it to `ask`; the script opens a
//! batch, runs its pre-statements, makes the table `vulcan_frame`, and answers with the window. The
//! runner fills the table and sets `given`, and the script goes on as any other. All of that is one
//! transaction.

mod host;

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use jiff::civil::{DateTime, date};
use serde::Deserialize;

pub use host::{FRAME, Host, Job};

use super::warehouse::{EngineError, Session};
use super::worker::Context;
use super::{Options, Role, StepReport, Time};
use crate::bundle::{Bundle, python_path};
use crate::dialect::Engine;
use crate::manifest::{ModelEntry, PythonEntry};
use crate::project::Variables;

/// A DuckDB script is sent in two parts, which meet at this line.
const PAUSE: &str = "\n-- The runner calls the function here.\n";

/// What a function gets from the machine that runs it. None of it is in the bundle.
#[derive(Default)]
pub struct Surroundings {
    /// Where relative paths start.
    pub folder: Utf8PathBuf,
    /// The project's `.env`.
    pub environment: Vec<(String, String)>,
    pub variables: Variables,
    /// The same for each gateway of the project, where that is at hand.
    pub by_gateway: BTreeMap<String, Variables>,
}

#[derive(Deserialize)]
struct Wanted {
    window_start: Option<DateTime>,
    window_end: Option<DateTime>,
    /// The model's table does not exist yet.
    first: bool,
}

pub(super) struct Model<'a> {
    name: &'a str,
    entry: &'a ModelEntry,
    python: &'a PythonEntry,
}

impl<'a> Model<'a> {
    /// If the step is a DataFrame model's. On other engines its script stops by itself.
    pub fn of(bundle: &'a Bundle, step: &StepReport) -> Option<Self> {
        let (name, entry) = bundle.manifest.models.get_key_value(&step.name)?;
        let runs = bundle.manifest.dialect.can().data_frames;
        let python = entry.python.as_deref().filter(|_| runs && step.role == Role::Model)?;
        Some(Self { name, entry, python })
    }

    /// Loads one batch, and tells whether the script says that more remain. After an error the
    /// transaction is still open.
    pub fn run_batch(
        &self,
        script: &str,
        context: &Context,
        host: &mut Host,
        session: &mut dyn Session,
        in_transaction: bool,
    ) -> Result<bool, EngineError> {
        let execute =
            |session: &mut dyn Session, sql| context.interrupt.watch(session, |it| it.execute(sql));
        let is_postgres = context.warehouse.engine() == Engine::Postgres;
        let (opening, rest) = match script.split_once(PAUSE) {
            Some((opening, rest)) if !is_postgres => (opening, Some(rest)),
            _ => (script, None),
        };
        let begins = is_postgres && !in_transaction;
        if begins {
            session.begin()?;
        }
        session.set("frame", "ask")?;
        execute(session, opening)?;
        let wanted = serde_json::from_str::<Wanted>(&frame(session)?).ok();
        if let Some(wanted) = &wanted {
            host.fill(&self.job(context, wanted), session, context.interrupt)?;
            session.set("frame", "given")?;
        }
        if let Some(rest) = rest.or(wanted.map(|_| script)) {
            execute(session, rest)?;
        }
        let more = frame(session)? == "more";
        if begins {
            session.commit()?;
        }
        Ok(more)
    }

    fn job<'c>(&'c self, context: &'c Context, wanted: &Wanted) -> Job<'c> {
        let Context { bundle, options, .. } = context;
        let mut tables = self.python.tables.clone();
        if wanted.first {
            // It has the model's columns, and is empty for as long as the function runs.
            tables.insert(self.name.to_owned(), FRAME.to_owned());
        }
        let text = |path: &'c String| {
            Some((path.as_str(), bundle.files.get(&python_path(path))?.as_str()))
        };
        let (start, end) =
            wanted.window_start.zip(wanted.window_end).unwrap_or_else(|| self.all_time(options));
        Job {
            file: &self.entry.source,
            call: &self.python.call,
            sources: self.python.sources.iter().filter_map(text).collect(),
            variables: Variables::new(),
            tables,
            models: bundle.manifest.models.keys().map(|name| name.to_lowercase()).collect(),
            times: [start, end, options.execution_time],
            is_restatement: options.window_start.or(options.window_end).is_some(),
            engine: bundle.manifest.dialect,
            preamble: String::new(),
        }
    }

    /// The window of a model that has none: from its `start`, if that is fixed, until now.
    fn all_time(&self, options: &Options) -> (DateTime, DateTime) {
        let start = self.entry.schedule.start.as_ref().and_then(|start| start.parse().ok());
        let start = start.unwrap_or(Time::Day(date(1970, 1, 1))).start();
        (start, Time::Instant(options.execution_time).end())
    }
}

fn frame(session: &mut dyn Session) -> Result<String, EngineError> {
    Ok(session.query("SELECT _vulcan.setting('frame')")?.into_first_value().unwrap_or_default())
}
