//! A gateway's connection. It goes to the runner, and never into a project or its bundle.

use camino::Utf8Path;
use serde_json::{Map, Value as Json};

use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::load::yaml::{Data, Node};

/// A gateway's connection settings. It has no `Debug`, since it may hold a password.
pub struct Connection {
    pub gateway: String,
    /// The `type` setting, in lower case.
    pub engine_type: String,
    /// As rendered. A setting that names an unset environment variable is left out.
    pub settings: Map<String, Json>,
}

impl Connection {
    pub(in crate::load) fn read(gateway: &str, node: &Node) -> Result<Self> {
        let entries = node.entries()?.iter().filter(|(key, _)| key.name != "type");
        let settings = entries.filter_map(|(key, value)| Some((key.name.clone(), setting(value)?)));
        let engine_type = node.get("type").ok_or_else(|| {
            node.error("this connection has no `type`")
                .help("add `type: postgres` or `type: duckdb`")
        })?;
        Ok(Self {
            gateway: gateway.to_owned(),
            engine_type: engine_type.text()?.to_lowercase(),
            settings: settings.collect(),
        })
    }

    /// Unknown where the connection is a platform's, as `type: depot` is.
    pub(in crate::load) fn engine(&self) -> Option<Engine> {
        self.engine_type.parse().ok()
    }

    /// The catalog that two-part names belong to.
    pub(in crate::load) fn catalog(&self) -> Option<String> {
        let text = |key: &str| self.settings.get(key)?.as_str().filter(|text| !text.is_empty());
        let name = match self.engine()? {
            Engine::MySql | Engine::ClickHouse => None,
            Engine::Databricks | Engine::Spark | Engine::Trino => text("catalog"),
            Engine::Athena => text("catalog_name"),
            Engine::BigQuery => text("project"),
            Engine::DuckDb => {
                let catalogs = self.settings.get("catalogs").and_then(Json::as_object);
                let first =
                    catalogs.and_then(|catalogs| catalogs.keys().next()).map(String::as_str);
                let stem = text("database").and_then(duckdb_catalog);
                first.or(stem).or(Some("memory"))
            }
            _ => text("database"),
        };
        name.map(str::to_owned)
    }
}

/// A file's name up to its first dot. MotherDuck's `md:name?token=…` must leave its token behind.
fn duckdb_catalog(database: &str) -> Option<&str> {
    let path =
        database.trim_start_matches("md:").split('?').next().filter(|&path| path != ":memory:")?;
    Utf8Path::new(path).file_name()?.split('.').find(|part| !part.is_empty())
}

/// A password such as `007` or `1.50` must not be taken for the number that it looks like.
fn setting(node: &Node) -> Option<Json> {
    match (&node.data, node.json()) {
        (Data::Null, _) => None,
        (Data::Plain(text) | Data::Quoted(text), _) if text == "None" => None,
        (Data::Plain(text), Json::Number(number)) if number.to_string() != *text => {
            Some(text.as_str().into())
        }
        (_, value) => Some(value),
    }
}
