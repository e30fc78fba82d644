//! `vulcanc external`

use clap::Args;
use serde::Serialize;

use super::flags::{FormatFlag, require_folder};
use super::output::{self, BAD, FAINT, GOOD, ODD, count, paint};
use super::target::TargetFlags;
use super::{Failure, Outcome, usage};
use crate::compile::{self, Analysis};
use crate::diagnostic::Diagnostic;
use crate::external::{self, Columns, File, Finding, State, Wanted};
use crate::plan::session_statements;
use crate::runner::warehouse::{Access, Warehouse};
use crate::sql::TableName;

/// Declare the tables that models read, with their columns from the warehouse's catalog
#[derive(Args)]
#[command(
    visible_alias = "create_external_models",
    mut_arg("folder", |folder| folder.value_name("PROJECT").help("The project's folder")),
    after_help = "\
It reads only metadata, and edits only the columns in external_models.yaml.

Examples:
  vulcanc external
  vulcanc external --gateway dev      Declare them for that gateway alone
  vulcanc external --check            In CI: has a source changed?"
)]
pub struct External {
    /// Write nothing, and fail if the declarations differ from the warehouse
    #[arg(long)]
    check: bool,
    /// Fail, and write nothing, if the warehouse does not show a table
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Serialize)]
struct Report {
    succeeded: bool,
    file: String,
    written: bool,
    tables: Vec<Finding>,
}

impl External {
    pub fn execute(self) -> Outcome {
        let (root, options) = (&self.target.folder, self.target.compile.options());
        require_folder(root)?;
        let (analysis, is_sound) =
            output::reporting(|found| Wanted::analyse(root, &options, found))?;
        let config = &analysis.project.config;
        if config.is_leapsql() {
            return Err(usage("a LeapSQL project declares no external tables", "it needs none"));
        }
        let mut file = File::read(config)?;
        let selection = self.target.select.narrowed(&analysis)?;
        let is_complete = is_sound && selection.is_none();
        let models = selection.unwrap_or_else(|| analysis.project.ids().collect());
        let wanted = Wanted::by(&analysis, &models, file.path(), is_complete);
        if !is_sound {
            let warning = Diagnostic::warning(
                "the project has errors, so some tables that it reads may be overlooked",
            );
            output::diagnostic(
                &warning.help("if `vulcanc check` still finds any, mend them and run this again"),
            );
        }

        let seen = self.columns(&analysis, &wanted.tables)?;
        let tables = external::refresh(&mut file, &wanted, seen);
        let unseen: Vec<_> = tables.iter().filter_map(warning).collect();
        output::diagnostics(&unseen);
        let succeeded = !(self.check && tables.iter().any(Finding::is_drift))
            && (!self.strict || unseen.is_empty());
        let edits = |it: &Finding| matches!(it.state, State::New | State::Changed | State::Unread);
        let written = succeeded && !self.check && tables.iter().any(edits);
        if written {
            file.write()?;
        }
        let report = Report { succeeded, file: file.path().to_string(), written, tables };
        self.format.print(&report, text)?;
        if succeeded { Ok(()) } else { Err(Failure::Reported) }
    }

    fn columns(&self, analysis: &Analysis, tables: &[TableName]) -> Outcome<Vec<Option<Columns>>> {
        // A project that reads no table needs no connection.
        if tables.is_empty() {
            return Ok(Vec::new());
        }
        let config = &analysis.project.config;
        let engine = self.target.engine()?.unwrap_or_else(|| compile::target(analysis));
        let mut warehouse = self.target.warehouse(engine, Some(&config.root))?;
        if let Warehouse::DuckDb(database) = &mut warehouse {
            database.avoid(|name| {
                tables.iter().flat_map(|it| &it.schema).any(|it| it.eq_ignore_ascii_case(name))
            });
        }
        let mut session = warehouse.connect(Access::Read)?;
        // Such as the search path, by which a table without a schema is found.
        let settings = session_statements(&analysis.resolution.before_all, engine);
        for setting in settings.iter().filter(|_| engine == config.dialect.engine) {
            session
                .execute(setting)
                .map_err(|it| it.during("cannot repeat a statement of before_all"))?;
        }
        let columns = external::columns(session.as_mut(), engine, tables, config.dialect);
        Ok(columns.map_err(|error| error.during("cannot read the catalog"))?)
    }
}

fn warning(finding: &Finding) -> Option<Diagnostic> {
    let help = match finding.state {
        State::Missing => "its declaration is left as it is",
        State::Unseen => "to declare it by hand, add a file under external_models/",
        _ => return None,
    };
    let message = format!("the warehouse has no table `{}` that this user may read", finding.table);
    Some(Diagnostic::warning(message).help(help))
}

fn text(report: &Report) -> String {
    let lines: String = report.tables.iter().map(line).collect();
    let Report { file, tables, .. } = report;
    let read = count(tables.iter().filter(|it| it.state != State::Unread).count(), "table");
    let conclusion = match (report.written, report.succeeded) {
        (true, _) => format!("Wrote {file}, for {read}."),
        (false, true) if tables.is_empty() => "No model reads a table that needs declaring.".into(),
        (false, true) => format!("Left {file} as it is, for {read}."),
        (false, false) => {
            format!("{file} differs from the warehouse; `vulcanc external` updates it.")
        }
    };
    format!("{lines}{}{conclusion}\n", if lines.is_empty() { "" } else { "\n" })
}

fn line(finding: &Finding) -> String {
    let word = match finding.state {
        State::Unchanged => return String::new(),
        State::New => paint(GOOD, "    new"),
        State::Changed => paint(ODD, "changed"),
        State::Missing => paint(BAD, "missing"),
        State::Unseen => paint(ODD, " unseen"),
        State::Unread => paint(FAINT, " unread"),
    };
    let added = finding.added.iter().map(|name| format!("+ {name}"));
    let removed = finding.removed.iter().map(|name| format!("- {name}"));
    let retyped =
        finding.retyped.iter().map(|it| format!("~ {}: {} to {}", it.name, it.old, it.new));
    let mut changes: Vec<_> = added.chain(removed).chain(retyped).collect();
    if finding.state == State::Changed && changes.is_empty() {
        changes.push("the order of its columns".into());
    }
    let changes: String =
        changes.iter().map(|it| format!("{:9}{}\n", "", output::clipped(it))).collect();
    format!("{word}  {}\n{changes}", finding.table)
}
