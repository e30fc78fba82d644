//! Plans every selected model, in parallel, and puts the steps in order.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::assemble::assemble;
use super::entry::{Declaration, Describer, LakehouseDeclaration, Record, to_json};
use super::fingerprint::{self, Hashes};
use super::grants::grants;
use super::link::Linker;
use super::model::ModelPlanner;
use super::order::{Order, depths, nearest_ancestors, order};
use super::shape::collated;
use super::window::{Timeline, replay};
use super::{CheckPlan, Header, Plan, Step, TimeColumnForm, checks, hooks, session};
use crate::bundle::script_path;
use crate::compile::Analysis;
use crate::diagnostic::Diagnostics;
use crate::dialect::Engine;
use crate::manifest::{FORMAT_VERSION, Manifest, ModelEntry};
use crate::project::{Kind, ModelId};
use crate::sql::TableName;

/// `written` are the hashes of the author's text, where `analysis` is a translation of it.
pub fn plan(
    analysis: &Analysis,
    written: Option<Vec<Hashes>>,
    engine: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Plan {
    let Analysis { project, resolution } = analysis;
    let linker = Linker::new(analysis, engine, selection, found);
    let (hashes, (timeline, order, depths)) = rayon::join(
        || written.unwrap_or_else(|| fingerprint::hashes(analysis)),
        || (Timeline::new(analysis), order(analysis, found), depths(analysis)),
    );
    let collated = collated(analysis, engine);
    let planner = Planner { linker: &linker, order, depths, collated, hashes, timeline };
    let needed = planner.needed();
    let needed = Vec::from_iter(planner.order.models.iter().filter(|id| needed[id.0]));
    let planned: Vec<_> = needed.into_par_iter().map(|&id| planner.node(id)).collect();

    let statements = |list: &[_], found: &mut Diagnostics| {
        list.iter().map(|sql| hooks::around_run(sql, engine, found)).collect::<Vec<_>>()
    };
    let (before_all, after_all) =
        (statements(&resolution.before_all, found), statements(&resolution.after_all, found));
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        dialect: engine,
        project: project.config.name.clone(),
        environment: project.config.environment.clone(),
        partial: selection.is_some(),
        environment_variables: project.config.environment_variables.clone(),
        before_all: (!before_all.is_empty()).then(|| "hooks/before_all.sql".into()),
        after_all: (!after_all.is_empty()).then(|| "hooks/after_all.sql".into()),
        session: session::session_statements(&resolution.before_all, engine),
        sharing: session::sharing(analysis, engine),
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
    assemble(&planner, &mut plan, planned, found);
    found.extend(super::notices::notices(&linker, &plan.manifest));
    plan
}

pub struct Planner<'a> {
    pub linker: &'a Linker<'a>,
    pub order: Order,
    depths: Vec<usize>,
    collated: Vec<bool>,
    hashes: Vec<Hashes>,
    timeline: Timeline,
}

/// All that planning one model, external table or standalone assertion gives.
pub struct Node {
    pub id: ModelId,
    pub name: String,
    /// That of its table, as SQL.
    pub schema: Option<String>,
    pub step: Option<Step>,
    pub deferred: Option<CheckPlan>,
    pub entry: Option<Box<ModelEntry>>,
    pub declaration: Option<Declaration>,
    pub found: Diagnostics,
}

/// What a step does for its model.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Model,
    Checks,
    /// Assertions that read a descendant, and so run after it.
    DeferredChecks,
}

