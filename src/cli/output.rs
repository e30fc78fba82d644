//! Standard output takes reports, and standard error takes diagnostics. Text may carry colour,
//! which reaches only a terminal.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};

/// How many findings of one severity are shown. One slip in a shared file can fault every model.
const FLOOD: usize = 50;

/// Writes a report, less its colours unless a terminal reads it.
pub fn print(text: &str) -> Outcome {
    delivered(anstream::stdout().write_all(text.as_bytes()))
}

/// Writes exactly these bytes, as SQL and JSON need.
pub fn verbatim(text: &str) -> Outcome {
    delivered(io::stdout().write_all(text.as_bytes()))
}

pub fn json(report: &impl serde::Serialize) -> Outcome {
    let text = serde_json::to_string_pretty(report).expect("reports have only text keys");
    verbatim(&(text + "\n"))
}

/// A reader that has seen enough, as `head` does, is no failure.
fn delivered(written: io::Result<()>) -> Outcome {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn remark(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn diagnostic(diagnostic: &Diagnostic) {
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    remark(&(diagnostic.render(colour) + "\n"));
}

/// Shows sorted findings, and counts those past a flood.
pub fn diagnostics(found: &[Diagnostic]) {
    for alike in found.chunk_by(|a, b| a.severity == b.severity) {
        alike.iter().take(FLOOD).for_each(diagnostic);
        if alike.len() > FLOOD {
            let noun = match alike[0].severity {
                Severity::Error => "more error",
                Severity::Warning => "more warning",
                Severity::Note => "more note",
            };
            let hidden = count(alike.len() - FLOOD, noun);
            remark(&format!("... and {hidden}; `vulcanc check --format json` lists all\n"));
        }
    }
}

/// Runs a stage of the compiler and shows what it found.
pub fn reporting<T>(stage: impl FnOnce(&mut Diagnostics) -> Option<T>) -> Outcome<T> {
    let mut found = Diagnostics::default();
    let value = stage(&mut found).filter(|_| !found.has_errors());
    diagnostics(&found.sorted());
    value.ok_or(Failure::Reported)
}

/// `1 model`, `2 models`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
