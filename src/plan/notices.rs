//! What a project asks for and its bundle does not do, or does only under the runner.

use std::collections::BTreeSet;

use super::link::Linker;
use crate::capabilities::Feature;
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::Engine;
use crate::manifest::Manifest;
use crate::project::{Kind, Model};

const MOST_NAMED: usize = 20;

pub fn notices(linker: &Linker, manifest: &Manifest) -> impl Iterator<Item = Diagnostic> {
    let engine = linker.engine;
    let selected = linker
        .analysis
        .project
        .models
        .iter()
        .zip(&linker.selected)
        .filter(|(_, selected)| **selected);
    let unused: BTreeSet<_> =
        selected.flat_map(|(model, _)| unused_settings(model, engine)).collect();
    let unused = (!unused.is_empty())
        .then(|| format!("{engine} has no use for: {}", Vec::from_iter(unused).join(", ")));
    let for_the_runner = |in_python: bool| {
        let entries = manifest.models.iter().filter(|(_, entry)| entry.needs_runner.is_some());
        let alike = entries.filter(|(_, entry)| entry.python.is_some() == in_python);
        let mut names: Vec<_> = alike.map(|(name, _)| name.as_str()).take(MOST_NAMED + 1).collect();
        names.iter_mut().skip(MOST_NAMED).for_each(|name| *name = "and more");
        (!names.is_empty()).then(|| names.join(", "))
    };
    let stepwise = for_the_runner(false).map(|names| {
        format!("a {engine} script loads one batch each time it runs, so `vulcanc run` is the way to catch up: {names}")
    });
    let python = for_the_runner(true).map(|names| match engine.can().data_frames {
        true => format!("only `vulcanc run` can load a Python model's DataFrames: {names}"),
        false => format!(
            "nothing can load a Python model's DataFrames on {engine}, so a run stops at: {names}"
        ),
    });
    let notices = unused.into_iter().chain(stepwise).chain(python);
    notices.map(|message| Diagnostic::new(Severity::Note, message))
}

fn unused_settings(model: &Model, engine: Engine) -> impl Iterator<Item = &'static str> {
    let storage = &model.storage;
    let is_view = model.kind.is_view();
    let lacks = |feature| !engine.can().has(feature);
    let settings = [
        (
            "partitioned_by",
            !storage.partitioned_by.is_empty() && !model.kind.is_by_partition(),
            lacks(Feature::PartitionedBy),
        ),
        ("clustered_by", !storage.clustered_by.is_empty(), lacks(Feature::ClusteredBy)),
        ("table_format", storage.table_format.is_some(), lacks(Feature::TableFormat)),
        ("storage_format", storage.storage_format.is_some(), lacks(Feature::StorageFormat)),
        (
            "physical_properties",
            !storage.physical_properties.is_empty(),
            is_view || lacks(Feature::PhysicalProperties),
        ),
        (
            "virtual_properties",
            !storage.virtual_properties.is_empty(),
            !is_view || lacks(Feature::VirtualProperties),
        ),
        ("grants", !storage.grants.is_empty(), lacks(Feature::Grants)),
        (
            "materialized",
            matches!(model.kind, Kind::View { materialized: true }),
            lacks(Feature::Materialized),
        ),
    ];
    settings.into_iter().filter_map(|(name, given, unused)| (given && unused).then_some(name))
}
