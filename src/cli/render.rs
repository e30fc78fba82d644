//! `vulcanc render`

use clap::Args;
use jiff::SignedDuration;
use jiff::civil::DateTime;
use serde::Serialize;

use super::flags::{CompileFlags, Format, FormatFlag, Subject, TimeFlags};
use super::{Outcome, output, usage};
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::runner::Time;
use crate::{compile, select};

/// Show a model's query as it runs, with its macros expanded
#[derive(Args)]
#[command(after_help = "\
Time variables such as @start_ds stay as they are, unless a time is given.

Examples:
  vulcanc render silver.sales
  vulcanc render silver.sales --start 2025-03-01 --end 2025-03-07 | psql")]
pub struct Render {
    #[command(flatten)]
    subject: Subject,
    /// Translate it for this engine [default: the model's own]
    #[arg(long, value_name = "DIALECT", value_parser = super::flags::engine)]
    dialect: Option<Engine>,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    times: TimeFlags,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Serialize)]
struct Rendered {
    model: String,
    sql: String,
}

impl Render {
    pub fn execute(self) -> Outcome {
        self.times.validate()?;
        let (project, name) = self.subject.project_and_model();
        let analysis = self.compile.analyse(&project)?;
        let &[id] = select::select(analysis, &[name.to_owned()])?.as_slice() else {
            let message = format!("`{name}` is not the name of exactly one model");
            let help = format!("`vulcanc ls --select '{name}'` lists what it matches");
            return Err(usage(message, help));
        };
        let model = &analysis.project[id];
        if analysis.resolution[id].query.is_none() {
            let message = match model.body.python {
                Some(_) => format!("{} gives DataFrames, and has no query", model.name),
                None => {
                    format!("{} is of kind {}, and has no query", model.name, model.kind.name())
                }
            };
            return Err(Diagnostic::error(message).at(&model.span).into());
        }
        let render =
            |found: &mut _| compile::render(analysis, id, self.dialect, self.window(), found);
        let sql = output::reporting(render)?;
        match self.format.format {
            Format::Text => output::verbatim(&format!("{}\n", sql.trim_end())),
            Format::Json => output::json(&Rendered { model: model.name.to_string(), sql }),
        }
    }

    /// One end alone gives its day. With only an execution time, the window is the day before.
    fn window(&self) -> Option<(DateTime, DateTime, DateTime)> {
        let TimeFlags { start, end, execution_time } = self.times;
        let day_before = |now: Time| now.start().saturating_sub(SignedDuration::from_hours(24));
        let within = start.or(end).map(Time::start).or(execution_time.map(day_before))?;
        let day = Time::Day(within.date());
        Some((start.unwrap_or(day).start(), end.unwrap_or(day).end(), self.times.now()))
    }
}
