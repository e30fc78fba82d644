//! The pipeline, from a project's folder to its bundle.

use camino::Utf8Path;
use jiff::civil::DateTime;
use rayon::prelude::*;

use crate::bundle::Bundle;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::dialect::Engine;
use crate::emit::{self, AuditQuery, Times};
use crate::plan::{self, Linker, Plan};
use crate::project::{GrainPolicy, ModelId, Project};
use crate::resolve::Resolution;
use crate::{check, expand, load, resolve, translate};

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

impl Analysis {
    /// Drops the unexpanded text, which planning does not read, to make room for a plan.
    pub fn free_templates(&mut self) {
        self.project.models.par_iter_mut().for_each(|model| {
            model.body.query = None;
            model.body.assertions.iter_mut().for_each(|call| call.arguments = Vec::new());
        });
    }

    /// Drops it on all threads, to make room for a bundle.
    pub fn free(self) {
        self.project.models.into_par_iter().zip(self.resolution.models).for_each(drop);
    }
}

/// Loads, expands and resolves. `None` if `found` gained an error.
pub fn analyse(root: &Utf8Path, options: &Options, found: &mut Diagnostics) -> Option<Analysis> {
    analyse_for_tests(root, options, found).map(|(analysis, _)| analysis)
}

/// Also gives the expander, since a unit test expands its model again with variables of its own.
pub fn analyse_for_tests(
    root: &Utf8Path,
    options: &Options,
    found: &mut Diagnostics,
) -> Option<(Analysis, expand::Expander)> {
    let (mut project, expander) = load::load(root, options, found)?;
    let expansion = expand::expand(&project, &expander, found);
    project.config.environment_variables.extend(expander.environment_read());
    let mut resolution = resolve::resolve(&project, expansion, found);
    check::set_faulty_rules_aside(&mut resolution, found);
    (!found.has_errors()).then_some((Analysis { project, resolution }, expander))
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
    plan(analysis, engine, selection, found).map(emit::emit)
}

/// Translates, where that is needed, and plans. `None` if `found` gained an error.
pub fn plan(
    analysis: &Analysis,
    engine: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Option<Plan> {
    let (translated, written) = for_target(analysis, engine, selection, found)?.unzip();
    let analysis = translated.as_ref().unwrap_or(analysis);
    let plan = plan::plan(analysis, written, engine, selection, found);
    (!found.has_errors()).then_some(plan)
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
    let translated = for_target(analysis, engine, selection, found)?;
    let analysis = translated.as_ref().map_or(analysis, |(translated, _)| translated);
    let linker = Linker::new(analysis, engine, selection, found);
    let mut wanted = vec![selection.is_none(); analysis.project.models.len()];
    for &id in selection.unwrap_or_default() {
        let external = |parent: &&ModelId| analysis.project[**parent].kind.is_external();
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

/// A model's query as it runs, in its own dialect unless `engine` names another. `times` are a
/// half-open window and the execution time. `None` if it has no query, or `found` gained an error.
pub fn render(
    analysis: &Analysis,
    model: ModelId,
    engine: Option<Engine>,
    times: Option<(DateTime, DateTime, DateTime)>,
    found: &mut Diagnostics,
) -> Option<String> {
    let own = analysis.project[model].dialect.engine;
    let translated = match engine.filter(|&engine| engine != own) {
        Some(engine) => for_target(analysis, engine, Some(&[model]), found)?,
        None => None,
    };
    let analysis = translated.as_ref().map_or(analysis, |(translated, _)| translated);
    let (engine, found) = (engine.unwrap_or(own), &mut Diagnostics::default());
    let query = Linker::new(analysis, engine, None, found)
        .query(analysis.resolution[model].query.as_ref()?, found);
    Some(match times {
        Some((start, end, execution)) => Times { start, end, execution }.fill(&query, engine),
        None => query,
    })
}

/// The project in `engine`'s SQL and the hashes of its own, if it is written for another engine.
/// It is analysed anew, since its macros may ask for the target. `None` if `found` gained an error.
fn for_target(
    analysis: &Analysis,
    engine: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Option<Option<(Analysis, Vec<plan::Hashes>)>> {
    found.keep(engine.check_target())?;
    if !translate::is_needed(analysis, engine) {
        return Some(None);
    }
    let config = &analysis.project.config;
    let (mut options, mut again) = (config.options.clone(), Diagnostics::default());
    options.variables.push((translate::TARGET_VARIABLE.into(), engine.name().into()));
    let Some(mut own) = analyse(&config.root, &options, &mut again) else {
        found.extend(again.into_iter().filter(|it| it.severity == Severity::Error));
        return None;
    };
    let [before, after] = [analysis, &own].map(|it| it.project.models.iter().map(|it| &it.name));
    if !before.eq(after) {
        let error = Diagnostic::error("`@target_dialect` cannot decide which models there are");
        return found.keep(Err(error.help("use it in queries and statements alone")));
    }
    let written = plan::hashes(&own);
    translate::translate(&mut own, engine, selection, found);
    check::set_faulty_rules_aside(&mut own.resolution, found);
    (!found.has_errors()).then_some(Some((own, written)))
}