impl Planner<'_> {
    pub fn kind(&self, id: ModelId) -> &Kind {
        &self.linker.analysis.project[id].kind
    }

    pub fn name(&self, id: ModelId) -> String {
        self.linker.analysis.project[id].name.to_string()
    }

    pub fn has_table(&self, id: ModelId) -> bool {
        !matches!(self.kind(id), Kind::Embedded | Kind::External | Kind::Audit)
    }

    pub fn waits(&self, id: ModelId) -> impl Iterator<Item = ModelId> {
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
        let TableName { catalog, schema, .. } = linker.table(id);
        let schema = schema.map(|table| TableName { catalog: None, schema: catalog, table });
        let mut node = Node {
            id,
            name: self.name(id),
            schema: schema.map(|schema| schema.sql(linker.engine)),
            step: None,
            deferred: None,
            entry: None,
            declaration: None,
            found: Diagnostics::default(),
        };
        if !deferred.is_empty() {
            node.deferred = self.checks(id, Role::DeferredChecks, &mut node.found);
        }
        if matches!(self.kind(id), Kind::External | Kind::Audit) {
            node.step = self.checks(id, Role::Checks, &mut node.found).map(Step::Checks);
            return node;
        }
        let (hashes, time) = (&self.hashes[id.0], &TimeColumnForm::of(linker.analysis, id));
        let mut entry = Describer { linker, id, deferred }.entry(
            hashes,
            self.timeline.has_window(linker.analysis, id),
            time,
        );
        if self.has_table(id) && linker.selected[id.0] {
            let header = self.header(id, Role::Model);
            entry.script = Some(header.script.clone());
            let planner = ModelPlanner {
                linker,
                timeline: &self.timeline,
                id,
                time,
                header,
                definition: &hashes.definition,
                deferred,
                collated: self.collated[id.0],
            };
            let model = planner.plan(&mut node.found);
            let can = linker.engine.can();
            if !can.branches
                && entry.python.is_none()
                && model.iter().flat_map(|model| &model.window).any(|window| window.ordered)
            {
                entry.needs_runner = Some(format!(
                    "its batches must load in order, and a {} script loads one batch each time it runs",
                    can.title
                ));
            }
            node.step = model.map(|model| Step::Model(Box::new(model)));
        }
        if self.has_table(id) {
            node.declaration = Some(self.declaration(id, &entry, node.step.as_ref()));
        }
        node.entry = Some(Box::new(entry));
        node
    }

    fn header(&self, id: ModelId, role: Role) -> Header {
        let model = &self.linker.analysis.project[id];
        let (name, script) = match role {
            Role::Model => (self.linker.table(id).to_string(), script_path("models", &model.name)),
            Role::Checks => (self.name(id), script_path("checks", &model.name)),
            Role::DeferredChecks => {
                let mut file = model.name.clone();
                file.table += "__deferred";
                (self.name(id) + " (deferred)", script_path("checks", &file))
            }
        };
        Header { name, source: model.span.file.path.to_string(), script }
    }

    fn checks(&self, id: ModelId, role: Role, found: &mut Diagnostics) -> Option<CheckPlan> {
        let deferred = &self.order.deferred[id.0];
        // A model that is left out may never have been deployed, and a quality rule must not fail.
        let can_run = |position: usize| {
            let (assertion, tables) = &self.linker.analysis.resolution[id].assertions[position];
            let mut read = tables.iter().filter_map(|table| table.model);
            !assertion.is_quality_rule()
                || read.all(|it| self.linker.selected[it.0] || !self.has_table(it))
        };
        let wanted = |position| {
            deferred.contains(&position) == (role == Role::DeferredChecks) && can_run(position)
        };
        let checks = checks::assertions(self.linker, id, wanted, found);
        let target = self.linker.table(id).sql(self.linker.engine);
        (!checks.is_empty()).then(|| CheckPlan { header: self.header(id, role), target, checks })
    }

    fn declaration(&self, id: ModelId, entry: &ModelEntry, step: Option<&Step>) -> Declaration {
        let (linker, analysis) = (self.linker, self.linker.analysis);
        let tables =
            |ids: Vec<ModelId>| ids.into_iter().map(|id| linker.table(id).to_string()).collect();
        let windowed = self.timeline.has_window(analysis, id);
        let record = Record {
            model: entry.table.as_ref().map(|_| self.name(id)),
            environment: entry.table.as_ref().map(|_| analysis.project.config.environment.clone()),
            project: analysis.project.config.name.clone(),
            parents: tables(nearest_ancestors(analysis, id, |parent| self.has_table(parent))),
            waits_for: if windowed { self.timeline.waits_for(linker, id) } else { Vec::new() },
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
        let plan = match step {
            Some(Step::Model(plan)) => Some(plan),
            _ => None,
        };
        Declaration {
            name: table.to_string(),
            target: table.sql(linker.engine),
            kind: self.kind(id).name(),
            definition: entry.definition.clone(),
            fingerprint: (!borrowed).then(|| entry.fingerprint.clone()),
            entry: to_json(&record),
            lakehouse: linker.engine.can().is_lakehouse().then(|| LakehouseDeclaration {
                depth: self.depths[id.0],
                window: plan.and_then(|plan| plan.window.as_ref()).map(to_json),
                table_format: plan.and_then(|plan| plan.layout.table_format.clone()),
            }),
        }
    }
}
