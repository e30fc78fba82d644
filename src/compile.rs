//! The pipeline, from a project's folder to its bundle.

use camino::Utf8Path;

use crate::diagnostic::Diagnostics;
use crate::project::{GrainPolicy, Project};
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
    let (project, expander) = load::load(root, options, found)?;
    let expansion = expand::expand(&project, &expander, found);
    let resolution = resolve::resolve(&project, expansion, found);
    (!found.has_errors()).then_some(Analysis { project, resolution })
}

pub fn target(_analysis: &Analysis) -> crate::dialect::Engine {
    todo!()
}

pub fn build(
    _analysis: &Analysis,
    _engine: crate::dialect::Engine,
    _selection: Option<&[crate::project::ModelId]>,
    _found: &mut Diagnostics,
) -> Option<crate::bundle::Bundle> {
    todo!()
}

pub fn audits(
    _analysis: &Analysis,
    _engine: crate::dialect::Engine,
    _selection: Option<&[crate::project::ModelId]>,
    _window: Option<(jiff::civil::DateTime, jiff::civil::DateTime)>,
    _now: jiff::civil::DateTime,
    _found: &mut Diagnostics,
) -> Option<Vec<crate::emit::AuditQuery>> {
    todo!()
}

pub fn render(
    _analysis: &Analysis,
    _model: crate::project::ModelId,
    _times: Option<(jiff::civil::DateTime, jiff::civil::DateTime, jiff::civil::DateTime)>,
) -> Option<String> {
    todo!()
}
