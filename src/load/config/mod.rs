//! A project's config, for one gateway.

mod connection;
pub mod document;
mod dotenv;
mod environment;
pub mod keys;
mod secrets;
pub mod source;

use std::sync::Arc;

use camino::Utf8Path;
use globset::GlobSet;
use indexmap::IndexMap;
use serde_json::Value as Json;

pub use connection::Connection;
pub use environment::Environment;
use source::{Gateway, Source};

use super::header::{self, Keys, Property};
use super::yaml::{self, Data, Node, snake_case};
use super::{files, script};
use crate::compile::Options;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::{Dialect, Engine};
use crate::manifest::PRODUCTION;
use crate::project::{Body, Config, GrainPolicy, Lint, Named, Template, Variables};
use crate::source::SourceFile;
use crate::sql::Sql;

const STATEMENT_KEYS: &[&str] = &["pre_statements", "post_statements", "on_virtual_update"];

const DEFAULT_KEYS: Keys = Keys {
    owner: "`model_defaults`",
    known: &[
        header::DEFAULTABLE_KEYS,
        STATEMENT_KEYS,
        &["batch_concurrency", "on_destructive_change", "on_additive_change"],
    ],
};

/// The [`Config`], and what only loading needs beside it.
pub struct Settings {
    pub config: Config,
    pub defaults: Vec<Property>,
    /// The statements that every model gets before its own.
    pub statements: Body,
    pub before_all: Vec<Template>,
    pub after_all: Vec<Template>,
    pub gateway_variables: IndexMap<String, Arc<Variables>>,

    pub infer_names: bool,
    pub time_column_format: Option<String>,
}

/// Fails only where no model could be read. Any other fault is reported, and its setting left unset.
pub fn settings(
    root: &Utf8Path,
    source: &Source,
    options: &Options,
    found: &mut Diagnostics,
) -> Result<Settings> {
    let tree = &source.tree;
    keys::warn_of_unknown(tree, keys::ROOT, found);
    let gateway = source.gateway(options.gateway.as_deref())?;
    found.keep(source.on_failure(&gateway));
    let mut defaults = Node { span: tree.span.clone(), data: Data::Map(Vec::new()) };
    for layer in [tree.get("model_defaults"), gateway.get("model_defaults")].into_iter().flatten() {
        layer.entries()?;
        defaults.overlay(layer.clone());
    }
    let config = config(root, source, &gateway, &defaults, options, found)?;
    let mut gateway_variables = IndexMap::new();
    for gateway in source.gateways()? {
        gateway.node.inspect(|node| keys::warn_of_unknown(node, keys::GATEWAY, found));
        gateway_variables
            .insert(gateway.name.clone(), Arc::new(variables(tree, &gateway, options)?));
    }
    let properties = defaults.entries()?.iter();
    let properties =
        properties.filter(|(key, _)| !STATEMENT_KEYS.contains(&&*snake_case(&key.name)));
    let mut statements = |map: &Node, key| {
        let entries = map.get(key).map_or(&[][..], Node::items).iter();
        entries.filter_map(|entry| found.keep(statements(entry, &config))).flatten().collect()
    };
    Ok(Settings {
        statements: Body {
            pre_statements: statements(&defaults, "pre_statements"),
            post_statements: statements(&defaults, "post_statements"),
            on_virtual_update: statements(&defaults, "on_virtual_update"),
            ..Body::default()
        },
        before_all: statements(tree, "before_all"),
        after_all: statements(tree, "after_all"),
        defaults: header::properties_from_yaml(properties, DEFAULT_KEYS, config.dialect, found),
        gateway_variables,

        infer_names: tree.get("model_naming").is_some_and(|naming| {
            optional(naming.get("infer_names"), Node::flag, found).unwrap_or(false)
        }),
        time_column_format: optional(tree.get("time_column_format"), Node::string, found),
        config,
    })
}

pub fn optional<T>(
    node: Option<&Node>,
    read: impl FnOnce(&Node) -> Result<T>,
    found: &mut Diagnostics,
) -> Option<T> {
    found.keep(read(node?))
}

fn config(
    root: &Utf8Path,
    source: &Source,
    gateway: &Gateway,
    defaults: &Node,
    options: &Options,
    found: &mut Diagnostics,
) -> Result<Config> {
    let tree = &source.tree;
    let connection = source.connection(gateway)?;
    let engine = connection.as_ref().and_then(Connection::engine);
    let dialect = defaults.get("dialect").map(dialect).transpose()?.or(engine.map(Dialect::from));
    let environment = optional(tree.get("default_target_environment"), Node::string, found);
    Ok(Config {
        root: root.to_owned(),
        name: optional(tree.get("name").or(tree.get("project")), Node::string, found),
        description: tree.get("description").and_then(|node| node.string().ok()),
        dialect: dialect.ok_or_else(|| {
            let error =
                Diagnostic::error(format!("`{}` names no SQL dialect", tree.span.file.path));
            error.help(
                "add `model_defaults: {dialect: duckdb}`, with the dialect that the models are in",
            )
        })?,
        gateway: gateway.name.clone(),
        engine,
        default_catalog: connection.and_then(|connection| connection.catalog()),
        default_schema: None,
        variables: variables(tree, gateway, options)?,
        environment: options
            .environment
            .clone()
            .or(environment)
            .unwrap_or_else(|| PRODUCTION.into()),
        suffixes_tables: suffixes_tables(tree, options, found),
        grains: options.grains.or(optional(tree.get("grains"), grain_policy, found)),
        lint: tree.get("linter").map(|linter| lint(linter, found)).unwrap_or_default(),
        ignored: optional(tree.get("ignore_patterns"), ignored, found).unwrap_or_default(),
        same_functions: optional(tree.get("same_functions"), same_functions, found)
            .unwrap_or_default(),
        options: options.clone(),
        environment_variables: source.environment_variables(gateway),
        private_variables: source.private_variables(&options.variables)?,
    })
}

