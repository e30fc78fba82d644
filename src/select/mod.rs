//! Selectors: which models a command is about.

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

/// As [`select`], for the models and checks of a bundle.
pub fn in_manifest(manifest: &Manifest, selectors: &[String]) -> Result<Vec<String>> {
    let places: FxHashMap<&String, usize> = manifest.models.keys().zip(0..).collect();
    let positions =
        |names: &[String]| names.iter().filter_map(|name| places.get(name).copied()).collect();
    let models = manifest.models.iter().map(|(name, entry)| Node {
        name: name.clone(),
        role: Role::Model,
        tags: &entry.about.tags,
        files: vec![&entry.source],
        parents: positions(&entry.depends_on),
    });
    let checks = manifest.checks.iter().filter(|(name, _)| !places.contains_key(name));
    let checks = checks.map(|(name, entry)| Node {
        name: name.clone(),
        role: if manifest.external_models.contains_key(name) {
            Role::External
        } else {
            Role::Audit
        },
        tags: &[],
        files: vec![&entry.source],
        parents: positions(&entry.runs_after),
    });
    let graph = Graph { nodes: models.chain(checks).collect(), root: None };
    let selected = graph.select(selectors)?;
    Ok(graph
        .nodes
        .into_iter()
        .zip(selected)
        .filter(|(_, is_in)| *is_in)
        .map(|(node, _)| node.name)
        .collect())
}
