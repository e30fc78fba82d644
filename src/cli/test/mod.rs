//! `vulcanc test`

mod choice;
mod report;

use std::collections::BTreeMap;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, ValueEnum};

use self::choice::Choice;
use self::report::{Report, TestReport};
use super::flags::{CompileFlags, SelectFlag, require_folder};
use super::{Failure, Outcome, output, run};
use crate::bundle::cannot;
use crate::compile::{self, Analysis, Options};
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::expand::Expander;
use crate::load;
use crate::project::{ModelId, NamedTest};
use crate::resolve::Catalog;
use crate::runner::Interrupt;
use crate::runner::warehouse::{Settings, Warehouse};
use crate::unit_test::Bench;

/// Run the unit tests under tests/, which read no table and change none
#[derive(Args)]
#[command(after_help = "\
Examples:
  vulcanc test                                  All of them, on DuckDB in memory
  vulcanc test tests/test_sales.yaml::test_refunds
  vulcanc test -k 'refund*' --verbose           By name, showing each query
  vulcanc test --select tag:finance --junit report.xml")]
pub struct Test {
    /// The project's folder, and test files or folders; FILE::NAME is one test [default: .]
    #[arg(value_name = "PROJECT or TESTS")]
    operands: Vec<String>,
    /// Only tests whose name holds this text or matches this glob; repeat for more
    #[arg(long = "match", short = 'k', value_name = "PATTERN")]
    patterns: Vec<String>,
    #[command(flatten)]
    select: SelectFlag,
    /// The engine to run them on [default: the gateway's test_connection, else DuckDB in memory]
    #[arg(long)]
    url: Option<String>,
    /// Show the query that each test runs
    #[arg(long, short)]
    verbose: bool,
    /// How to write the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also write the report as JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<Utf8PathBuf>,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

impl Test {
    pub fn execute(self) -> Outcome {
        let started = Instant::now();
        let (root, choice) = Choice::read(&self.operands, &self.patterns)?;
        require_folder(&root)?;
        let own = analyse(&root, &self.compile.options())?;
        let tests = self.chosen(&own.0, &choice)?;

        let mut by_gateway: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for test in &tests {
            let gateway = test.definition.as_ref().ok().and_then(|it| it.gateway.clone());
            let other = gateway.filter(|name| *name != own.0.project.config.gateway);
            by_gateway.entry(other).or_default().push(test);
        }
        let (mut reports, interrupt) = (Vec::new(), run::on_ctrl_c());
        for (gateway, tests) in by_gateway {
            let options = |gateway| Options { gateway: Some(gateway), ..self.compile.options() };
            let other = gateway.map(|name| analyse(&root, &options(name))).transpose()?;
            let (analysis, expander) = other.unwrap_or(own);
            self.run(analysis, expander, &tests, &interrupt, &mut reports)?;
            if interrupt.is_raised() {
                return Err(Failure::Interrupted);
            }
        }
        self.conclude(&Report::new(reports, started.elapsed()))
    }

    fn chosen(&self, analysis: &Analysis, choice: &Choice) -> Outcome<Vec<NamedTest>> {
        let all =
            output::reporting(|found| Some(load::unit_tests(&analysis.project.config, found)))?;
        let mut tests = choice.apply(all)?;
        if let Some(selected) = self.select.narrowed(analysis)? {
            let catalog = Catalog::new(&analysis.project);
            let selected: rustc_hash::FxHashSet<_> = selected.into_iter().collect();
            tests.retain(|test| tested(&catalog, test).is_some_and(|id| selected.contains(&id)));
        }
        Ok(tests)
    }

    fn run(
        &self,
        analysis: &Analysis,
        expander: &Expander,
        tests: &[&NamedTest],
        interrupt: &Interrupt,
        reports: &mut Vec<TestReport>,
    ) -> Outcome {
        let mut add = |report: TestReport| {
            report.show(self.format == Format::Text, self.verbose);
            reports.push(report);
        };
        let catalog = Catalog::new(&analysis.project);
        let (mut named, mut runnable) = (Vec::new(), Vec::new());
        for &test in tests {
            match (&test.definition, tested(&catalog, test)) {
                (Ok(definition), Some(id)) => {
                    named.push(test);
                    runnable.push((id, definition));
                }
                (Ok(_), None) => add(TestReport::skipped(test, &analysis.project)),
                (Err(error), _) => add(TestReport::invalid(test, error)),
            }
        }
        if runnable.is_empty() {
            return Ok(());
        }
        let warehouse = &self.warehouse(analysis)?;
        let config = &analysis.project.config;
        let surroundings = &load::surroundings(&config.root, &config.options)?;
        let bench = Bench { analysis, expander, warehouse, surroundings, interrupt };
        Ok(bench.run(&runnable, |index, run| {
            let (id, definition) = runnable[index];
            add(TestReport::ran(named[index], definition, &analysis.project[id], run));
        })?)
    }

    /// Never the gateway's own connection.
    fn warehouse(&self, analysis: &Analysis) -> Outcome<Warehouse> {
        let config = &analysis.project.config;
        let url = self.url.as_deref();
        let (engine, mut settings) =
            match (url, load::test_connection(&config.root, &config.options)?) {
                (Some(url), _) => {
                    (Warehouse::engine_of(url).map_err(Failure::Usage)?, Settings::new())
                }
                (None, Some(connection)) => (connection.engine_type.parse()?, connection.settings),
                (None, None) => (Engine::DuckDb, Settings::new()),
            };
        if engine == Engine::DuckDb && !settings.contains_key("catalogs") {
            settings.entry("database").or_insert(":memory:".into());
        }
        let warehouse = Warehouse::new(engine, url, settings, &config.root)
            .map_err(if url.is_some() { Failure::Usage } else { Failure::Fault })?;
        warehouse.ok_or_else(|| {
            let error = Diagnostic::error(format!("vulcanc cannot run tests on {engine}"));
            error.help("`--url duckdb::memory:` runs them on DuckDB").into()
        })
    }

    fn conclude(&self, report: &Report) -> Outcome {
        if let Some(path) = &self.junit {
            let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            folder
                .and_then(|()| std::fs::write(path, report.junit()))
                .map_err(|error| cannot("write", path, &error))?;
        }
        match self.format {
            Format::Text => output::print(&report.summary())?,
            Format::Json => output::json(report)?,
            Format::Junit => output::verbatim(&report.junit())?,
        }
        if report.succeeded { Ok(()) } else { Err(Failure::Reported) }
    }
}

/// Both are needed until the process ends.
fn analyse(root: &Utf8Path, options: &Options) -> Outcome<&'static (Analysis, Expander)> {
    let analysed = output::reporting(|found| compile::analyse_for_tests(root, options, found))?;
    Ok(Box::leak(Box::new(analysed)))
}

fn tested(catalog: &Catalog, test: &NamedTest) -> Option<ModelId> {
    catalog.find(&test.model.as_ref()?.0)
}