/// Catalogs are not created, so an environment that is meant to have its own gets schemas instead.
fn suffixes_tables(tree: &Node, options: &Options, found: &mut Diagnostics) -> bool {
    let node = tree.get("environment_suffix_target");
    let read = |node: &Node| match node.text()?.to_lowercase().as_str() {
        "schema" => Ok(Some(false)),
        "table" => Ok(Some(true)),
        "catalog" => Ok(None),
        _ => Err(node.error("expected schema, table or catalog here")),
    };
    let target = optional(node, read, found);
    let by_catalog =
        node.filter(|_| target == Some(None)).or(tree.get("environment_catalog_mapping"));
    found.extend(by_catalog.filter(|_| options.environment.is_some()).map(|node| {
        Diagnostic::warning("an environment has no catalog of its own")
            .at(&node.span)
            .note("its tables stand beside production's, with a suffix")
    }));
    target.flatten().unwrap_or(false)
}

pub fn dialect(node: &Node) -> Result<Dialect> {
    node.text()?.parse().map_err(|error: Diagnostic| error.at(&node.span))
}

pub fn same_functions(node: &Node) -> Result<IndexMap<Engine, Vec<String>>> {
    let entry = |(target, names): &(Named, Node)| {
        let engine = target.name.parse().map_err(|error: Diagnostic| error.at(&target.span))?;
        Ok((engine, names.strings()?.iter().map(|name| name.to_lowercase()).collect()))
    };
    node.entries()?.iter().map(entry).collect()
}

fn grain_policy(node: &Node) -> Result<GrainPolicy> {
    clap::ValueEnum::from_str(node.text()?, true)
        .map_err(|_| node.error("expected block, warn or off here"))
}

/// The project's, then the gateway's, then those of the command line.
pub fn variables(tree: &Node, gateway: &Gateway, options: &Options) -> Result<Variables> {
    layered_variables(
        [tree.get("variables"), gateway.get("variables")].into_iter().flatten(),
        options,
    )
}

pub fn layered_variables<'a>(
    maps: impl Iterator<Item = &'a Node>,
    options: &Options,
) -> Result<Variables> {
    let mut variables = Variables::new();
    for map in maps {
        variables.extend(
            map.entries()?.iter().map(|(key, value)| (key.name.to_lowercase(), value.json())),
        );
    }
    for (name, text) in &options.variables {
        variables.insert(name.to_lowercase(), typed(text)?);
    }
    Ok(variables)
}

/// A value from the command line: a YAML list, map or quoted text; a number or truth value that reads
/// back as it was typed; else text, so that `007` keeps its zeros.
fn typed(text: &str) -> Result<Json> {
    if text.starts_with(['[', '{', '"', '\'']) {
        return Ok(yaml::parse(&SourceFile::new("--var", text).whole())?.json());
    }
    let scalar = serde_json::from_str::<Json>(text).ok();
    Ok(scalar
        .filter(|value| serde_json::to_string(value).is_ok_and(|back| back == text))
        .unwrap_or_else(|| text.into()))
}

fn lint(linter: &Node, found: &mut Diagnostics) -> Lint {
    keys::warn_of_unknown(linter, keys::LINTER, found);
    if optional(linter.get("enabled"), Node::flag, found) != Some(true) {
        return Lint::default();
    }
    let rules = |key| {
        let names = optional(linter.get(key), Node::strings, found).unwrap_or_default();
        names.iter().map(|name| name.to_lowercase()).collect()
    };
    let [errors, warnings, ignored] = ["rules", "warn_rules", "ignored_rules"].map(rules);
    Lint { errors, warnings, ignored, ..Lint::default() }
}

fn ignored(patterns: &Node) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns.items() {
        set.add(files::ignore_pattern(pattern.text()?, &pattern.span)?);
    }
    set.build().map_err(|error| patterns.error(error.to_string()))
}

/// An entry of a list such as `before_all`: SQL, the path of an SQL file, or `{file: path}`.
fn statements(entry: &Node, config: &Config) -> Result<Vec<Template>> {
    let is_path = |text: &str| text.ends_with(".sql") && !text.contains(char::is_whitespace);
    let sql = match entry.get("file").or(entry.text().is_ok_and(is_path).then_some(entry)) {
        Some(path) => {
            let relative = Utf8Path::new(path.text()?.trim_start_matches("./"));
            Sql::copied(
                &files::read(&config.root, relative).map_err(|error| error.at(&path.span))?.whole(),
            )
        }
        None => entry.sql()?,
    };
    script::statements(&sql, config.dialect)
}
