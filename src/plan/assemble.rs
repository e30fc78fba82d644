//! Puts planned models into the plan and its manifest, each with what it must wait for.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::entry::Describer;
use super::stage::{Node, Planner};
use super::{CheckPlan, Header, Plan, Step};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::manifest::{CheckEntry, ModelEntry};
use crate::project::{Kind, Model, ModelId};

/// `nodes` come parents first.
pub fn assemble(planner: &Planner, plan: &mut Plan, nodes: Vec<Node>, found: &mut Diagnostics) {
    plan.declarations.reserve(nodes.len());
    plan.steps.reserve(nodes.len());
    let stands_for = vec![Vec::new(); planner.linker.selected.len()];
    let mut assembly =
        Assembly { planner, plan, readers: readers(planner), stands_for, schemas: BTreeSet::new() };
    let mut late = Vec::new();
    for mut node in nodes {
        found.extend(std::mem::take(&mut node.found));
        late.extend(node.deferred.take().map(|checks| (node.id, checks)));
        found.extend(assembly.add(node));
    }
    for (id, checks) in late {
        assembly.add_deferred(id, checks);
    }
    let schemas = assembly.schemas;
    plan.schemas = Vec::from_iter(schemas);
    plan.declarations.par_sort_unstable_by(|a, b| a.name.cmp(&b.name));
    let models = plan.steps.iter().filter(|step| matches!(step, Step::Model(_)));
    plan.selected =
        plan.manifest.partial.then(|| models.map(|step| step.header().name.clone()).collect());
}

struct Assembly<'a> {
    planner: &'a Planner<'a>,
    plan: &'a mut Plan,
    readers: FxHashMap<ModelId, Vec<ModelId>>,
    /// By [`ModelId`]: itself if the manifest lists it, and otherwise what it would have waited for.
    stands_for: Vec<Vec<ModelId>>,
    schemas: BTreeSet<String>,
}

impl Assembly<'_> {
    fn add(&mut self, node: Node) -> Option<Diagnostic> {
        let Node { id, name, schema, step, entry, declaration, .. } = node;
        let (planner, linker) = (self.planner, self.planner.linker);
        self.plan.declarations.extend(declaration);
        if matches!(planner.kind(id), Kind::External) {
            let entry =
                Describer { linker, id, deferred: &planner.order.deferred[id.0] }.external();
            self.plan.manifest.external_models.insert(planner.name(id), entry);
        }
        let waits = self.listed(planner.waits(id));
        let step = step.filter(|_| self.runs(id));
        let entry = entry.filter(|_| linker.selected[id.0] || !planner.has_table(id));
        self.stands_for[id.0] =
            if step.is_some() || entry.is_some() { vec![id] } else { waits.clone() };
        match step {
            Some(Step::Checks(checks)) => self.add_checks(id, checks, &waits),
            Some(step) => {
                self.schemas.extend(schema);
                self.plan.steps.push(step);
            }
            None => {}
        }
        self.add_entry(id, name, entry?, &waits)
    }

    fn add_entry(
        &mut self,
        id: ModelId,
        name: String,
        mut entry: Box<ModelEntry>,
        waits: &[ModelId],
    ) -> Option<Diagnostic> {
        let analysis = self.planner.linker.analysis;
        let is_dependency = |other: &ModelId| {
            analysis.resolution[id].parents.binary_search(other).is_ok()
                && !matches!(self.planner.kind(*other), Kind::External)
        };
        entry.runs_after = waits
            .iter()
            .filter(|other| !is_dependency(other))
            .map(|&other| self.planner.name(other))
            .collect();
        self.plan.manifest.order.push(name.clone());
        self.plan.manifest.models.insert(name, entry)?;
        let Model { name, span, .. } = &analysis.project[id];
        let message = format!("two models are both called `{name}` once their quotes are gone");
        Some(Diagnostic::error(message).at(span))
    }

    fn add_deferred(&mut self, id: ModelId, checks: CheckPlan) {
        let assertions = &self.planner.linker.analysis.resolution[id].assertions;
        let read = assertions.iter().flat_map(|(_, tables)| tables).filter_map(|table| table.model);
        if self.runs(id) {
            self.add_checks(id, checks, &self.listed(read.chain([id])));
        }
    }

    fn add_checks(&mut self, id: ModelId, checks: CheckPlan, waits: &[ModelId]) {
        let names = |ids: &[ModelId]| {
            Vec::from_iter(ids.iter().map(|&id| self.planner.name(id)).collect::<BTreeSet<_>>())
        };
        let served = match self.planner.kind(id) {
            Kind::External => self.readers.get(&id).cloned().unwrap_or_default(),
            Kind::Audit => {
                super::order::nearest_ancestors(self.planner.linker.analysis, id, |parent| {
                    self.planner.has_table(parent)
                })
            }
            _ => vec![id],
        };
        let Header { name, source, script } = &checks.header;
        let entry = CheckEntry {
            source: source.clone(),
            script: script.clone(),
            runs_after: names(waits),
            for_models: names(&served),
            standalone: matches!(self.planner.kind(id), Kind::Audit),
        };
        self.plan.manifest.checks.insert(name.clone(), entry);
        self.plan.steps.push(Step::Checks(checks));
    }

    /// An external table is checked only when a model that reads it runs.
    fn runs(&self, id: ModelId) -> bool {
        match self.planner.kind(id) {
            Kind::External => self.readers.get(&id).is_some_and(|readers| !readers.is_empty()),
            _ => self.planner.linker.selected[id.0],
        }
    }

    fn listed(&self, waits: impl Iterator<Item = ModelId>) -> Vec<ModelId> {
        let mut listed = Vec::from_iter(waits.flat_map(|it| &self.stands_for[it.0]).copied());
        listed.sort_unstable();
        listed.dedup();
        listed
    }
}

/// The selected models that read each external table or embedded model.
fn readers(planner: &Planner) -> FxHashMap<ModelId, Vec<ModelId>> {
    let mut readers: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &id in planner.order.models.iter().rev() {
        let mut own = match planner.kind(id) {
            Kind::Embedded => readers.remove(&id).unwrap_or_default(),
            _ => Vec::from_iter(
                Some(id).filter(|_| planner.has_table(id) && planner.linker.selected[id.0]),
            ),
        };
        own.sort();
        own.dedup();
        for &parent in planner.linker.analysis.resolution[id]
            .parents
            .iter()
            .filter(|&&parent| !planner.has_table(parent))
        {
            readers.entry(parent).or_default().extend(&own);
        }
    }
    readers
}
