//! Translates a whole project: the queries with parents first, then all that may read any model.

use std::mem::take;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::Translator;
use super::query::{Field, Relation};
use super::{Rules, Setting, Trace, Ty};
use crate::compile::Analysis;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::dialect::{Dialect, Engine};
use crate::project::{Kind, Model, ModelId};
use crate::resolve::{Graph, Resolved};
use crate::sql::TableName;

/// Whether anything in the project is written for another engine.
pub fn is_needed(analysis: &Analysis, target: Engine) -> bool {
    let Analysis { project, .. } = analysis;
    let is_foreign =
        |model: &Model| model.dialect.engine != target && !matches!(model.kind, Kind::External);
    project.config.dialect.engine != target || project.models.iter().any(is_foreign)
}

/// Rewrites the project as if it had been written for `target`. Faults are reported only for the
/// models of `selection` and what their scripts include. Gives what was relied on, by model.
pub fn translate(
    analysis: &mut Analysis,
    target: Engine,
    selection: Option<&[ModelId]>,
    found: &mut Diagnostics,
) -> Vec<Trace> {
    let Analysis { project, resolution, .. } = analysis;
    let wanted = wanted(&project.models, &resolution.models, &resolution.order, selection);
    let mut shared = Shared {
        rules: FxHashMap::default(),
        same_functions: project.config.same_functions.get(&target).cloned().unwrap_or_default(),
        names: project.models.iter().map(|model| model.name.clone()).collect(),
        tables: vec![],
    };
    let places = project.models.iter().map(|model| (model.dialect.engine, Some(&model.span)));
    for (source, at) in
        places.chain([(project.config.dialect.engine, None)]).filter(|it| it.0 != target)
    {
        if shared.rules.entry(source).or_insert_with(|| Rules::between(source, target)).is_none() {
            let error = no_rules(source, target);
            found.push(at.into_iter().fold(error, Diagnostic::at));
            return vec![];
        }
    }
    let first_sight = |(model, resolved)| shared.first_sight(model, resolved, target);
    shared.tables = project.models.iter().zip(&resolution.models).map(first_sight).collect();

    let mut reports: Vec<Report> = project.ids().map(|_| Report::default()).collect();
    let graph = Graph::new(resolution.models.iter().map(|model| model.parents.as_slice()));
    for layer in graph.layers(&resolution.order) {
        let work: Vec<_> =
            layer.iter().map(|&id| (id, take(&mut resolution.models[id.0]))).collect();
        let translated = |(id, mut resolved)| {
            let model = &project[id];
            let outcome =
                shared.with(model.dialect, Some(id), |it| it.queries(model, &mut resolved));
            (id, resolved, outcome)
        };
        for (id, resolved, outcome) in work.into_par_iter().map(translated).collect::<Vec<_>>() {
            resolution.models[id.0] = resolved;
            if let Some((table, report)) = outcome {
                (shared.tables[id.0], reports[id.0]) = (table, report);
            }
        }
    }
    let models = project.models.par_iter_mut().zip(&mut resolution.models).zip(&mut reports);
    models.enumerate().for_each(|(id, ((model, resolved), (found, trace)))| {
        if let Some(((), report)) =
            shared.with(model.dialect, Some(ModelId(id)), |it| it.rest(model, resolved))
        {
            found.extend(report.0);
            trace.absorb(report.1);
        }
    });
    for sql in resolution.before_all.iter_mut().chain(&mut resolution.after_all) {
        let outcome = shared.with(project.config.dialect, None, |it| it.statement(sql));
        found.extend(outcome.into_iter().flat_map(|((), (found, _))| found));
    }
    project.config.dialect.engine = target;

    let mut traces = vec![];
    for ((own, trace), wanted) in reports.into_iter().zip(wanted) {
        found.extend(own.into_iter().filter(|_| wanted));
        traces.push(if wanted { trace } else { Trace::default() });
    }
    found.extend(traces.iter().find_map(|trace| trace.orders_text.as_ref()).map(|at| {
        Diagnostic::new(
            Severity::Note,
            format!(
                "{target} orders text by code point, as PostgreSQL does under the collation \"C\""
            ),
        )
        .label(at, "here, and wherever else text is ordered")
    }));
    traces
}

type Report = (Diagnostics, Trace);

struct Shared {
    rules: FxHashMap<Engine, Option<Rules>>,
    same_functions: Vec<String>,
    names: Vec<TableName>,
    /// Each model's columns, by [`ModelId`].
    tables: Vec<Relation>,
}

impl Shared {
    /// Does `work`, unless `dialect` is the target's own.
    fn with<T>(
        &self,
        dialect: Dialect,
        own: Option<ModelId>,
        work: impl FnOnce(&mut Translator) -> T,
    ) -> Option<(T, Report)> {
        let rules = self.rules.get(&dialect.engine)?.as_ref()?;
        let Self { same_functions, names, .. } = self;
        let columns = &self.tables;
        let setting = Setting { rules, dialect, same_functions, names, columns, own, tables: &[] };
        let mut translator =
            Translator { setting, found: Diagnostics::default(), trace: Trace::default() };
        Some((work(&mut translator), (translator.found, translator.trace)))
    }

    /// What is known of a model's columns before its query is translated: what it declares, else
    /// what the resolver found. That serves models that read themselves or need no translation.
    fn first_sight(&self, model: &Model, resolved: &Resolved, target: Engine) -> Relation {
        let engine = model.dialect.engine;
        let mut known = self.rules.values().flatten();
        let language = match self.rules.get(&engine) {
            Some(rules) => rules.as_ref().map(|rules| &rules.source),
            None => known.next().map(|rules| &rules.target).filter(|_| engine == target),
        };
        let field = |column: &crate::resolve::Column| {
            let ty = column
                .data_type
                .as_ref()
                .zip(language)
                .map(|(ty, it)| it.read_type(&ty.sql(engine)).0);
            let ty = ty.filter(|ty| *ty != Ty::Numeric).unwrap_or(Ty::Unknown);
            Field { name: column.name.clone(), ty }
        };
        match &resolved.columns {
            Some(columns) => {
                Relation { columns: columns.iter().map(field).collect(), ..Relation::default() }
            }
            None => Relation::of_unknown_columns(Ty::Unknown),
        }
    }
}

/// By [`ModelId`]: the selected models, and the embedded and external ones that they read.
fn wanted(
    models: &[Model],
    resolved: &[Resolved],
    order: &[ModelId],
    selection: Option<&[ModelId]>,
) -> Vec<bool> {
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

fn no_rules(source: Engine, target: Engine) -> Diagnostic {
    Diagnostic::error(format!("vulcanc cannot translate from {source} to {target}"))
        .note(format!("it translates {}", Rules::pairs().collect::<Vec<_>>().join(", ")))
        .help(format!(
            "if the SQL suits both, choose a gateway whose `model_defaults` set `dialect: {target}`"
        ))
}
