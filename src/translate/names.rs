//! Names on a target that folds them to upper case.
//!
//! `orders` there is `ORDERS`, which its users can write without quotes, and which is what a table
//! that they loaded themselves is called.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use crate::compile::Analysis;
use crate::dialect::{Dialect, Engine, Folding};
use crate::project::{Kind, Model, Scd2Change, Strategy};
use crate::resolve::Resolved;
use crate::sql::TableName;

fn folds_up(target: Engine) -> bool {
    Dialect::from(target).folding == Folding::UpperUnquoted
}

/// What `target` calls the thing that the source calls `name`.
pub fn held(name: &str, target: Engine) -> Cow<'_, str> {
    let is_plain = || name.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if folds_up(target) && is_plain() { name.to_ascii_uppercase().into() } else { name.into() }
}

/// Renames all that the project names outside its SQL, as its translated SQL names it.
pub fn rename(Analysis { project, resolution }: &mut Analysis, target: Engine) {
    if !folds_up(target) {
        return;
    }
    let rename = |name: &mut String| *name = held(name, target).into_owned();
    project.config.dialect = target.into();
    let models = project.models.par_iter_mut().zip(&mut resolution.models);
    // A model that is written for the target may have quoted a name to keep it in lower case.
    models.filter(|(model, _)| model.dialect != target.into()).for_each(|(model, resolved)| {
        model.dialect = target.into();
        let docs = std::mem::take(&mut model.docs.columns).into_iter();
        model.docs.columns = docs.map(|(name, docs)| (held(&name, target).into(), docs)).collect();
        declared_names(model).into_iter().chain(resolved_names(resolved)).for_each(rename);
    });
}

fn parts(name: &mut TableName) -> impl Iterator<Item = &mut String> {
    name.catalog.iter_mut().chain(&mut name.schema).chain([&mut name.table])
}

fn declared_names(model: &mut Model) -> Vec<&mut String> {
    let mut names: Vec<_> = parts(&mut model.name).collect();
    names.extend(model.columns.iter_mut().map(|column| &mut column.name));
    names.extend(model.grains.iter_mut().flat_map(|it| &mut it.columns).map(|it| &mut it.name));
    let Kind::Incremental(incremental) = &mut model.kind else { return names };
    match &mut incremental.strategy {
        Strategy::TimeRange(time) => names.push(&mut time.column.name),
        Strategy::Scd2(scd2) => {
            names.extend([&mut scd2.valid_from, &mut scd2.valid_to]);
            if let Scd2Change::ByTime { updated_at, .. }
            | Scd2Change::ByColumn { updated_at: Some(updated_at), .. } = &mut scd2.change
            {
                names.push(&mut updated_at.name);
            }
        }
        _ => {}
    }
    names
}

fn resolved_names(resolved: &mut Resolved) -> Vec<&mut String> {
    let queries = resolved.query.iter_mut().chain(&mut resolved.first_query);
    let asserted = resolved.assertions.iter_mut().flat_map(|(_, tables)| tables);
    let tables = queries.flat_map(|query| &mut query.tables).chain(asserted);
    let mut names: Vec<_> = tables.flat_map(|table| parts(&mut table.name)).collect();
    names.extend(resolved.outputs.iter_mut().flatten());
    names.extend(resolved.reads.iter_mut().flat_map(|(_, columns)| Arc::make_mut(columns)));
    for column in resolved.columns.iter_mut().flatten() {
        names.push(&mut column.name);
        Arc::make_mut(&mut column.sources)
            .iter_mut()
            .for_each(|source| source.make_ascii_uppercase());
    }
    names
}
