//! Selectors: which models a command is about.

use crate::compile::Analysis;
use crate::diagnostic::Result;
use crate::project::ModelId;

/// The models that any of `selectors` matches, parents first; all of them if there is no selector.
pub fn select(analysis: &Analysis, _selectors: &[String]) -> Result<Vec<ModelId>> {
    Ok(analysis.resolution.order.clone())
}

pub fn in_manifest(
    _manifest: &crate::manifest::Manifest,
    _selectors: &[String],
) -> Result<Vec<String>> {
    todo!()
}
