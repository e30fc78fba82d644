//! Resolves a whole project: parses every query, orders the models, then gives each its columns.

use rayon::prelude::*;

use super::graph::Graph;
use super::{Catalog, Column, Query, Resolution, Resolved, Type};
use crate::assertion::Rule;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::expand::{Expanded, Expansion};
use crate::project::{ModelId, Project};
use crate::source::Span;

pub fn resolve(project: &Project, expansion: Expansion, found: &mut Diagnostics) -> Resolution {
    let catalog = Catalog::new(project);
    let (models, reports): (Vec<_>, Vec<_>) = (expansion.models.into_par_iter().enumerate())
        .map(|(index, expanded)| {
            let mut found = Diagnostics::default();
            (read(&catalog, ModelId(index), expanded.unwrap_or_default(), &mut found), found)
        })
        .unzip();
    found.extend(reports.into_iter().flatten());
    let graph = Graph::new(&models.iter().map(|it| it.parents.clone()).collect::<Vec<_>>());
    let order = graph.order();
    if order.len() < models.len() {
        found.extend(graph.cycles().iter().map(|cycle| cycle_error(project, &models, cycle)));
    }
    Resolution { models, order, before_all: expansion.before_all, after_all: expansion.after_all }
}

fn read(catalog: &Catalog, id: ModelId, expanded: Expanded, found: &mut Diagnostics) -> Resolved {
    let model = &catalog.project[id];
    let mut read =
        |sql| catalog.read(id, sql, found).map(|it| Query { sql: it.sql, tables: it.tables });
    let query = expanded.query.and_then(&mut read);
    let first_query = expanded.first_query.and_then(&mut read);
    let assertions = expanded.assertions.into_iter().map(|mut assertion| {
        let Rule::Custom(sql) = &mut assertion.rule else { return (assertion, vec![]) };
        let Some(query) = read(sql.clone()) else { return (assertion, vec![]) };
        *sql = query.sql;
        (assertion, query.tables)
    });
    let columns = model.columns.iter().map(|column| Column {
        name: column.name.clone(),
        data_type: Some(Type::parse(&column.data_type, model.dialect.engine)),
        sources: vec![],
        comment: None,
    });
    Resolved {
        parents: catalog.parents(id, query.iter().chain(&first_query).flat_map(|it| &it.tables)),
        assertions: assertions.collect(),
        query,
        first_query,
        outputs: None,
        columns: (!model.columns.is_empty()).then(|| columns.collect()),
        reads: vec![],
        pre_statements: expanded.pre_statements,
        post_statements: expanded.post_statements,
        on_virtual_update: expanded.on_virtual_update,
    }
}

fn cycle_error(project: &Project, models: &[Resolved], cycle: &[ModelId]) -> Diagnostic {
    let names: Vec<_> =
        cycle.iter().chain(&cycle[..1]).map(|&id| project[id].name.to_string()).collect();
    Diagnostic::error(format!("models read each other in a cycle: {}", names.join(" -> "))).label(
        &place_of_read(project, models, cycle[0], cycle[1]),
        format!("`{}` reads `{}` here", names[0], names[1]),
    )
}

fn place_of_read(project: &Project, models: &[Resolved], reader: ModelId, parent: ModelId) -> Span {
    let in_query = models[reader.0].query.as_ref().and_then(|query| {
        let table = query.tables.iter().find(|table| table.model == Some(parent))?;
        Some(query.sql.span(table.range.clone()))
    });
    in_query.unwrap_or_else(|| project[reader].span.clone())
}
