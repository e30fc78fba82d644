//! `vulcanc check`

use camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::flags::{CompileFlags, require_folder};
use super::{Failure, Outcome, output};
use crate::compile::{self, Analysis};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::project::Kind;

/// Find unknown columns and other faults, without a warehouse
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc check
  vulcanc check --strict --format github    In CI: annotate the pull request, and fail on warnings")]
pub struct Check {
    /// The project's folder
    #[arg(default_value = ".")]
    project: Utf8PathBuf,
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
}

#[derive(Serialize)]
struct Report<'a> {
    errors: usize,
    warnings: usize,
    /// Absent if there are errors.
    #[serde(flatten)]
    coverage: Option<Coverage>,
    diagnostics: Vec<Finding<'a>>,
}

#[derive(Default, Serialize)]
struct Coverage {
    models: usize,
    models_with_unknown_columns: usize,
    columns: usize,
    typed_columns: usize,
}

#[derive(Serialize)]
struct Finding<'a> {
    severity: Severity,
    rule: Option<&'a str>,
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    notes: &'a [String],
    help: Option<&'a str>,
}

/// Lines and columns count from one, and the end is just past the fault.
#[derive(Serialize)]
struct Place<'a> {
    file: &'a Utf8Path,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl Check {
    pub fn execute(self) -> Outcome {
        require_folder(&self.project)?;
        let mut found = Diagnostics::default();
        let analysis = compile::analyse(&self.project, &self.compile.options(), &mut found);
        let coverage = analysis.as_ref().map(Coverage::of);
        // Freeing it piece by piece would only delay the exit.
        std::mem::forget(analysis);
        let found = found.sorted();
        let count = |severity| found.iter().filter(|it| it.severity == severity).count();
        let report = Report {
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            coverage,
            diagnostics: found.iter().map(Finding::new).collect(),
        };
        match self.format {
            Format::Text => {
                output::diagnostics(&found);
                output::print(&report.summary())?;
            }
            Format::Json => output::json(&report)?,
            Format::Github => {
                let lines = report.diagnostics.iter().map(|it| it.annotation(&self.project));
                output::print(&(lines.collect::<String>() + &report.summary()))?;
            }
        }
        let fails = report.errors > 0 || self.strict && report.warnings > 0;
        if fails { Err(Failure::Reported) } else { Ok(()) }
    }
}

impl Coverage {
    fn of(Analysis { project, resolution }: &Analysis) -> Self {
        let mut coverage = Self::default();
        for id in
            project.ids().filter(|&id| !matches!(project[id].kind, Kind::External | Kind::Audit))
        {
            let columns = resolution[id].columns.as_deref();
            coverage.models += 1;
            coverage.models_with_unknown_columns += usize::from(columns.is_none());
            for column in columns.unwrap_or_default() {
                coverage.columns += 1;
                coverage.typed_columns += usize::from(column.data_type.is_some());
            }
        }
        coverage
    }
}

impl Report<'_> {
    fn summary(&self) -> String {
        let warnings = output::count(self.warnings, "warning");
        let Some(coverage) = &self.coverage else {
            let errors = output::paint(output::BAD, output::count(self.errors, "error"));
            return format!("{errors}, {warnings}\n");
        };
        let unknown = match coverage.models_with_unknown_columns {
            0 => String::new(),
            models => format!("; the columns of {} are unknown", output::count(models, "model")),
        };
        format!(
            "Checked {} and {} ({} of a known type{unknown}): {}, {warnings}\n",
            output::count(coverage.models, "model"),
            output::count(coverage.columns, "column"),
            coverage.typed_columns,
            output::paint(output::GOOD, "no errors"),
        )
    }
}

impl<'a> Finding<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let place = diagnostic.span().map(|span| {
            let end = span.file.span(span.range().end..span.range().end);
            Place {
                file: &span.file.path,
                line: span.line(),
                column: span.column(),
                end_line: end.line(),
                end_column: end.column(),
            }
        });
        Self {
            severity: diagnostic.severity,
            rule: diagnostic.rule,
            message: &diagnostic.message,
            place,
            notes: &diagnostic.notes,
            help: diagnostic.help.as_deref(),
        }
    }

    /// A workflow command. GitHub wants the path from the repository's root, where jobs start.
    fn annotation(&self, project: &Utf8Path) -> String {
        let level = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let place = self.place.as_ref().map_or_else(String::new, |place| {
            let here = std::env::current_dir().unwrap_or_default();
            let path = project.strip_prefix(here).unwrap_or(project).join(place.file);
            let path = escaped(path.strip_prefix(".").unwrap_or(&path).as_str());
            let file = path.replace(':', "%3A").replace(',', "%2C");
            let Place { line, column, end_line, end_column, .. } = place;
            // GitHub takes columns only within one line.
            if line == end_line {
                format!("file={file},line={line},col={column},endColumn={end_column},")
            } else {
                format!("file={file},line={line},endLine={end_line},")
            }
        });
        let more = self.notes.iter().map(String::as_str).chain(self.help);
        let text = [self.message].into_iter().chain(more).collect::<Vec<_>>().join("\n");
        format!("::{level} {place}title={}::{}\n", self.rule.unwrap_or("vulcanc"), escaped(&text))
    }
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
