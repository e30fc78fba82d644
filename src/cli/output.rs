//! Standard output takes reports, and standard error takes diagnostics. Text may carry colour,
//! which reaches only a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use jiff::civil::DateTime;
use unicode_width::UnicodeWidthStr;

use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};

pub use crate::diagnostic::count;

/// How many findings of one severity are shown. One slip in a shared file can fault every model.
pub const FLOOD: usize = 50;

/// The characters of a line that a table or a diff shows. A seed's can have a million.
const WIDEST: usize = 200;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ODD: Style = AnsiColor::Yellow.on_default();
pub const FAINT: Style = Style::new().dimmed();

/// The [`headline`] of each error that has been shown, for an alert to pass on.
static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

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
    if let (Severity::Error, Ok(mut errors)) = (diagnostic.severity, ERRORS.lock()) {
        errors.push(headline(diagnostic));
    }
}

pub fn errors_shown() -> Vec<String> {
    ERRORS.lock().map(|errors| errors.clone()).unwrap_or_default()
}

/// The first line of the message, and its place. Sample rows stand on later lines.
pub fn headline(diagnostic: &Diagnostic) -> String {
    let line = diagnostic.message.lines().next().unwrap_or_default().trim_end_matches(':');
    diagnostic.span().map_or_else(|| line.to_owned(), |place| format!("{line} ({place})"))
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

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `8 ms`, `1.4 s`, `3 min 5 s`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

/// A half-open range as people say it: whole days by the first and the last.
pub fn window(start: DateTime, end: DateTime) -> String {
    let is_midnight = |time: DateTime| time.time() == jiff::civil::Time::midnight();
    match end.date().yesterday() {
        Ok(last) if is_midnight(start) && is_midnight(end) && start.date() == last => {
            last.to_string()
        }
        Ok(last) if is_midnight(start) && is_midnight(end) => format!("{} to {last}", start.date()),
        _ => format!("{} until {}", minute(start), minute(end)),
    }
}

pub fn minute(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

/// Columns aligned under a header. Cells may be painted.
pub fn table<S: AsRef<str>>(header: &[S], rows: &[Vec<String>]) -> String {
    let header: Vec<_> = header.iter().map(|name| paint(FAINT, name.as_ref())).collect();
    let lines = || std::iter::once(&header).chain(rows);
    let width = |cell: &str| anstream::adapter::strip_str(cell).map(UnicodeWidthStr::width).sum();
    let widths: Vec<usize> = (0..header.len())
        .map(|column| lines().map(|line| width(&line[column])).max().unwrap_or(0))
        .collect();
    let aligned = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths);
        let padded: String =
            cells.map(|(cell, full)| cell.clone() + &" ".repeat(full + 2 - width(cell))).collect();
        format!("{}\n", padded.trim_end())
    };
    lines().map(aligned).collect()
}

/// Any text as one line of bounded length.
pub fn clipped(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars().take(WIDEST) {
        if character.is_control() {
            line.extend(character.escape_default())
        } else {
            line.push(character)
        }
    }
    line + if text.chars().nth(WIDEST).is_some() { "..." } else { "" }
}

/// The first lines of a unified diff, indented and in colour.
pub fn diff(unified: &str, most_lines: usize) -> String {
    let lines = unified.lines().take(most_lines).map(|line| {
        let style = match line.as_bytes().first() {
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            Some(b'@') => FAINT,
            _ => Style::new(),
        };
        format!("    {}\n", paint(style, clipped(line)))
    });
    let rest = unified.lines().skip(most_lines).count();
    lines.chain((rest > 0).then(|| format!("    ... and {}\n", count(rest, "more line")))).collect()
}
