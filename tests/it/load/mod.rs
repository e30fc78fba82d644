//! The load stage, from files to a `Project`.

mod blocks;
mod config;
mod errors;
mod external;
mod fuzz;
mod leapsql;
mod python;

use vulcanc::compile::Options;
use vulcanc::diagnostic::Diagnostics;
use vulcanc::project::{Model, Project as Loaded};

use crate::support::Project;

/// What loaded, and all that was reported as it would be printed.
fn try_load(project: &Project, options: &Options) -> (Option<Loaded>, String) {
    let mut found = Diagnostics::default();
    let loaded = vulcanc::load::load(project.root(), options, &mut found);
    let report: Vec<_> = found.sorted().iter().map(ToString::to_string).collect();
    (loaded.map(|(project, _)| project), report.join("\n\n"))
}

#[track_caller]
fn load_with(project: &Project, options: &Options) -> Loaded {
    let (loaded, report) = try_load(project, options);
    assert_eq!(report, "");
    loaded.unwrap()
}

#[track_caller]
fn load(project: &Project) -> Loaded {
    load_with(project, &Options::default())
}

fn report(project: &Project) -> String {
    try_load(project, &Options::default()).1
}

/// The one model of a DuckDB project whose only file holds `sql`.
#[track_caller]
fn model(sql: &str) -> Model {
    let mut models = load(&Project::new().file("models/m.sql", sql)).models;
    assert_eq!(models.len(), 1);
    models.remove(0)
}

fn names(project: &Loaded) -> Vec<String> {
    project.models.iter().map(|model| model.name.to_string()).collect()
}
