//! The Python process that calls models' functions, and what they may ask of the connection.

use std::collections::BTreeMap;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::SignedDuration;
use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Surroundings;
use crate::dialect::Engine;
use crate::programs::private_folder;
use crate::project::{PythonCall, Variables};
use crate::python::{self, Process, Purpose};
use crate::runner::Interrupt;
use crate::runner::warehouse::{EngineError, Session};

/// The temporary table that takes a function's rows.
pub const FRAME: &str = "vulcan_frame";

/// How often a wait for Python looks whether the run was interrupted.
const GLANCE: Duration = Duration::from_millis(100);

/// One call of a model's function.
pub struct Job<'a> {
    pub file: &'a str,
    pub call: &'a PythonCall,
    /// Each file's text, by its path in the project.
    pub sources: BTreeMap<&'a str, &'a str>,
    /// Laid over the call's own.
    pub variables: Variables,
    /// What `resolve_table` gives for each name.
    pub tables: BTreeMap<String, String>,
    /// In lower case: the names that it refuses, unless they are among `tables`.
    pub models: Vec<String>,
    /// The window's start and exclusive end, and the execution time.
    pub times: [DateTime; 3],
    pub is_restatement: bool,
    pub engine: Engine,
    /// A `WITH` clause for every query that the function fetches.
    pub preamble: String,
}

/// It starts when it is first needed, and serves one model after another.
pub struct Host<'a> {
    surroundings: &'a Surroundings,
    process: Option<Process>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Execute(String),
    Describe(String),
    /// The query, the file, and the text for NULL.
    Export(String, Utf8PathBuf, String),
    Done,
    Fault(Fault),
}

#[derive(Deserialize)]
struct Fault {
    message: String,
    help: Option<String>,
    place: Option<(String, usize)>,
    traceback: Option<String>,
}

impl<'a> Host<'a> {
    pub fn new(surroundings: &'a Surroundings) -> Self {
        Self { surroundings, process: None }
    }

    /// Calls the function, and loads what it gives into [`FRAME`], which exists.
    pub fn fill(
        &mut self,
        job: &Job,
        session: &mut dyn Session,
        interrupt: &Interrupt,
    ) -> Result<(), EngineError> {
        let (_removed_at_the_end, folder) = private_folder().map_err(|error| {
            EngineError::new(format!("cannot make a temporary folder: {error}"))
        })?;
        let rows = folder.join("rows.csv");
        session.use_standard_formats()?;
        let columns = session.describe(&format!("SELECT * FROM {FRAME}"))?;
        let request = self.request(job, &folder, &rows, &columns);

        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let fault = converse(&mut process, request, job, session, interrupt)?;
        self.process = Some(process);
        match fault {
            Some(fault) => Err(fault.into_error(job)),
            None => interrupt.watch(session, |it| it.import(FRAME, &rows)).map_err(|error| {
                let message = format!("its rows do not fit its `columns`: {}", error.message);
                EngineError { message, position: None, ..error }
            }),
        }
    }

    fn start(&self) -> Result<Process, EngineError> {
        let Surroundings { folder, environment, .. } = self.surroundings;
        Process::start(folder, environment, Purpose::Run).map_err(|reason| EngineError {
            hint: Some(python::INSTALL.into()),
            ..EngineError::new(reason)
        })
    }

    fn request(
        &self,
        job: &Job,
        folder: &Utf8Path,
        rows: &Utf8Path,
        columns: &[(String, String)],
    ) -> Json {
        let Surroundings { variables, by_gateway, .. } = self.surroundings;
        let known = by_gateway.get(&job.call.gateway).unwrap_or(variables);
        let private = job.call.private_variables.iter();
        let private = private.filter_map(|name| known.get_key_value(name));
        let variables: BTreeMap<_, _> =
            job.call.variables.iter().chain(private).chain(&job.variables).collect();
        let [start, end, now] = job.times;
        let times = [start, end.saturating_sub(SignedDuration::from_micros(1)), now];
        let mut request = json!({
            "file": job.file,
            "sources": job.sources,
            "tables": job.tables,
            "models": job.models,
            "times": times.map(|time| time.strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string()),
            "is_restatement": job.is_restatement,
            "engine": job.engine,
            "folder": folder,
            "rows": rows,
            "columns": columns,
        });
        for (key, value) in json!(job.call).as_object().into_iter().flatten() {
            request[key] = value.clone();
        }
        request["variables"] = json!(variables);
        request
    }
}

/// Answers the function's requests until it ends. After an error the process is of no more use.
fn converse(
    process: &mut Process,
    mut line: Json,
    job: &Job,
    session: &mut dyn Session,
    interrupt: &Interrupt,
) -> Result<Option<Fault>, EngineError> {
    let prefixed = |query: String| match job.preamble.as_str() {
        "" => query,
        with => format!("{with}\nSELECT * FROM (\n{query}\n) AS fetched"),
    };
    let mut failed = None;
    loop {
        // If the process has ended, the wait for its answer says so.
        let _ = process.send(&line.to_string());
        let answer = match receive(process, interrupt)? {
            Message::Done => return failed.map_or(Ok(None), Err),
            Message::Fault(fault) => return Ok(Some(fault)),
            Message::Execute(sql) => {
                interrupt.watch(session, |it| it.execute(&sql)).map(|()| Json::Null)
            }
            Message::Describe(query) => {
                interrupt.watch(session, |it| it.describe(&prefixed(query))).map(|it| json!(it))
            }
            Message::Export(query, file, null) => interrupt
                .watch(session, |it| it.export(&prefixed(query), &file, &null))
                .map(|()| Json::Null),
        };
        line = json!(answer.as_ref().map_err(|error| &error.message));
        failed = failed.or(answer.err());
    }
}

fn receive(process: &Process, interrupt: &Interrupt) -> Result<Message, EngineError> {
    loop {
        match process.replies.recv_timeout(GLANCE) {
            _ if interrupt.is_raised() => return Err(EngineError::new("interrupted")),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                let hint = Some("it may have run out of memory: `yield` the rows in pieces".into());
                return Err(EngineError { hint, ..EngineError::new("the Python process ended") });
            }
            Ok(line) => {
                return serde_json::from_str(&line).map_err(|error| {
                    EngineError::new(format!("cannot read Python's answer: {error}"))
                });
            }
        }
    }
}

impl Fault {
    /// The position is in the text of a Python file, where an engine's is in a statement.
    fn into_error(self, job: &Job) -> EngineError {
        let position = self.place.and_then(|(path, line)| {
            let text = *job.sources.get(path.as_str())?;
            let start: usize =
                text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
            Some(Box::new((text.to_owned(), text.len() - text[start..].trim_start().len())))
        });
        let message = format!("its function {}", self.message);
        EngineError {
            position,
            detail: self.traceback,
            hint: self.help,
            ..EngineError::new(message)
        }
    }
}
