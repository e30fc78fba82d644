//! What an engine without transactions cannot do safely, or cannot lay out as it is asked to.

use super::layout::{Field, Layout};
use super::{ModelPlan, Write, iceberg};
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::project::{ChangePolicy, Model};
use crate::resolve::Resolved;

pub fn findings(
    plan: &ModelPlan,
    model: &Model,
    resolved: &Resolved,
    engine: Engine,
) -> Vec<Diagnostic> {
    let title = engine.can().title;
    let policies =
        model.kind.incremental().map(|it| (it.on_additive_change, it.on_destructive_change));
    let ignores = |policy| policy == ChangePolicy::Ignore;
    let unread =
        matches!(&plan.write, Write::UniqueKey { when_matched: Some(_), clauses: None, .. });
    let refusals = [
        (
            policies.is_some() && !plan.columns_known,
            "a table that holds history needs the names of its columns when it is built",
            "list them in the query, declare `columns`, or describe the source with `vulcanc external`",
        ),
        (
            policies.is_some_and(|(additive, _)| ignores(additive)),
            "a script cannot leave out the columns that its table lacks",
            "take `on_additive_change ignore` away, and leave them out of the query",
        ),
        (
            engine != Engine::Trino
                && policies.is_some_and(|(_, destructive)| ignores(destructive)),
            "a script that rewrites its table cannot keep the columns that its query lacks",
            "take `on_destructive_change ignore` away, and give them as NULL in the query",
        ),
        (
            unread,
            "assertions run before the merge, whose result cannot be told from this `when_matched`",
            "write each clause as `WHEN MATCHED … THEN UPDATE SET column = …` or `THEN DELETE`",
        ),
        (
            plan.changes_search_path,
            "a model's statements cannot change the schema in use, since none can put it back",
            "name tables with their schemas",
        ),
    ];
    let refused = refusals.into_iter().filter(|(applies, ..)| *applies);
    let errors =
        refused.map(|(_, why, help)| Diagnostic::error(format!("on {title}, {why}")).help(help));
    let is_table = !matches!(plan.write, Write::View { .. });
    let layout = is_table.then(|| layout_finding(&plan.layout, model, engine)).flatten();
    let columns =
        (is_table && engine == Engine::Trino).then(|| iceberg::unstorable(model, resolved));
    let findings = errors.chain(layout).map(|finding| finding.at(&model.span));
    findings.chain(columns.into_iter().flatten()).collect()
}

fn layout_finding(layout: &Layout, model: &Model, engine: Engine) -> Option<Diagnostic> {
    let format = layout.table_format.as_deref().unwrap_or("iceberg");
    let known: &[_] = match engine {
        Engine::Spark => &["delta", "iceberg", "parquet", "orc"],
        _ => &["delta", "iceberg"],
    };
    if !known.contains(&format) {
        let error = Diagnostic::error(format!("vulcanc cannot write {format} tables on {engine}"));
        return Some(error.help(format!("`table_format` takes {}", known.join(", "))));
    }
    let is_column = |field: &Field| field.transform == Some("identity");
    let partitions = |field: &Field| match format {
        "iceberg" if engine == Engine::Databricks => is_column(field),
        "iceberg" => field.transform.is_some(),
        "delta" => is_column(field) && layout.clustered_by.is_empty(),
        _ => false,
    };
    let clusters =
        |field: &Field| is_column(field) && (format == "delta" || engine == Engine::Trino);
    // An expression still tells a partition model which rows to replace.
    let partitioned_by = layout.partitioned_by.iter().filter(|_| !model.kind.is_by_partition());
    let unused = (partitioned_by.filter(|field| !partitions(field)))
        .chain(layout.clustered_by.iter().filter(|field| !clusters(field)));
    let unused = Vec::from_iter(unused.map(|field| field.sql.as_str())).join(", ");
    let message =
        format!("{engine} cannot lay this {format} table out by {unused}, so it will not");
    (!unused.is_empty()).then(|| Diagnostic::warning(message))
}
