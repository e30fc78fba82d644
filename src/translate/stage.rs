//! Translates a whole project: the queries with parents first, then all that may read any model.

use std::mem::take;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::Translator;
use super::query::{Field, Relation};
use super::{Rules, Setting, Trace, Ty, names};
use crate::compile::Analysis;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Severity};
use crate::dialect::{Dialect, Engine};
use crate::project::{Audit, Kind, Model, ModelId, Project};
use crate::resolve::{Column, Graph, Resolved};
use crate::source::Span;
use crate::sql::TableName;

/// Whether anything in the project is written for another engine.
pub fn is_needed(analysis: &Analysis, target: Engine) -> bool {
    dialects(&analysis.project).any(|(dialect, _)| dialect.engine != target)
}

/// Every dialect that the project holds SQL in, with a place that says so.
fn dialects(project: &Project) -> impl Iterator<Item = (Dialect, Option<&Span>)> {
    let models = project.models.iter().filter(|model| !model.kind.is_external());
    let audits = project.models.iter().flat_map(|model| {
        model.body.assertions.iter().filter_map(|call| audit(&project.audits, model, &call.name))
    });
    let places =
        models.map(|it| (it.dialect, &it.span)).chain(audits.map(|it| (it.dialect, &it.span)));
    places.map(|(dialect, at)| (dialect, Some(at))).chain([(project.config.dialect, None)])
}

/// The `AUDIT` block that `model` means by `name`. It may have a dialect of its own.
fn audit<'a>(
    shared: &'a IndexMap<String, Audit>,
    model: &'a Model,
    name: &str,
) -> Option<&'a Audit> {
    model.body.audits.iter().find(|audit| audit.name == name).or_else(|| shared.get(name))
}

