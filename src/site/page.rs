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
use crate::project::{Kind, Model, ModelId, Schedule};
use crate::sql::Sql;

const WITHHELD: &str = "not shown, since its macros could compute it from a secret";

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
        let withheld = self.secrets.withholds(id);
        let property = |value: &str| self.secrets.hide_property(&self.analysis.project, id, value);
        let facts = facts(model).into_iter().map(|(label, value)| (label, property(&value)));
        let facts = (schedule(model).map(|cron| ("Schedule", hide(&cron))).into_iter())
            .chain(facts.filter(|(_, value)| !value.as_str().is_empty()))
            .chain([("File", hide(model.span.file.path.as_str()))])
            .chain(withheld.then(|| ("Expanded SQL", hide(WITHHELD))));
        let check = |(assertion, _): &(Assertion, _)| self.check(model, assertion, withheld);
        let query = resolved.query.as_ref().filter(|_| !withheld);
        let meta = model.docs.meta.iter().map(|(key, value)| match value {
            Json::String(text) => (hide(key), self.secrets.hide_named(key, text)),
            other => (hide(key), self.secrets.hide_named(key, &other.to_string())),
        });
        Details {
            facts: facts.map(|(label, value)| (hide(label), value)).chain(meta).collect(),
            assertions: resolved.assertions.iter().map(check).collect(),
            source: self.source(model),
            query: query.map(|query| self.sql(model, query.sql.as_str())),
            script: if withheld { None } else { self.script(model) },
        }
    }

    fn sql(&self, model: &Model, text: &str) -> Code {
        Code::sql(&self.secrets.hide(text), model.dialect.engine)
    }

    fn check(&self, model: &Model, assertion: &Assertion, withheld: bool) -> Check {
        let rule = match &assertion.rule {
            _ if withheld => "…".to_owned(),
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

fn schedule(model: &Model) -> Option<String> {
    let Schedule { cron, cron_tz, .. } = &model.schedule;
    match (&model.kind, cron_tz) {
        (Kind::External | Kind::Embedded, _) => None,
        (_, Some(zone)) => Some(format!("{cron} ({zone})")),
        (_, None) => Some(cron.clone()),
    }
}

/// An empty value is one that does not apply.
fn facts(model: &Model) -> Vec<(&'static str, String)> {
    let grains = model.grains.iter().map(|grain| {
        grain.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
    });
    let time_column = model.kind.time_column().map(|time| time.column.name.clone());
    let lookback =
        model.kind.incremental().map(|kind| kind.lookback).filter(|&intervals| intervals > 0);
    vec![
        ("Grain", grains.collect::<Vec<_>>().join("; ")),
        ("Unique key", listed(model.kind.unique_key())),
        ("Time column", time_column.unwrap_or_default()),
        ("Lookback", lookback.map(|intervals| intervals.to_string()).unwrap_or_default()),
        ("Partitioned by", listed(&model.storage.partitioned_by)),
        ("References", model.docs.references.join(", ")),
    ]
}

fn listed(expressions: &[Sql]) -> String {
    expressions.iter().map(Sql::as_str).collect::<Vec<_>>().join(", ")
}
