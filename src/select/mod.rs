//! Selectors: which models a command is about.

mod git;
mod graph;
mod syntax;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use self::graph::{Graph, Node, Role};
use crate::compile::Analysis;
use crate::diagnostic::Result;
use crate::manifest::Manifest;
use crate::project::{Kind, ModelId};

/// The models that any of `selectors` matches, parents first; all of them if there is no selector.
pub fn select(analysis: &Analysis, selectors: &[String]) -> Result<Vec<ModelId>> {
    let Analysis { project, resolution } = analysis;
    if selectors.is_empty() {
        return Ok(resolution.order.clone());
    }
    let node = |id: ModelId| {
        let model = &project[id];
        let (role, seed) = match &model.kind {
            Kind::Audit => (Role::Audit, None),
            Kind::External => (Role::External, None),
            Kind::Seed(seed) => (Role::Model, Some(seed.path.as_str())),
            _ => (Role::Model, None),
        };
        Node {
            name: model.name.to_string(),
            role,
            tags: &model.docs.tags,
            files: [model.span.file.path.as_str()].into_iter().chain(seed).collect(),
            parents: resolution[id].parents.iter().map(|parent| parent.0).collect(),
        }
    };
    let graph =
        Graph { nodes: project.ids().map(node).collect(), root: Some(&project.config.root) };
    let selected = graph.select(selectors)?;
    Ok(resolution.order.iter().copied().filter(|id| selected[id.0]).collect())
}

/// As [`select`], for the models of a bundle.
pub fn in_manifest(manifest: &Manifest, selectors: &[String]) -> Result<Vec<String>> {
    let places: FxHashMap<&String, usize> = manifest.models.keys().zip(0..).collect();
    let nodes = manifest.models.iter().map(|(name, entry)| Node {
        name: name.clone(),
        role: if entry.kind == Kind::Audit.name() { Role::Audit } else { Role::Model },
        tags: &entry.about.tags,
        files: vec![&entry.source],
        parents: entry.depends_on.iter().filter_map(|parent| places.get(parent).copied()).collect(),
    });
    let selected = Graph { nodes: nodes.collect(), root: None }.select(selectors)?;
    let names =
        manifest.order.iter().filter(|name| places.get(name).is_some_and(|&at| selected[at]));
    Ok(names.cloned().collect())
}
