//! What MySQL, Snowflake and BigQuery cannot do as a model asks.

use super::{ModelPlan, Write};
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::project::Model;

/// Its other system variables are read-only, are fixed when a job starts, or would move `_vulcan`.
const BIGQUERY_SETTINGS: [&str; 4] = ["query_label", "reservation", "time_zone", "dataset_id"];

pub fn findings(plan: &ModelPlan, model: &Model, engine: Engine) -> Vec<Diagnostic> {
    let has = |wanted: &str| plan.properties.iter().any(|(name, _)| name == wanted);
    let names_another_engine = |(name, value): &(String, String)| {
        name == "engine" && !value.to_lowercase().contains("innodb")
    };
    let has_field =
        |field| model.kind.time_column().is_some_and(|time| time.format.contains(field));
    let is_unsettable = |(name, _): &(String, String)| !BIGQUERY_SETTINGS.contains(&name.as_str());
    let on_mysql = engine == Engine::MySql;
    let unread =
        matches!(plan.write, Write::UniqueKey { when_matched: Some(_), clauses: None, .. });
    let refusals = [
        (
            on_mysql && unread,
            "there is no MERGE, and this `when_matched` cannot be written without one",
            "write each clause as `WHEN MATCHED … THEN UPDATE SET column = …` or `THEN DELETE`",
        ),
        (
            on_mysql && plan.changes_search_path,
            "a procedure cannot change the database in use",
            "name tables with their databases",
        ),
        (
            on_mysql && plan.properties.iter().any(names_another_engine),
            "only an InnoDB table can undo a failed load",
            "take `engine` out of `physical_properties`",
        ),
        (
            engine == Engine::Snowflake
                && matches!(plan.write, Write::Managed)
                && !has("target_lag"),
            "a dynamic table needs a `target_lag`",
            "write `physical_properties (target_lag = '20 minutes')`",
        ),
        (
            engine == Engine::Snowflake && has_field("%j"),
            "a time column's format cannot have `%j`",
            "give the model a DATE or TIMESTAMP output, and make that its time column",
        ),
        (
            engine == Engine::BigQuery && has_field("%f") && !has_field("%S.%f"),
            "a time column's format can have `%f` only after `%S.`",
            "give the model a DATE or TIMESTAMP output, and make that its time column",
        ),
        (
            engine == Engine::BigQuery && plan.settings.iter().any(is_unsettable),
            "`session_properties` has a name that a script cannot set",
            "it can set `query_label`, `reservation`, `time_zone` and `dataset_id`",
        ),
    ];
    let title = engine.can().title;
    let error = |(_, why, help): (bool, &str, &str)| {
        Diagnostic::error(format!("on {title}, {why}")).at(&model.span).help(help)
    };
    refusals.into_iter().filter(|(applies, ..)| *applies).map(error).collect()
}
