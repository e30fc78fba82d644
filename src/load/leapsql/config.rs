//! `leapsql.yaml`: folders, and the target for one environment.

use camino::Utf8Path;

use crate::compile::Options;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::{Dialect, Engine};
use crate::load::config::{self, Connection, Environment, document, keys};
use crate::load::files;
use crate::load::yaml::{Data, Node};
use crate::project::{Config, Lint, Named};
use crate::source::SourceFile;

const KEYS: &str = "\
    name version models_dir seeds_dir macros_dir target targets default_target environment \
    environments variables on_failure lint state_path ui output verbose database";

/// What `LEAPSQL_*` variables can set.
const OVERRIDDEN: &[&str] = &["models_dir", "seeds_dir", "macros_dir", "environment"];

pub fn file(root: &Utf8Path) -> Option<&'static Utf8Path> {
    ["leapsql.yaml", "leapsql.yml"]
        .map(Utf8Path::new)
        .into_iter()
        .find(|path| root.join(path).is_file())
}

/// The file's settings, with those of the chosen environment and target laid over them.
pub struct Settings {
    tree: Node,
    environment: String,
    target_name: String,
    target: Option<Node>,
}

impl Settings {
    pub fn read(root: &Utf8Path, environment: &Environment, options: &Options) -> Result<Self> {
        let source = match file(root) {
            Some(path) => files::read(root, path)?,
            None => SourceFile::new("leapsql.yaml", ""),
        };
        let mut tree = document::parse(&source)?;
        tree.entries()?;
        let overrides = overrides(environment);
        tree.overlay(overrides.clone());
        let configured = tree.get("environment").map(Node::string).transpose()?;
        let name = options.environment.clone().or(configured).unwrap_or_else(|| "dev".into());
        if let Some(own) = named(&tree, "environments", &name).cloned() {
            tree.overlay(own);
            tree.overlay(overrides);
        }
        let default = tree.get("default_target").map(Node::string).transpose()?;
        let target_name = options.gateway.clone().or(default);
        let mut target = target(&tree, target_name.as_deref(), &name)?;
        target.iter_mut().for_each(|target| substitute(target, environment));
        Ok(Self {
            tree,
            target,
            target_name: target_name.unwrap_or_else(|| name.clone()),
            environment: name,
        })
    }

    pub fn folder(&self, key: &str, default: &str) -> Result<String> {
        let written = self.tree.get(key).map_or(Ok(default), Node::text)?;
        Ok(written.trim_start_matches("./").trim_end_matches('/').to_owned())
    }

    pub fn connection(&self) -> Result<Option<Connection>> {
        let Some(target) = &self.target else { return Ok(None) };
        let mut flat = Node::from_json(&serde_json::json!({"type": "duckdb"}), &target.span);
        for map in [target.get("options"), target.get("params"), Some(target)].into_iter().flatten()
        {
            map.entries()?;
            flat.overlay(map.clone());
        }
        let mut connection = Connection::read(&self.target_name, &flat)?;
        connection
            .settings
            .retain(|key, _| !["options", "params", "schema"].contains(&key.as_str()));
        Ok(Some(connection))
    }

    pub fn on_failure(&self) -> Result<Option<String>> {
        self.tree.get("on_failure").map(Node::string).transpose()
    }

    pub fn config(
        &self,
        root: &Utf8Path,
        options: &Options,
        found: &mut Diagnostics,
    ) -> Result<Config> {
        keys::warn_of_unknown(&self.tree, KEYS, found);
        found.keep(self.on_failure());
        let known = self.tree.get("environments").map_or(Ok(&[][..]), Node::entries)?;
        if options.environment.is_some()
            && !known.is_empty()
            && named(&self.tree, "environments", &self.environment).is_none()
        {
            let warning = Diagnostic::warning(format!(
                "`environments` has no `{}`, so the base target is used",
                self.environment
            ));
            found.push(warning.suggest(&self.environment, known.iter().map(|(key, _)| &key.name)));
        }
        let setting = |key| self.target.as_ref()?.get(key);
        let dialect = setting("type").map_or(Ok(Dialect::from(Engine::DuckDb)), config::dialect)?;
        let schema =
            setting("schema").map(Node::text).transpose()?.unwrap_or(match dialect.engine {
                Engine::DuckDb => "main",
                Engine::Databricks | Engine::Spark => "default",
                _ => "public",
            });
        Ok(Config {
            root: root.to_owned(),
            name: config::optional(self.tree.get("name"), Node::string, found),
            description: None,
            dialect,
            gateway: self.target_name.clone(),
            engine: Some(dialect.engine),
            default_catalog: self.connection()?.and_then(|connection| connection.catalog()),
            default_schema: Some(dialect.table_part(schema, false)),
            variables: config::layered_variables(self.tree.get("variables").into_iter(), options)?,
            environment: self.environment.clone(),
            suffixes_tables: false,
            grains: options.grains,
            lint: Lint::default(),
            ignored: Default::default(),
            same_functions: Default::default(),
            options: options.clone(),
            environment_variables: Vec::new(),
            private_variables: Vec::new(),
        })
    }
}

fn named<'a>(tree: &'a Node, section: &str, name: &str) -> Option<&'a Node> {
    let entries = tree.get(section)?.entries().ok()?;
    entries.iter().find(|(key, _)| key.name.eq_ignore_ascii_case(name)).map(|(_, node)| node)
}

fn overrides(environment: &Environment) -> Node {
    let span = SourceFile::new("environment", "LEAPSQL_").whole();
    let entry = |key: &&str| {
        let value = environment.get(&format!("LEAPSQL_{}", key.to_uppercase()))?;
        let key = Named { name: (*key).to_owned(), span: span.clone() };
        Some((key, Node { span: span.clone(), data: Data::plain(value) }))
    };
    let entries = OVERRIDDEN.iter().filter_map(entry).collect();
    Node { span, data: Data::Map(entries) }
}

/// `target`, under the entry of `targets` or `environments` that is asked for.
fn target(tree: &Node, asked: Option<&str>, environment: &str) -> Result<Option<Node>> {
    let name = asked.unwrap_or(environment);
    let of_environment = named(tree, "environments", name);
    let mut chosen =
        named(tree, "targets", name).or(of_environment.and_then(|own| own.get("target")));
    if asked.is_some() && chosen.is_none() && of_environment.is_none() {
        let sections =
            ["targets", "environments"].into_iter().filter_map(|key| tree.get(key)?.entries().ok());
        let error = Diagnostic::error(format!("`{}` has no target `{name}`", tree.span.file.path));
        return Err(error.suggest(name, sections.flatten().map(|(key, _)| &key.name)));
    }
    if let (None, None, Some(targets)) = (chosen, tree.get("target"), tree.get("targets")) {
        chosen = targets.entries()?.first().map(|(_, first)| first);
    }
    let layers = tree.get("target").into_iter().chain(chosen).cloned();
    Ok(layers.reduce(|mut base, layer| {
        base.overlay(layer);
        base
    }))
}

/// Fills in `${NAME}` where the variable is set.
fn substitute(node: &mut Node, environment: &Environment) {
    match &mut node.data {
        Data::Map(entries) => {
            entries.iter_mut().for_each(|(_, value)| substitute(value, environment))
        }
        Data::Plain(text) | Data::Quoted(text) => *text = environment.interpolate(text),
        Data::Null | Data::List(_) => {}
    }
}
