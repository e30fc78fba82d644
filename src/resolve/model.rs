//! Gives one model its columns, once its parents have theirs.

use rustc_hash::FxHashMap;

use super::bind::{Bound, Known, Setting};
use super::parse::Parsed;
use super::read::Draft;
use super::{Catalog, Column, Query, Reads, Resolved, Type};
use crate::check::{self, Linter};
use crate::diagnostic::Diagnostics;
use crate::project::{Model, ModelId};

impl Catalog<'_> {
    /// The columns of the table that `query` would give the model `id`. Faults go unreported.
    pub fn columns<'a>(
        &'a self,
        id: ModelId,
        query: Option<&'a Parsed>,
        known: Known<'_, 'a>,
    ) -> Option<Vec<Column>> {
        let outputs = query.and_then(|query| self.bind_model(id, query, known).outputs);
        table_columns(&self.project[id], outputs)
    }

    /// A model that reads itself is bound twice: the first time tells it its own columns.
    fn bind_model<'a>(&'a self, id: ModelId, query: &'a Parsed, known: Known<'_, 'a>) -> Bound {
        let (project, model) = (self.project, &self.project[id]);
        let with = |own: Option<&[Column]>| {
            let known = |parent| if parent == id { own } else { known(parent) };
            let setting = Setting { project, model: id, known: &known };
            if model.kind.is_audit() { setting.query(query) } else { setting.model_query(query) }
        };
        let bound = with(None);
        if query.tables.iter().all(|table| table.model != Some(id)) {
            return bound;
        }
        with(table_columns(model, bound.outputs).as_deref())
    }

    /// Reports what binding found, and gives the query as the engine is to see it.
    pub(super) fn accept(
        &self,
        id: ModelId,
        parsed: Parsed,
        bound: &mut Bound,
        found: &mut Diagnostics,
    ) -> Query {
        if !bound.errors.is_empty() {
            (bound.reads, bound.slice) = (vec![], None);
        }
        let linter = Linter::new(self.project, id);
        found.extend(bound.errors.drain(..).filter_map(|error| linter.grade(error)));
        match bound.mended.take().and_then(|sql| found.keep(self.parse(id, sql))) {
            Some(mended) => {
                Query { written: Some(parsed.sql), sql: mended.sql, tables: mended.tables }
            }
            None => Query { written: None, sql: parsed.sql, tables: parsed.tables },
        }
    }

    /// All but the assertions, which may read any model.
    pub(super) fn resolve_model<'a>(
        &'a self,
        id: ModelId,
        draft: Draft,
        known: Known<'_, 'a>,
        found: &mut Diagnostics,
    ) -> Resolved {
        let (model, linter) = (&self.project[id], Linter::new(self.project, id));
        let bind = |query: &Option<Parsed>| {
            let known = |parent| known(parent);
            query.as_ref().map(|query| self.bind_model(id, query, &known)).unwrap_or_default()
        };
        let (mut bound, mut first) = (bind(&draft.query), bind(&draft.first_query));
        found.extend(check::warn_of(&bound.hazards).filter_map(|warning| linter.grade(warning)));
        found.extend(linter.style(draft.query.as_ref(), bound.outputs.is_some()));
        found.extend(check::cannot_fail(model, &draft.rest.assertions));
        let tree = draft.query.as_ref().and_then(|query| query.tree.as_ref().ok());
        let casts_every_output = tree.is_some_and(|tree| tree.casts_every_output());
        let query = draft.query.map(|it| self.accept(id, it, &mut bound, found));
        let first_query = draft.first_query.map(|it| self.accept(id, it, &mut first, found));
        if let Some(first_query) = &first_query {
            bound.reads = reads_of_both(&query, bound.reads, first_query, first.reads);
        }
        bound.reads.retain(|(parent, _)| *parent != id);

        let names =
            |outputs: &Vec<Column>| outputs.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        let outputs = bound.outputs.as_ref().map(names);
        let columns = table_columns(model, bound.outputs);
        let faults = columns.iter().flat_map(|it| check::header(model, outputs.as_deref(), it));
        found.extend(faults.filter_map(|fault| linter.grade(fault)));
        Resolved {
            slice: bound.slice.filter(|_| first_query.is_none()),
            query,
            first_query,
            parents: draft.parents,
            outputs,
            columns,
            casts_every_output,
            reads: bound.reads,
            pre_statements: draft.rest.pre_statements,
            post_statements: draft.rest.post_statements,
            on_virtual_update: draft.rest.on_virtual_update,
            assertions: draft.rest.assertions.into_iter().map(|it| (it, vec![])).collect(),
        }
    }
}

/// A parent that either query may read in full stays unlisted.
fn reads_of_both(query: &Option<Query>, reads: Reads, first: &Query, first_reads: Reads) -> Reads {
    let lists = |query: &Query, reads: &Reads, parent: ModelId| {
        reads.iter().any(|(listed, _)| *listed == parent)
            || query.tables.iter().all(|table| table.model != Some(parent))
    };
    let mut both = std::collections::BTreeMap::<_, std::collections::BTreeSet<_>>::new();
    for (parent, columns) in reads.iter().chain(&first_reads) {
        if query.iter().all(|it| lists(it, &reads, *parent)) && lists(first, &first_reads, *parent)
        {
            both.entry(*parent).or_default().extend(columns.iter().cloned());
        }
    }
    both.into_iter().map(|(parent, columns)| (parent, columns.into_iter().collect())).collect()
}

/// The declared columns, else the query's, and then SCD2's validity columns.
fn table_columns(model: &Model, outputs: Option<Vec<Column>>) -> Option<Vec<Column>> {
    let typed = |name: &str, data_type: &str| Column {
        name: name.to_owned(),
        data_type: Some(Type::parse(data_type, model.dialect.engine)),
        sources: Default::default(),
        comment: None,
    };
    let mut columns = if model.columns.is_empty() {
        outputs?
    } else {
        let outputs = outputs.into_iter().flatten();
        let mut given: FxHashMap<_, _> =
            outputs.map(|it| (it.name, (it.sources, it.comment))).collect();
        let declared = model.columns.iter().map(|column| {
            let (sources, comment) = given.remove(&column.name).unwrap_or_default();
            Column { sources, comment, ..typed(&column.name, &column.data_type) }
        });
        declared.collect()
    };
    if let Some(scd2) = model.kind.scd2() {
        for name in [&scd2.valid_from, &scd2.valid_to] {
            if columns.iter().all(|column| column.name != *name) {
                columns.push(typed(name, &scd2.time_data_type));
            }
        }
    }
    Some(columns)
}
