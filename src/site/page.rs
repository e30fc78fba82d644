//! What only a table's own page shows: its settings, assertions, code and neighbourhood.

use serde::Serialize;
use serde_json::Value as Json;

use super::catalog::Catalog;
use super::graph::Drawing;
use super::highlight::Code;
use super::secrets::{Secrets, Text};
use crate::assertion::{Assertion, Rule};
use crate::bundle::Bundle;
use crate::compile::Analysis;
use crate::project::{Kind, Model, ModelId};
use crate::sql::Sql;

pub struct Pages<'a> {
    pub analysis: &'a Analysis,
    pub catalog: &'a Catalog,
    pub bundle: Option<&'a Bundle>,
    pub secrets: &'a Secrets,
}

#[derive(Serialize)]
pub struct Page {
    graph: Option<Drawing>,
    details: Option<Details>,
}

#[derive(Serialize)]
struct Details {
    facts: Vec<(Text, Text)>,
    assertions: Vec<Check>,
    source: Option<Listing>,
    query: Option<Code>,
    script: Option<Listing>,
}

#[derive(Serialize)]
struct Check {
    name: Text,
    blocking: bool,
    /// A built-in's arguments, or a custom assertion's query.
    rule: Code,
}

#[derive(Serialize)]
struct Listing {
    path: Text,
    code: Code,
}

impl Pages<'_> {
    pub fn of(&self, table: usize) -> Page {
        let details = self.catalog.tables[table].model.map(|id| self.details(id));
        Page { graph: self.catalog.graph.around(table), details }
    }

    fn details(&self, id: ModelId) -> Details {
        let (model, resolved) = (&self.analysis.project[id], &self.analysis.resolution[id]);
        let hide = |text: &str| self.secrets.hide(text);
        let facts = facts(model).into_iter().filter(|(_, value)| !value.is_empty());
        let meta = model.docs.meta.iter().map(|(key, value)| match value {
            Json::String(text) => (hide(key), self.secrets.hide_named(key, text)),
            other => (hide(key), self.secrets.hide_named(key, &other.to_string())),
        });
        Details {
            facts: facts.map(|(label, value)| (hide(label), hide(&value))).chain(meta).collect(),
            assertions: resolved.assertions.iter().map(|(one, _)| self.check(model, one)).collect(),
            source: self.source(model),
            query: resolved.query.as_ref().map(|query| self.sql(model, query.sql.as_str())),
            script: self.script(model),
        }
    }

    fn sql(&self, model: &Model, text: &str) -> Code {
        Code::sql(&self.secrets.hide(text), model.dialect.engine)
    }

    fn check(&self, model: &Model, assertion: &Assertion) -> Check {
        let rule = match &assertion.rule {
            Rule::Custom(query) => query.as_str().trim().to_owned(),
            Rule::Builtin { arguments } => {
                let lines = arguments.iter().map(|argument| match argument.values.as_slice() {
                    [one] => format!("{} := {one}", argument.name),
                    many => format!("{} := ({})", argument.name, listed(many)),
                });
                lines.collect::<Vec<_>>().join("\n")
            }
        };
        let name = self.secrets.hide(&assertion.name);
        Check { name, blocking: assertion.blocking, rule: self.sql(model, &rule) }
    }

    /// A YAML file declares many tables, and a CSV file is data.
    fn source(&self, model: &Model) -> Option<Listing> {
        let file = &model.span.file;
        let code = match file.path.extension()?.to_lowercase().as_str() {
            "sql" => self.sql(model, &file.text),
            "py" => Code::python(&self.secrets.hide(&file.text)),
            _ => return None,
        };
        Some(Listing { path: self.secrets.hide(file.path.as_str()), code })
    }

    /// A seed's script holds its rows, and the site shows no data.
    fn script(&self, model: &Model) -> Option<Listing> {
        let bundle = self.bundle.filter(|_| !matches!(model.kind, Kind::Seed(_)))?;
        let (manifest, name) = (&bundle.manifest, model.name.to_string());
        let of_model = manifest.models.get(&name).and_then(|entry| entry.script.as_ref());
        let path = of_model.or_else(|| Some(&manifest.checks.get(&name)?.script))?;
        let code = Code::sql(&self.secrets.hide(bundle.files.get(path)?), manifest.dialect);
        Some(Listing { path: self.secrets.hide(&format!("{}/{path}", manifest.dialect)), code })
    }
}

/// An empty value is one that does not apply.
fn facts(model: &Model) -> Vec<(&'static str, String)> {
    let (schedule, incremental) = (&model.schedule, model.kind.incremental());
    let cron = match (&model.kind, &schedule.cron_tz) {
        (Kind::External | Kind::Embedded, _) => String::new(),
        (_, Some(zone)) => format!("{} ({zone})", schedule.cron),
        (_, None) => schedule.cron.clone(),
    };

    let grains = model.grains.iter().map(|grain| {
        grain.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
    });
    let time_column = model.kind.time_column().map(|time| time.column.name.clone());
    let lookback = incremental.map(|kind| kind.lookback).filter(|&intervals| intervals > 0);
    vec![
        ("Schedule", cron),
        ("Grain", grains.collect::<Vec<_>>().join("; ")),
        ("Unique key", listed(model.kind.unique_key())),
        ("Time column", time_column.unwrap_or_default()),
        ("Lookback", lookback.map(|intervals| intervals.to_string()).unwrap_or_default()),
        ("Partitioned by", listed(&model.storage.partitioned_by)),
        ("References", model.docs.references.join(", ")),
        ("File", model.span.file.path.to_string()),
    ]
}

fn listed(expressions: &[Sql]) -> String {
    expressions.iter().map(Sql::as_str).collect::<Vec<_>>().join(", ")
}
