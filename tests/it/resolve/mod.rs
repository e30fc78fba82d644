//! Tables, columns, types and lineage: `check`, `lineage`, `dag` and the stage behind them.

mod commands;
mod dialects;
mod engines;
mod errors;
mod impact;
mod lineage;
mod mends;
mod oracle;
mod random;
mod scale;
mod tables;
mod warnings;

use vulcanc::compile::{self, Analysis, Options};
use vulcanc::diagnostic::{Diagnostic, Diagnostics};
use vulcanc::dialect::Engine;
use vulcanc::resolve::Resolved;

use crate::support::Project;

const BOTH: [Engine; 2] = [Engine::Postgres, Engine::DuckDb];

const SOURCES: &str = "
- name: raw.orders
  columns: {id: INT, customer_id: INT, amount: 'DECIMAL(10, 2)', placed_at: TIMESTAMP, note: TEXT}
- name: raw.customers
  columns: {id: INT, name: TEXT, joined_on: DATE}
";

/// With two declared source tables.
fn project() -> Project {
    Project::new().file("external_models.yaml", SOURCES)
}

/// The project with `query` as the model `s.m`.
fn with_query(query: &str) -> Project {
    project().model(&format!("MODEL (name s.m);\n{query}"))
}

struct Checked {
    analysis: Option<Analysis>,
    found: Vec<Diagnostic>,
}

/// Analyses in this process, through the engine's gateway if the project has one.
fn check(project: &Project, engine: Engine) -> Checked {
    let config = std::fs::read_to_string(project.root().join("config.yaml")).unwrap_or_default();
    let gateway = config.contains(&format!("\n  {engine}:\n")).then(|| engine.to_string());
    let mut found = Diagnostics::default();
    let analysis =
        compile::analyse(project.root(), &Options { gateway, ..Options::default() }, &mut found);
    Checked { analysis, found: found.sorted() }
}

impl Checked {
    fn text(&self) -> String {
        self.found.iter().map(|diagnostic| format!("{diagnostic}\n\n")).collect()
    }

    #[track_caller]
    fn analysis(&self) -> &Analysis {
        self.analysis.as_ref().unwrap_or_else(|| panic!("{}", self.text()))
    }

    #[track_caller]
    fn model(&self, name: &str) -> &Resolved {
        let Analysis { project, resolution } = self.analysis();
        &resolution[project.ids().find(|&id| project[id].name.to_string() == name).expect(name)]
    }

    #[track_caller]
    fn parents(&self, name: &str) -> Vec<String> {
        let project = &self.analysis().project;
        self.model(name).parents.iter().map(|&id| project[id].name.to_string()).collect()
    }

    #[track_caller]
    fn sql(&self, name: &str) -> &str {
        self.model(name).query.as_ref().unwrap().sql.as_str().trim()
    }

    /// Each finding's message, and the text that it points at.
    fn findings(&self) -> Vec<String> {
        let brief =
            |it: &Diagnostic| format!("{} <{}>", it.message, it.span().map_or("", |at| at.text()));
        self.found.iter().map(brief).collect()
    }
}
