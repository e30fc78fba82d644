//! Plans every selected model, in parallel, and puts the steps in order.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::entry::{Declaration, Describer, Record, to_json};
use super::fingerprint::{self, Hashes};
use super::link::Linker;
use super::model::{ModelPlanner, grants};
use super::order::{Order, nearest_ancestors, order};
use super::window::{Timeline, replay};
use super::{CheckPlan, Header, Plan, Step, checks, hooks};
use crate::bundle::script_path;
use crate::compile::Analysis;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialect::Engine;
use crate::manifest::{CheckEntry, FORMAT_VERSION, Manifest, ModelEntry};
use crate::project::{Kind, ModelId};

pub fn plan(
    analysis: &Analysis,
    engine: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Plan {
    let Analysis { project, resolution } = analysis;
    let linker = Linker::new(analysis, engine, selection, found);
    let (hashes, timeline) =
        rayon::join(|| fingerprint::hashes(analysis), || Timeline::new(analysis));
    let planner = Planner { linker: &linker, order: order(analysis, found), hashes, timeline };
    let needed = planner.needed();
    let planned: Vec<_> = planner
        .order
        .models
        .par_iter()
        .filter(|id| needed[id.0])
        .map(|&id| planner.node(id))
        .collect();

    let statements = |list: &[_], found: &mut Diagnostics| {
        list.iter().map(|sql| hooks::around_run(sql, engine, found)).collect::<Vec<_>>()
    };
    let (before_all, after_all) =
        (statements(&resolution.before_all, found), statements(&resolution.after_all, found));
    let settings = resolution
        .before_all
        .iter()
        .zip(&before_all)
        .filter(|(sql, _)| hooks::is_session_setting(sql, engine));
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        dialect: engine,
        project: project.config.name.clone(),
        environment: project.config.environment.clone(),
        partial: selection.is_some(),
        environment_variables: project.config.environment_variables.clone(),
        before_all: (!before_all.is_empty()).then(|| "hooks/before_all.sql".into()),
        after_all: (!after_all.is_empty()).then(|| "hooks/after_all.sql".into()),
        session: settings.map(|(_, text)| text.clone()).collect(),
        order: Vec::new(),
        models: BTreeMap::new(),
        external_models: BTreeMap::new(),
        checks: BTreeMap::new(),
        files: BTreeMap::new(),
    };
    let mut plan = Plan {
        steps: Vec::new(),
        before_all,
        after_all,
        declarations: Vec::new(),
        selected: None,
        schemas: Vec::new(),
        manifest,
    };
    planner.assemble(&mut plan, planned, found);
    plan
}

struct Planner<'a> {
    linker: &'a Linker<'a>,
    order: Order,
    hashes: Vec<Hashes>,
    timeline: Timeline,
}

/// All that planning one model, external table or standalone assertion gives.
struct Node {
    id: ModelId,
    step: Option<Step>,
    deferred: Option<CheckPlan>,
    entry: Option<ModelEntry>,
    declaration: Option<Declaration>,
    found: Diagnostics,
}

