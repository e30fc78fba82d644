//! One `duckdb` process: statements go in, each followed by a request to print a marker.

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Sender;
use std::thread;

use camino::Utf8Path;
use indexmap::IndexMap;
use serde_json::Value;

use super::super::{Canceller, EngineError, Rows, Session, byte_of, read_result};
use super::input::{self, Statement};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::programs::{self, INSTALL_DUCKDB};

/// No row ends with it: a row is a JSON object on one line.
const MARKER: &str = "vulcanc:done";

const SMALLEST_PIPE: usize = 4096;

/// Planning spends a sixth of its time in glibc's allocator. A larger cache makes it about 8% quicker.
const ALLOCATOR: (&str, &str) = ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=1024");

const IMPORTED: &str = r#"FORMAT csv, AUTO_DETECT false, HEADER false, NEW_LINE '\n', QUOTE '"', ESCAPE '"',
    NULL '\N', ALLOW_QUOTED_NULLS false, MAX_LINE_SIZE 16000000"#;

pub struct Process {
    child: Child,
    /// Standard output and standard error, in the order in which they were written.
    output: BufReader<PipeReader>,
    atomic: bool,
    ended: bool,
    /// The variable `vulcan_batch`, if it has been read since it was last set.
    batch: Option<Value>,
    /// Lasts through the program's last checkpoint.
    pub write_behind: Option<Sender<()>>,
}

impl Process {
    pub fn start(folder: &Utf8Path) -> Result<Self> {
        let program = programs::duckdb()?;
        let start = || {
            let (output, writer) = io::pipe()?;
            let mut command = Command::new(std::path::absolute(&program)?);
            command.args(["-batch", "-bail", "-no-init", "-jsonlines"]).current_dir(folder);
            command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
            if std::env::var_os(ALLOCATOR.0).is_none() {
                command.env(ALLOCATOR.0, ALLOCATOR.1);
            }
            // PyPI's command is a wrapper around the program, and a group lets both be stopped.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            io::Result::Ok((command.spawn()?, BufReader::new(output)))
        };
        let (child, output) = start().map_err(|error| {
            Diagnostic::error(format!("cannot start {}: {error}", program.display()))
                .help(INSTALL_DUCKDB)
        })?;
        Ok(Self { child, output, atomic: false, ended: false, batch: None, write_behind: None })
    }

    /// Of a query whose columns are all text.
    fn rows(&mut self, select: &str) -> Result<Rows, EngineError> {
        let mut found = Rows::default();
        for line in self.send(&input::statements(select)?)?.iter().filter(|l| l.starts_with('{')) {
            let row: IndexMap<String, Option<String>> =
                serde_json::from_str(line).map_err(|error| {
                    EngineError::new(format!("cannot read duckdb's answer: {error}"))
                })?;
            let values;
            (found.columns, values) = row.into_iter().unzip();
            found.rows.push(values);
        }
        Ok(found)
    }

    fn batch_after(&mut self, statements: &[Statement]) -> Result<Value, EngineError> {
        let question = input::statements("SELECT to_json(getvariable('vulcan_batch')) AS batch")?;
        let lines = self.send(&[statements, &question].concat())?;
        Ok(read_result::<Value>(lines.last().map_or("", String::as_str))?["batch"].take())
    }

    /// Returns the lines that the last statement printed.
    fn send(&mut self, statements: &[Statement]) -> Result<Vec<String>, EngineError> {
        self.batch.take_if(|_| statements.iter().any(Statement::sets_the_batch));
        let mut input = String::new();
        for statement in statements {
            input.extend([&statement.input, ";\n.print ", MARKER, "\n"]);
        }
        let stdin = self.child.stdin.as_mut().expect("it was piped");
        let output = &mut self.output;
        let answer = thread::scope(|scope| {
            // Both pipes can fill, so much input needs a thread. A failed write shows as an ended process.
            let fits = input.len() <= SMALLEST_PIPE;
            let mut write = move || drop(stdin.write_all(input.as_bytes()));
            if fits {
                write()
            } else {
                drop(scope.spawn(write))
            }
            statements.iter().try_fold(Vec::new(), |_, statement| answer(output, statement))
        });
        self.ended |= answer.is_err();
        answer
    }
}

fn answer(output: &mut impl BufRead, statement: &Statement) -> Result<Vec<String>, EngineError> {
    let mut lines = Vec::new();
    for line in output.split(b'\n').map_while(Result::ok) {
        // The program colours a warning even in a pipe. No row holds a bare escape character.
        let mut line = String::from_utf8_lossy(&line).into_owned();
        if line.contains('\x1b') {
            line = anstream::adapter::strip_str(&line).to_string();
        }
        match line.trim_end() {
            line if line.ends_with(MARKER) => return Ok(lines),
            "" => {}
            line => lines.push(line.to_owned()),
        }
    }
    Err(last_words(&lines, statement))
}