/// Rewrites the project as if it had been written for `target`. Faults are reported only for the
/// models of `selection` and what their scripts include. Gives what was relied on, by model.
pub fn translate(
    analysis: &mut Analysis,
    target: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Vec<Trace> {
    let Some(mut shared) = found.keep(Shared::new(analysis, target)) else { return vec![] };
    let mut reports = shared.queries(analysis);
    shared.all_but_queries(analysis, &mut reports);
    let Analysis { project, resolution } = analysis;
    for statements in [&mut resolution.before_all, &mut resolution.after_all] {
        let mut report = Report::default();
        for sql in statements.iter_mut() {
            shared.with(project.config.dialect, None, &mut report, |it| it.statement(sql));
        }
        statements.retain(|sql| !sql.as_str().is_empty());
        found.extend(report.0);
    }
    project.config.dialect.engine = target;
    names::rename(analysis, target);

    let mut traces = vec![];
    for ((own, trace), wanted) in reports.into_iter().zip(wanted(analysis, selection)) {
        found.extend(own.into_iter().filter(|_| wanted));
        traces.push(if wanted { trace } else { Trace::default() });
    }
    if let Some(at) = traces.iter().find_map(|trace| trace.orders_text.as_ref()) {
        let note = format!("{target} orders text as PostgreSQL does under the collation C.UTF-8");
        found.push(
            Diagnostic::new(Severity::Note, note).label(at, "here, and wherever text is ordered"),
        );
    }
    traces
}

type Report = (Diagnostics, Trace);

struct Shared {
    target: Engine,
    rules: FxHashMap<Engine, Arc<Rules>>,
    same_functions: Vec<String>,
    names: Vec<TableName>,
    /// Each model's columns, by [`ModelId`].
    tables: Vec<Relation>,
}

impl Shared {
    fn new(Analysis { project, resolution }: &Analysis, target: Engine) -> Result<Self> {
        let mut rules = FxHashMap::default();
        for (Dialect { engine: source, .. }, at) in dialects(project) {
            if source != target && !rules.contains_key(&source) {
                let missing = || at.into_iter().fold(no_rules(source, target), Diagnostic::at);
                rules.insert(source, shared_rules(source, target).ok_or_else(missing)?);
            }
        }
        let same_functions =
            project.config.same_functions.get(&target).cloned().unwrap_or_default();
        let names = project.models.iter().map(|model| model.name.clone()).collect();
        let mut shared = Self { target, rules, same_functions, names, tables: vec![] };
        let models = project.models.iter().zip(&resolution.models);
        shared.tables =
            models.map(|(model, resolved)| shared.first_sight(model, resolved)).collect();
        Ok(shared)
    }

    /// Gives a report for each model.
    fn queries(&mut self, Analysis { project, resolution }: &mut Analysis) -> Vec<Report> {
        let mut reports: Vec<_> = project.ids().map(|_| Report::default()).collect();
        let graph = Graph::new(resolution.models.iter().map(|model| model.parents.as_slice()));
        for layer in graph.layers(&resolution.order) {
            let work: Vec<_> =
                layer.iter().map(|&id| (id, take(&mut resolution.models[id.0]))).collect();
            let translated = |(id, mut resolved): (ModelId, Resolved)| {
                let (model, mut report) = (&project[id], Report::default());
                // A translated cast may be to another type than the column's.
                resolved.casts_every_output &= model.dialect.engine == self.target;
                let table = self.with(model.dialect, Some(id), &mut report, |it| {
                    it.queries(model, &mut resolved)
                });
                (id, resolved, report, table)
            };
            for (id, resolved, report, table) in
                work.into_par_iter().map(translated).collect::<Vec<_>>()
            {
                (resolution.models[id.0], reports[id.0]) = (resolved, report);
                table.into_iter().for_each(|table| self.tables[id.0] = table);
            }
        }
        reports
    }

    fn all_but_queries(&self, analysis: &mut Analysis, reports: &mut [Report]) {
        let Project { models, audits, .. } = &mut analysis.project;
        let models = models.par_iter_mut().zip(&mut analysis.resolution.models).zip(reports);
        models.enumerate().for_each(|(id, ((model, resolved), report))| {
            let own = Some(ModelId(id));
            for (assertion, tables) in &mut resolved.assertions {
                let dialect =
                    audit(audits, model, &assertion.name).map_or(model.dialect, |it| it.dialect);
                self.with(dialect, own, report, |it| it.assertion(assertion, tables));
            }
            self.with(model.dialect, own, report, |it| it.rest(model, resolved));
        });
    }

    /// Does `work`, unless `dialect` is the target's own.
    fn with<T>(
        &self,
        dialect: Dialect,
        own: Option<ModelId>,
        (found, trace): &mut Report,
        work: impl FnOnce(&mut Translator) -> T,
    ) -> Option<T> {
        let (rules, Self { same_functions, names, tables, .. }) =
            (self.rules.get(&dialect.engine)?, self);
        let (target, columns) = (self.target, tables);
        let setting =
            Setting { rules, dialect, target, same_functions, names, columns, own, tables: &[] };
        Some(work(&mut Translator { setting, found, trace }))
    }

    /// What is known of a model's columns before its query is translated: what it declares, else
    /// what the resolver found. That serves models that read themselves or need no translation.
    fn first_sight(&self, model: &Model, resolved: &Resolved) -> Relation {
        let engine = model.dialect.engine;
        let languages = self.rules.values().flat_map(|rules| [&rules.source, &rules.target]);
        let language = self
            .rules
            .get(&engine)
            .map(|rules| &rules.source)
            .or(languages.into_iter().find(|it| it.engine == engine));
        let field = |column: &Column| {
            let ty = column
                .data_type
                .as_ref()
                .zip(language)
                .map(|(ty, it)| it.read_type(&ty.sql(engine)).0);
            let ty = ty.filter(|ty| *ty != Ty::Numeric).unwrap_or(Ty::Unknown);
            Field { name: column.name.clone(), ty }
        };
        Relation {
            columns: resolved.columns.iter().flatten().map(field).collect(),
            rest: resolved.columns.is_none().then_some(Ty::Unknown),
            is_foreign: engine == self.target,
            ..Relation::default()
        }
    }
}

/// By [`ModelId`]: the selected models, and the embedded and external ones that they read.
fn wanted(Analysis { project, resolution }: &Analysis, selection: Option<&[ModelId]>) -> Vec<bool> {
    let (models, resolved, order) = (&project.models, &resolution.models, &resolution.order);
    let mut wanted = vec![selection.is_none(); models.len()];
    selection.into_iter().flatten().for_each(|id| wanted[id.0] = true);
    for id in order.iter().rev() {
        for parent in &resolved[id.0].parents {
            wanted[parent.0] |=
                wanted[id.0] && matches!(models[parent.0].kind, Kind::Embedded | Kind::External);
        }
    }
    wanted
}

/// Read once, since each unit test is translated by itself.
fn shared_rules(source: Engine, target: Engine) -> Option<Arc<Rules>> {
    type ByPair = FxHashMap<(Engine, Engine), Option<Arc<Rules>>>;
    static READ: LazyLock<Mutex<ByPair>> = LazyLock::new(Mutex::default);
    let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
    read.entry((source, target))
        .or_insert_with(|| Rules::between(source, target).map(Arc::new))
        .clone()
}

fn no_rules(source: Engine, target: Engine) -> Diagnostic {
    let sources: Vec<_> = Rules::sources(target).map(Engine::name).collect();
    Diagnostic::error(format!("vulcanc cannot translate from {source} to {target}"))
        .note(format!("it translates {} to {target}", sources.join(", ")))
        .help(format!(
            "if the SQL suits both, choose a gateway whose `model_defaults` set `dialect: {target}`"
        ))
}