impl Planner<'_> {
    fn kind(&self, id: ModelId) -> &Kind {
        &self.linker.analysis.project[id].kind
    }

    fn name(&self, id: ModelId) -> String {
        self.linker.analysis.project[id].name.to_string()
    }

    fn has_table(&self, id: ModelId) -> bool {
        !matches!(self.kind(id), Kind::Embedded | Kind::External | Kind::Audit)
    }

    fn waits(&self, id: ModelId) -> impl Iterator<Item = ModelId> {
        self.linker.analysis.resolution[id]
            .parents
            .iter()
            .chain(&self.order.assertion_reads[id.0])
            .copied()
    }

    /// The selected models and their ancestors, by [`ModelId`].
    fn needed(&self) -> Vec<bool> {
        let mut needed = self.linker.selected.clone();
        for &id in self.order.models.iter().rev() {
            if needed[id.0] {
                self.waits(id).for_each(|parent| needed[parent.0] = true);
            }
        }
        needed
    }

    fn node(&self, id: ModelId) -> Node {
        let (linker, deferred) = (self.linker, self.order.deferred[id.0].as_slice());
        let mut node = Node {
            id,
            step: None,
            deferred: None,
            entry: None,
            declaration: None,
            found: Diagnostics::default(),
        };
        if !deferred.is_empty() {
            node.deferred = self.checks(
                id,
                " (deferred)",
                |position| deferred.contains(&position),
                &mut node.found,
            );
        }
        if matches!(self.kind(id), Kind::External | Kind::Audit) {
            node.step = self
                .checks(id, "", |position| !deferred.contains(&position), &mut node.found)
                .map(Step::Checks);
            return node;
        }
        let hashes = &self.hashes[id.0];
        let mut entry = Describer { linker, id, deferred }
            .entry(hashes, self.timeline.has_window(linker.analysis, id));
        if self.has_table(id) {
            node.declaration = Some(self.declaration(id, &entry));
        }
        if self.has_table(id) && linker.selected[id.0] {
            let header = self.header(id, "models", "");
            entry.script = Some(header.script.clone());
            let planner = ModelPlanner {
                linker,
                timeline: &self.timeline,
                id,
                header,
                definition: &hashes.definition,
                deferred,
            };
            let model = planner.plan(&mut node.found);
            if linker.engine == Engine::DuckDb
                && model.iter().flat_map(|model| &model.window).any(|window| window.ordered)
            {
                entry.needs_runner = Some("its batches must load in order, and a DuckDB script loads one batch each time it runs".into());
            }
            node.step = model.map(|model| Step::Model(Box::new(model)));
        }
        node.entry = Some(entry);
        node
    }

    fn header(&self, id: ModelId, folder: &str, suffix: &str) -> Header {
        let model = &self.linker.analysis.project[id];
        let mut name = model.name.clone();
        name.table += if suffix.is_empty() { "" } else { "__deferred" };
        let known_as =
            if folder == "models" { self.linker.table(id).to_string() } else { self.name(id) };
        Header {
            name: known_as + suffix,
            source: model.span.file.path.to_string(),
            script: script_path(folder, &name),
        }
    }

    fn checks(
        &self,
        id: ModelId,
        suffix: &str,
        wanted: impl Fn(usize) -> bool,
        found: &mut Diagnostics,
    ) -> Option<CheckPlan> {
        let checks = checks::assertions(self.linker, id, wanted, found);
        let target = self.linker.table(id).sql(self.linker.engine);
        (!checks.is_empty()).then(|| CheckPlan {
            header: self.header(id, "checks", suffix),
            target,
            checks,
        })
    }

    fn declaration(&self, id: ModelId, entry: &ModelEntry) -> Declaration {
        let (linker, analysis) = (self.linker, self.linker.analysis);
        let ancestors = |wanted: &dyn Fn(ModelId) -> bool| {
            nearest_ancestors(analysis, id, wanted)
                .into_iter()
                .map(|parent| linker.table(parent).to_string())
                .collect()
        };
        let windowed = self.timeline.has_window(analysis, id);
        let record = Record {
            model: entry.table.as_ref().map(|_| self.name(id)),
            environment: entry.table.as_ref().map(|_| analysis.project.config.environment.clone()),
            parents: ancestors(&|parent| self.has_table(parent)),
            waits_for: if windowed {
                ancestors(&|parent| self.timeline.has_window(analysis, parent))
            } else {
                Vec::new()
            },
            replay: self.kind(id).incremental().filter(|_| windowed).map(replay),
            grants: grants(&analysis.project[id], linker.engine),
            indexes: entry
                .statements
                .iter()
                .filter_map(|sql| hooks::created_index(sql, linker.engine))
                .collect(),
            ..Record::of(entry)
        };
        let table = linker.table(id);
        let borrowed = linker.environment().is_some() && !linker.selected[id.0];
        Declaration {
            name: table.to_string(),
            target: table.sql(linker.engine),
            kind: self.kind(id).name(),
            definition: entry.definition.clone(),
            fingerprint: (!borrowed).then(|| entry.fingerprint.clone()),
            entry: to_json(&record),
        }
    }

    /// By [`ModelId`]: the selected models that read each external table or embedded model.
    fn readers(&self) -> FxHashMap<ModelId, Vec<ModelId>> {
        let mut readers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &id in self.order.models.iter().rev() {
            let own = match self.kind(id) {
                Kind::Embedded => readers.get(&id).cloned().unwrap_or_default(),
                _ => Vec::from_iter(
                    Some(id).filter(|_| self.has_table(id) && self.linker.selected[id.0]),
                ),
            };
            for &parent in self.linker.analysis.resolution[id]
                .parents
                .iter()
                .filter(|&&parent| !self.has_table(parent))
            {
                readers.entry(parent).or_default().extend(&own);
            }
        }
        readers
    }

    fn assemble(&self, plan: &mut Plan, nodes: Vec<Node>, found: &mut Diagnostics) {
        let (linker, analysis) = (self.linker, self.linker.analysis);
        let readers = self.readers();
        let names = |ids: &mut dyn Iterator<Item = ModelId>| {
            Vec::from_iter(ids.map(|id| self.name(id)).collect::<BTreeSet<_>>())
        };
        // What the manifest lists, and so what a later step can wait for.
        let mut listed = vec![false; analysis.project.models.len()];
        let mut schemas = BTreeSet::new();
        let mut late = Vec::new();
        for Node { id, step, deferred, entry, declaration, found: own } in nodes {
            found.extend(own);
            plan.declarations.extend(declaration);
            let served: Vec<_> = match self.kind(id) {
                Kind::External => readers.get(&id).cloned().unwrap_or_default(),
                Kind::Audit => nearest_ancestors(analysis, id, |parent| self.has_table(parent)),
                _ => vec![id],
            };
            let runs = if matches!(self.kind(id), Kind::External) {
                !served.is_empty()
            } else {
                linker.selected[id.0]
            };
            if matches!(self.kind(id), Kind::External) {
                plan.manifest.external_models.insert(
                    self.name(id),
                    Describer { linker, id, deferred: &self.order.deferred[id.0] }.external(),
                );
            }
            if let Some(mut entry) = entry.filter(|_| runs || !self.has_table(id)) {
                let parents = &analysis.resolution[id].parents;
                let extra = self.waits(id).filter(|other| {
                    listed[other.0]
                        && (!parents.contains(other) || matches!(self.kind(*other), Kind::External))
                });
                entry.runs_after = names(&mut extra.into_iter());
                listed[id.0] = true;
                plan.manifest.order.push(self.name(id));
                if plan.manifest.models.insert(self.name(id), entry).is_some() {
                    let error = Diagnostic::error(format!(
                        "two models are both called `{}` once their quotes are gone",
                        self.name(id)
                    ));
                    found.push(error.at(&analysis.project[id].span));
                }
            }
            match step.filter(|_| runs) {
                Some(Step::Checks(checks)) => {
                    let after = names(&mut self.waits(id).filter(|other| listed[other.0]));
                    listed[id.0] = true;
                    add_checks(plan, checks, after, names(&mut served.iter().copied()));
                }
                Some(step) => {
                    let table = linker.table(id);
                    schemas.extend(table.schema.map(|schema| {
                        crate::sql::TableName {
                            catalog: None,
                            schema: table.catalog,
                            table: schema,
                        }
                        .sql(linker.engine)
                    }));
                    plan.steps.push(step);
                }
                None => {}
            }
            late.extend(deferred.filter(|_| runs).map(|checks| (id, checks, served)));
        }
        for (id, checks, served) in late {
            let read = analysis.resolution[id]
                .assertions
                .iter()
                .flat_map(|(_, tables)| tables)
                .filter_map(|table| table.model);
            let after = names(&mut read.chain([id]).filter(|other| listed[other.0]));
            add_checks(plan, checks, after, names(&mut served.into_iter()));
        }
        plan.declarations.sort_by(|a, b| a.name.cmp(&b.name));
        plan.schemas = Vec::from_iter(schemas);
        if plan.manifest.partial {
            let models = plan.steps.iter().filter(|step| matches!(step, Step::Model(_)));
            plan.selected = Some(models.map(|step| step.header().name.clone()).collect());
        }
    }
}

fn add_checks(
    plan: &mut Plan,
    checks: CheckPlan,
    runs_after: Vec<String>,
    for_models: Vec<String>,
) {
    let Header { name, source, script } = &checks.header;
    let entry =
        CheckEntry { source: source.clone(), script: script.clone(), runs_after, for_models };
    plan.manifest.checks.insert(name.clone(), entry);
    plan.steps.push(Step::Checks(checks));
}
