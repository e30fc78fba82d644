//! The load stage: project files to a [`Project`].

mod audit;
mod config;
pub mod external;
mod files;
mod header;
mod leapsql;
mod model_file;
mod names;
mod notice;
mod python_models;
mod quality;
mod script;
pub mod seed;
mod unit_tests;
mod vulcan;
mod yaml;

use std::cell::RefCell;

use camino::Utf8Path;
use rayon::prelude::*;

use self::config::source::{self, Gateway, Source};
pub use self::config::{Connection, Environment};
pub use self::unit_tests::read as unit_tests;
use self::vulcan::Loader;
use crate::compile::Options;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::expand::{Expander, Python};
use crate::project::{Model, Project};
use crate::runner::python::Surroundings;

/// Reads the project at `root`. Faults are reported and loading goes on, unless the config is unusable.
pub fn load(
    root: &Utf8Path,
    options: &Options,
    found: &mut Diagnostics,
) -> Option<(Project, Expander)> {
    let loaded = try_load(root, options, found);
    found.keep(loaded)
}

fn try_load(
    root: &Utf8Path,
    options: &Options,
    found: &mut Diagnostics,
) -> Result<(Project, Expander)> {
    let environment = Environment::read(root)?;
    let python = Python::new(root, &environment.dotenv, !options.no_python);
    if let Some(path) = vulcan_config(root) {
        for unread in source::find(root).skip(1) {
            found.push(Diagnostic::warning(format!(
                "`{unread}` is not read, as there is also `{path}`"
            )));
        }
        let source = Source::read(root, path, &environment, &python)?;
        Ok(vulcan::load(config::settings(root, &source, options, found)?, python, found))
    } else if leapsql::is_project(root) {
        let settings = leapsql::Settings::read(root, &environment, options)?;
        leapsql::load(root, &settings, options, python, found)
    } else {
        Err(no_project(root))
    }
}

/// The chosen gateway's connection, if the project at `root` has one.
pub fn connection(root: &Utf8Path, options: &Options) -> Result<Option<Connection>> {
    setting(root, options, Source::connection, leapsql::Settings::connection)
}

/// The connection that the chosen gateway runs unit tests on, if it names one.
pub fn test_connection(root: &Utf8Path, options: &Options) -> Result<Option<Connection>> {
    setting(root, options, Source::test_connection, |_| Ok(None))
}

/// What DataFrame models get from outside the bundle. `folder` need not hold a project.
pub fn surroundings(folder: &Utf8Path, options: &Options) -> Result<Surroundings> {
    let environment = Environment::read(folder)?;
    let overrides: Vec<_> = environment.overrides().map(|(_, tree)| tree).collect();
    let variables = overrides.iter().filter_map(|tree| tree.get("variables"));
    let variables = config::layered_variables(variables, options)?;
    let of_config = |source: &Source, chosen: &Gateway| {
        let all = source.gateways()?;
        let own =
            |it: &Gateway| Ok((it.name.clone(), config::variables(&source.tree, it, options)?));
        all.iter().chain([chosen]).map(own).collect()
    };
    let by_gateway = match vulcan_config(folder) {
        Some(_) => setting(folder, options, of_config, |_| Ok(Default::default()))?,
        None => Default::default(),
    };
    Ok(Surroundings {
        folder: folder.into(),
        environment: environment.dotenv,
        variables,
        by_gateway,
    })
}

/// The shell command that the config names for a run that fails.
pub fn on_failure(root: &Utf8Path, options: &Options) -> Result<Option<String>> {
    setting(root, options, Source::on_failure, leapsql::Settings::on_failure)
}

/// Reads the config alone, for what a run needs and no bundle holds.
fn setting<T>(
    root: &Utf8Path,
    options: &Options,
    of_vulcan: impl FnOnce(&Source, &Gateway) -> Result<T>,
    of_leapsql: impl FnOnce(&leapsql::Settings) -> Result<T>,
) -> Result<T> {
    let environment = Environment::read(root)?;
    let Some(path) = vulcan_config(root) else {
        return of_leapsql(&leapsql::Settings::read(root, &environment, options)?);
    };
    let python = Python::new(root, &environment.dotenv, !options.no_python);
    let source = Source::read(root, path, &environment, &python)?;
    of_vulcan(&source, &source.gateway(options.gateway.as_deref())?)
}

/// Beside a `leapsql.yaml`, a `config.yaml` belongs to some other tool.
fn vulcan_config(root: &Utf8Path) -> Option<&'static Utf8Path> {
    source::find(root).next().filter(|_| leapsql::config_file(root).is_none())
}

fn no_project(root: &Utf8Path) -> Diagnostic {
    let Ok(entries) = root.read_dir_utf8() else {
        return Diagnostic::error(format!("`{root}` is not a folder"));
    };
    let mut entries: Vec<_> = entries.flatten().map(|entry| entry.file_name().to_owned()).collect();
    entries.sort();
    let variant = entries.iter().find(|name| name.starts_with("config") && name.contains(".y"));
    let below = entries.iter().find(|name| vulcan_config(&root.join(name)).is_some());
    let error = Diagnostic::error(format!("`{root}` has no config.yaml"));
    match (variant, below) {
        (Some(variant), _) => error.help(format!("copy `{variant}` to `config.yaml`")),
        (None, Some(below)) => error.help(format!("there is a project in `{}`", root.join(below))),
        (None, None) => {
            error.help("name the project's folder, or start a project with `vulcanc init`")
        }
    }
}

/// Reads files in parallel, and keeps their models in the order of `files`.
fn read_each<F: Sync>(
    files: &[F],
    found: &mut Diagnostics,
    read: impl Fn(&F, &RefCell<Diagnostics>) -> Result<Vec<Model>> + Sync,
) -> Vec<Model> {
    let read_one = |file| {
        let found = RefCell::default();
        let models = read(file, &found);
        let mut found: Diagnostics = found.into_inner();
        (found.keep(models).unwrap_or_default(), found)
    };
    // With room for a few models from elsewhere, since growing would move all of these.
    let mut all = Vec::with_capacity(files.len() + files.len() / 16);
    for (models, reported) in files.par_iter().map(read_one).collect::<Vec<_>>() {
        all.extend(models);
        found.extend(reported);
    }
    all
}