/// The error with which the process ended. Most come as JSON, and the parser's as text.
fn last_words(lines: &[String], statement: &Statement) -> EngineError {
    #[derive(serde::Deserialize)]
    struct Exception {
        exception_message: String,
        position: Option<String>,
    }
    let exception = lines.iter().rev().find_map(|line| serde_json::from_str(line).ok());
    let (message, at) = match exception {
        Some(Exception { exception_message, position }) => {
            (exception_message, position.and_then(|at| at.parse().ok()))
        }
        None => {
            let said =
                lines.iter().filter(|line| !line.starts_with('{') && !line.starts_with("hint: -"));
            let said: Vec<&str> = said.map(String::as_str).collect();
            let quote = said.iter().position(|line| line.starts_with("LINE "));
            let (words, quote) = said.split_at(quote.unwrap_or(said.len()));
            (words.join("\n"), quoted_position(quote, &statement.input))
        }
    };
    let position =
        at.map(|at| Box::new((statement.text.into(), statement.text.floor_char_boundary(at))));
    let message =
        if message.is_empty() { "the duckdb process was stopped".into() } else { message };
    EngineError { position, ..EngineError::new(message) }
}

/// Reads `LINE 2: …text…` and the line of carets under it.
fn quoted_position(quote: &[&str], input: &str) -> Option<usize> {
    let (line, carets) = (quote.first()?, quote.get(1)?);
    let (before, fault) = line.split_at(byte_of(line, carets.find('^')?));
    let before = before.split_once(": ")?.1.trim_start_matches("...");
    let fault = fault.trim_end_matches("...").trim_end_matches(';');
    Some(input.find(&format!("{before}{fault}"))? + before.len())
}

impl Session for Process {
    fn engine(&self) -> Engine {
        Engine::DuckDb
    }

    fn execute(&mut self, script: &str) -> Result<(), EngineError> {
        let mut statements = input::statements(script)?;
        statements.retain(|statement| !(self.atomic && statement.opens_or_ends_a_transaction()));
        let mut runs = statements.chunk_by(|one, next| one.condition == next.condition).peekable();
        while let Some(run) = runs.next() {
            match run[0].condition {
                Some(condition) if !condition.holds(&self.batch()?) => {}
                // Asking in the same breath keeps the program from waiting for the question.
                _ if runs.peek().is_some_and(|next| next[0].condition.is_some())
                    && run.iter().any(Statement::sets_the_batch) =>
                {
                    self.batch = Some(self.batch_after(run)?);
                }
                _ => drop(self.send(run)?),
            }
        }
        Ok(())
    }

    fn query(&mut self, select: &str) -> Result<Rows, EngineError> {
        self.rows(&format!("SELECT COLUMNS(*)::VARCHAR FROM (\n{select}\n)"))
    }

    fn describe(&mut self, select: &str) -> Result<Vec<(String, String)>, EngineError> {
        let rows = self.rows(&format!("DESCRIBE (\n{select}\n)"))?.rows.into_iter();
        let column = |row: Vec<Option<String>>| Some((row.first()?.clone()?, row.get(1)?.clone()?));
        Ok(rows.filter_map(column).collect())
    }

    fn export(&mut self, select: &str, file: &Utf8Path, null: &str) -> Result<(), EngineError> {
        let [file, null] = [file.as_str(), null].map(|text| Engine::DuckDb.string(text));
        self.execute(&format!(
            "COPY (\n{select}\n) TO {file} (FORMAT csv, HEADER, NULL {null}, FORCE_QUOTE *)"
        ))
    }

    fn import(&mut self, table: &str, file: &Utf8Path) -> Result<(), EngineError> {
        let file = Engine::DuckDb.string(file.as_str());
        let imported = self.execute(&format!("COPY {table} FROM {file} ({IMPORTED})"));
        // The rest is advice on settings that are not the author's to change.
        imported.map_err(|error| {
            let cause =
                error.message.lines().find(|line| line.starts_with("Error when converting"));
            cause.map(EngineError::new).unwrap_or(error)
        })
    }

    fn set(&mut self, parameter: &str, value: &str) -> Result<(), EngineError> {
        self.execute(&format!("SET VARIABLE vulcan_{parameter} = {}", Engine::DuckDb.string(value)))
    }

    fn result(&mut self) -> Result<Option<String>, EngineError> {
        let select = "SELECT to_json(getvariable('vulcan_result'))::VARCHAR AS result";
        Ok(self.rows(select)?.into_first_value())
    }

    fn batch(&mut self) -> Result<Value, EngineError> {
        let batch = self.batch.take().map_or_else(|| self.batch_after(&[]), Ok)?;
        Ok(self.batch.insert(batch).clone())
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.execute("BEGIN")?;
        self.atomic = true;
        Ok(())
    }

    fn commit(&mut self) -> Result<(), EngineError> {
        self.atomic = false;
        self.execute("COMMIT")
    }

    fn is_closed(&mut self) -> bool {
        self.ended
    }

    /// What was committed is in the log, and the rest is undone when the file is next opened.
    #[cfg(unix)]
    fn canceller(&self) -> Canceller {
        let leader = self.child.id();
        Box::new(move || programs::kill_group(leader))
    }

    /// The console sends Ctrl-C to the program itself.
    #[cfg(not(unix))]
    fn canceller(&self) -> Canceller {
        Box::new(|| {})
    }
}

impl Drop for Process {
    /// Waiting closes the program's input, at which it checkpoints and lets go of the file.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
