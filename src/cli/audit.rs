//! `vulcanc audit`

use clap::Args;
use indexmap::IndexMap;
use jiff::civil::date;
use serde::Serialize;

use super::flags::{Format, FormatFlag, TimeFlags};
use super::output::{self, BAD, GOOD, ODD, count, paint};
use super::target::{Origin, Target, TargetFlags};
use super::{Failure, Outcome, run};
use crate::compile;
use crate::diagnostic::Diagnostic;
use crate::emit::AuditQuery;
use crate::runner::warehouse::{Access, EngineError, Rows, Session};
use crate::runner::{Time, ledger};

/// How many failing rows `--verbose` shows of each assertion.
const ROWS: usize = 50;

/// Check the assertions against what the warehouse holds, and change nothing
#[derive(Args)]
#[command(
    mut_arg("folder", |folder| folder.value_name("PROJECT").help("The project's folder")),
    after_help = "\
Each assertion sees its whole table, unless --start or --end narrows a time-range model.

Examples:
  vulcanc audit
  vulcanc audit --select silver.sales --start 2025-03-01 --end 2025-03-07 --verbose"
)]
pub struct Audit {
    /// Show each assertion's exact query, and its failing rows
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    times: TimeFlags,
}

#[derive(Serialize)]
struct Report {
    succeeded: bool,
    assertions: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    model: String,
    name: String,
    location: String,
    blocking: bool,
    outcome: Verdict,
    /// Of the failing rows.
    count: Option<usize>,
    error: Option<EngineError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rows: Vec<IndexMap<String, Option<String>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Passed,
    /// It found rows, and does not block.
    Warned,
    Failed,
    /// The engine could not run it.
    Error,
}

impl Audit {
    pub fn execute(self) -> Outcome {
        self.times.validate()?;
        let target = self.target.open(&self.target.select)?;
        let queries = self.queries(&target)?;
        let mut session = connect(&target)?;
        let interrupt = run::on_ctrl_c();
        let mut assertions = Vec::new();
        for query in queries {
            if session.is_closed() {
                drop(session);
                session = connect(&target)?;
            }
            let found =
                interrupt.watch(session.as_mut(), |session| self.offenders(session, &query));
            if interrupt.is_raised() {
                return Err(Failure::Interrupted);
            }
            let finding = self.finding(query, found);
            if self.format.format == Format::Text {
                output::print(&finding.text())?;
            }
            assertions.push(finding);
        }
        let succeeded =
            assertions.iter().all(|one| matches!(one.outcome, Verdict::Passed | Verdict::Warned));
        self.format.print(&Report { succeeded, assertions }, |report| self.summary(report))?;
        if succeeded { Ok(()) } else { Err(Failure::Reported) }
    }

    fn queries(&self, target: &Target) -> Outcome<Vec<AuditQuery>> {
        let Origin::Project(analysis) = target.origin else {
            let error = Diagnostic::error("`audit` needs the project, not its bundle");
            return Err(Failure::Usage(error));
        };
        let selection = self.target.select.narrowed(analysis)?;
        let start = self.times.start.unwrap_or(Time::Day(date(1900, 1, 1))).start();
        let end = self.times.end.unwrap_or(Time::Day(date(9998, 12, 31))).end();
        let window = self.times.has_range().then_some((start, end));
        let (engine, now) = (target.warehouse.engine(), self.times.now());
        output::reporting(|found| {
            compile::audits(analysis, engine, selection.as_deref(), window, now, found)
        })
    }

    fn offenders(
        &self,
        session: &mut dyn Session,
        query: &AuditQuery,
    ) -> Result<(usize, Rows), EngineError> {
        let ask = |session: &mut dyn Session, limit: Option<usize>| {
            let context = minijinja::context! { query => query.sql.as_str(), limit };
            session.query(&ledger::question(session, "offenders", context))
        };
        let counted = ask(session, None)?.into_first_value();
        let count = counted.and_then(|count| count.parse().ok());
        let count = count.ok_or_else(|| EngineError::new("the engine gave no count"))?;
        if self.verbose && count > 0 {
            return Ok((count, ask(session, Some(ROWS))?));
        }
        Ok((count, Rows::default()))
    }

    fn finding(&self, query: AuditQuery, found: Result<(usize, Rows), EngineError>) -> Finding {
        let (outcome, count, sample, error) = match found {
            Ok((0, rows)) => (Verdict::Passed, Some(0), rows, None),
            Ok((count, rows)) if query.blocking => (Verdict::Failed, Some(count), rows, None),
            Ok((count, rows)) => (Verdict::Warned, Some(count), rows, None),
            Err(error) => (Verdict::Error, None, Rows::default(), Some(error)),
        };
        let named = |row: Vec<_>| sample.columns.iter().cloned().zip(row).collect();
        Finding {
            model: query.model.to_string(),
            name: query.name,
            location: query.span.to_string(),
            blocking: query.blocking,
            outcome,
            count,
            error,
            query: self.verbose.then_some(query.sql),
            rows: sample.rows.iter().cloned().map(named).collect(),
        }
    }

    fn summary(&self, report: &Report) -> String {
        let number =
            |verdict| report.assertions.iter().filter(|one| one.outcome == verdict).count();
        let mut text = format!(
            "\n{}: {} passed",
            count(report.assertions.len(), "assertion"),
            number(Verdict::Passed)
        );
        let others = [
            (Verdict::Warned, "warned"),
            (Verdict::Failed, "failed"),
            (Verdict::Error, "could not run"),
        ];
        for (verdict, word) in others.into_iter().filter(|(verdict, _)| number(*verdict) > 0) {
            text += &format!(", {} {word}", number(verdict));
        }
        if !self.verbose && number(Verdict::Warned) + number(Verdict::Failed) > 0 {
            text += "; --verbose shows the queries and the rows";
        }
        text + "\n"
    }
}

fn connect(target: &Target) -> Outcome<Box<dyn Session>> {
    let mut session = target.warehouse.connect(Access::Read)?;
    session.restore(&target.bundle.manifest)?;
    let in_utc = session.use_standard_formats();
    in_utc.map_err(|error| error.during("cannot switch to UTC"))?;
    Ok(session)
}

impl Finding {
    fn text(&self) -> String {
        let word = match self.outcome {
            Verdict::Passed => paint(GOOD, "passed"),
            Verdict::Warned => paint(ODD, "warned"),
            Verdict::Failed => paint(BAD, "failed"),
            Verdict::Error => paint(BAD, " error"),
        };
        let mut text = format!("{word}  {}: {} ({})", self.model, self.name, self.location);
        if let Some(rows) = self.count.filter(|&rows| rows > 0) {
            text += &format!(" on {}", count(rows, "row"));
        }
        let error = self.error.as_ref().map(|error| error.message.clone());
        let blocks = error.into_iter().chain(self.query.clone()).chain(self.table());
        for block in blocks {
            text.extend(block.lines().map(|line| format!("\n        {line}")));
            text += if self.query.is_some() { "\n" } else { "" };
        }
        text + "\n"
    }

    fn table(&self) -> Option<String> {
        let header: Vec<_> = self.rows.first()?.keys().collect();
        let cell = |value: &Option<String>| output::clipped(value.as_deref().unwrap_or("NULL"));
        let rows: Vec<_> = self.rows.iter().map(|row| row.values().map(cell).collect()).collect();
        let rest = self.count?.checked_sub(rows.len()).filter(|&rest| rest > 0);
        let more = rest.map(|rest| format!("... and {}", count(rest, "more row")));
        Some(output::table(&header, &rows) + &more.unwrap_or_default())
    }
}
