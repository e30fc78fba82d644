//! The pipeline, from a project's folder to its bundle.

use camino::Utf8Path;
use jiff::civil::DateTime;

use crate::bundle::Bundle;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Engine;
use crate::emit::{self, AuditQuery, Times};
use crate::plan::{self, Linker};
use crate::project::{GrainPolicy, Kind, Model, ModelId, Project};
use crate::resolve::Resolution;
use crate::{expand, load, resolve};

/// What the command line can change about a compilation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub gateway: Option<String>,
    /// `--var` pairs, the values as typed.
    pub variables: Vec<(String, String)>,
    pub environment: Option<String>,
    pub grains: Option<GrainPolicy>,
    pub no_python: bool,
}

/// A project with nothing left to find out: all that `check`, `ls` and `lineage` need.
#[derive(Debug)]
pub struct Analysis {
    pub project: Project,
    pub resolution: Resolution,
}

/// Loads, expands and resolves. `None` if `found` gained an error.
pub fn analyse(root: &Utf8Path, options: &Options, found: &mut Diagnostics) -> Option<Analysis> {
    let (mut project, expander) = load::load(root, options, found)?;
    let expansion = expand::expand(&project, &expander, found);
    project.config.environment_variables.extend(expander.environment_read());
    let resolution = resolve::resolve(&project, expansion, found);
    (!found.has_errors()).then_some(Analysis { project, resolution })
}

/// The engine to build for when none is named: the gateway's, else the models' own.
pub fn target(analysis: &Analysis) -> Engine {
    let config = &analysis.project.config;
    config.engine.unwrap_or(config.dialect.engine)
}

/// Plans and emits. `None` if `found` gained an error.
pub fn build(
    analysis: &Analysis,
    engine: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Option<Bundle> {
    found.keep(check_target(analysis, engine))?;
    let plan = plan::plan(analysis, engine, selection, found);
    (!found.has_errors()).then(|| emit::emit(analysis, plan))
}

/// The selected models' assertions, and those of the external tables they read, as plain queries.
pub fn audits(
    analysis: &Analysis,
    engine: Engine,
    selection: Option<&[ModelId]>,
    window: Option<(DateTime, DateTime)>,
    now: DateTime,
    found: &mut Diagnostics,
) -> Option<Vec<AuditQuery>> {
    found.keep(check_target(analysis, engine))?;
    let linker = Linker::new(analysis, engine, selection, found);
    let mut wanted = vec![selection.is_none(); analysis.project.models.len()];
    for &id in selection.unwrap_or_default() {
        let external =
            |parent: &&ModelId| matches!(analysis.project[**parent].kind, Kind::External);
        analysis.resolution[id]
            .parents
            .iter()
            .filter(external)
            .chain([&id])
            .for_each(|id| wanted[id.0] = true);
    }
    let audited = analysis.resolution.order.iter().filter(|id| wanted[id.0]);
    let queries =
        audited.flat_map(|&id| emit::audit_queries(&linker, id, window, now, found)).collect();
    (!found.has_errors()).then_some(queries)
}

/// A model's query as it runs. `times` are a half-open window and the execution time.
pub fn render(
    analysis: &Analysis,
    model: ModelId,
    times: Option<(DateTime, DateTime, DateTime)>,
) -> Option<String> {
    let engine = analysis.project[model].dialect.engine;
    let found = &mut Diagnostics::default();
    let query = Linker::new(analysis, engine, None, found)
        .query(analysis.resolution[model].query.as_ref()?, found);
    Some(match times {
        Some((start, end, execution)) => Times { start, end, execution }.fill(&query, engine),
        None => query,
    })
}

fn check_target(analysis: &Analysis, engine: Engine) -> Result<()> {
    if !emit::TARGETS.contains(&engine) {
        let targets = emit::TARGETS.map(Engine::name).join(", ");
        let error = Diagnostic::error(format!("vulcanc cannot build for {engine} yet"));
        return Err(error
            .note(format!("the targets are {targets}"))
            .help("`check`, `render`, `ls`, `dag` and `lineage` work in every dialect"));
    }
    let has_sql = |model: &&Model| !matches!(model.kind, Kind::External);
    match analysis
        .project
        .models
        .iter()
        .filter(has_sql)
        .find(|model| model.dialect.engine != engine)
    {
        None => Ok(()),
        Some(model) => {
            let message = format!(
                "`{}` is written for {}, and vulcanc cannot translate it to {engine}",
                model.name, model.dialect.engine
            );
            let help = format!(
                "if its SQL suits both, choose a gateway whose `model_defaults` set `dialect: {engine}`"
            );
            Err(Diagnostic::error(message).at(&model.span).help(help))
        }
    }
}
