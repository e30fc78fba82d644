//! A model's properties, from a MODEL block or from YAML, to a [`Model`].

mod block;
mod blueprint;
mod calls;
mod columns;
mod from_yaml;
mod kind;
mod moment;
mod schedule;
mod storage;
mod time_format;
mod value;

pub use block::{Block, Keys, Property};
pub use blueprint::blueprints;
pub use calls::named_values;
pub use from_yaml::properties_from_yaml;
pub use kind::kind;
pub use schedule::Crons;
pub use value::Value;

use super::Loader;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Body, Docs, Kind, Model};
use crate::source::Span;
use crate::sql::{TableName, TokenKind};

/// What `model_defaults` may also set.
pub const DEFAULTABLE_KEYS: &[&str] = &[
    "kind",
    "audits",
    "assertions",
    "cron",
    "owner",
    "start",
    "dialect",
    "tags",
    "end",
    "cron_tz",
    "interval_unit",
    "allow_partials",
    "enabled",
    "gateway",
    "table_format",
    "storage_format",
    "physical_properties",
    "table_properties",
    "virtual_properties",
    "session_properties",
    "grants",
    "grants_target_layer",
    "optimize_query",
    "formatting",
];

pub const MODEL_KEYS: Keys = Keys {
    owner: "MODEL",
    known: &[
        &["name", "grain", "grains", "description", "columns", "column_descriptions"],
        DEFAULTABLE_KEYS,
        &[
            "blueprints",
            "clustered_by",
            "column_classifications",
            "column_mask_expressions",
            "column_tags",
            "column_terms",
            "depends_on",
            "ignored_rules",
            "partitioned_by",
            "physical_version",
            "profiles",
            "project",
            "references",
            "retention",
            "signals",
            "stamp",
            "terms",
        ],
    ],
};

/// The `name` property, whose macros give identifiers unless one stands for the whole name.
pub fn name(block: &Block, written: &Value) -> Result<TableName> {
    if !written.has_macro() {
        return written.table();
    }
    let call = written.len() == 1 || written.skip(1).inside().is_some();
    if call && written.kind_at(0) == Some(TokenKind::Macro) {
        return block.expand(written)?.table();
    }
    Value::new(block.expander.header_name(written.sql(), block.scope)?, written.dialect())?.table()
}

/// A model with all that `block` says of it, and no statements yet.
pub fn model(loader: &Loader, block: &Block, name: TableName, span: Span, kind: Kind) -> Model {
    let config = &loader.settings.config;
    let scope = crate::expand::Header { model: Some((&name, kind.name())), ..block.scope };
    let block = &Block { scope, ..*block };
    let parent = |value: &Value| Ok((config.canonical(self::name(block, value)?), value.span()));
    let depends_on = block.written("depends_on").and_then(|list| block.keep(list.list(parent)));
    let schedule = schedule::read(block, &loader.crons);
    let columns = block.read("columns", columns::declared).unwrap_or_default();
    let grains = columns::grains(block, config.grains);
    let (docs, storage) = (docs(block), storage::read(block));
    let stamp = block.text("stamp");
    let ignored_rules =
        block.texts("ignored_rules").iter().map(|rule| rule.to_lowercase()).collect();
    let body = Body { assertions: calls::assertions(block, &kind), ..Body::default() };
    let dialect = block.scope.dialect;
    if kind.is_by_partition() && block.written("partitioned_by").is_none() {
        let error = Diagnostic::error("a model that replaces partitions needs `partitioned_by`");
        block.report(error.at(&span).help("add it beside `kind`, as in `partitioned_by (region)`"));
    }
    Model {
        schedule,
        columns,
        grains,
        depends_on: depends_on.unwrap_or_default(),
        docs,
        storage,
        stamp,
        ignored_rules,
        body,
        ..Model::new(name, span, dialect, kind)
    }
}

fn docs(block: &Block) -> Docs {
    let as_written = |value: &Value| value.list(|item| Ok(item.expression()?.to_string()));
    Docs {
        description: block.text("description"),
        owner: block.text("owner"),
        tags: block.texts("tags"),
        terms: block.texts("terms"),
        references: block.read("references", as_written).unwrap_or_default(),
        profiles: block.read("profiles", as_written).unwrap_or_default(),
        meta: Default::default(),
        columns: columns::docs(block),
        inline_comments: block.written("column_descriptions").is_none(),
    }
}
