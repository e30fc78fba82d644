//! A project in a temporary folder.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;
use vulcanc::dialect::Engine;

use super::{Outcome, Route, Warehouse, portable, vulcanc};

/// A gateway for each engine, which also sets the dialect.
const CONFIG: &str = "\
default_gateway: duckdb
gateways:
  duckdb:
    connection: {type: duckdb, database: warehouse.duckdb}
    model_defaults: {dialect: duckdb}
  postgres:
    connection: {type: postgres, database: warehouse}
    model_defaults: {dialect: postgres}
  mysql:
    connection: {type: mysql}
    model_defaults: {dialect: mysql}
  trino:
    connection: {type: trino}
    model_defaults: {dialect: trino}
  spark:
    connection: {type: spark}
    model_defaults: {dialect: spark, table_format: parquet}
";

pub struct Project {
    folder: TempDir,
    /// The engine whose quotes its SQL files get.
    requoted_for: Option<Engine>,
    pub(super) exceptions: Vec<(Engine, &'static str)>,
}

impl Project {
    /// Without even a config.
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), requoted_for: None, exceptions: vec![] }
    }

    /// With a gateway named after each engine; `duckdb` is the default.
    pub fn new() -> Self {
        Self::empty().file("config.yaml", CONFIG)
    }

    /// A copy of a folder under `fixtures/`.
    pub fn fixture(name: &str) -> Self {
        Self::copy_of(&Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name))
    }

    /// Leaves out what was built or run there.
    pub fn copy_of(root: &Utf8Path) -> Self {
        Self::empty().with_files_of(root)
    }

    /// A scenario's models, which name no dialect of their own, get the engine's quotes.
    pub(super) fn copy_for(&self, engine: Engine) -> Self {
        let config = fs::read_to_string(self.root().join("config.yaml")).unwrap_or_default();
        let adapts = portable::needs_adapting(engine) && config.starts_with(CONFIG);
        Self { requoted_for: adapts.then_some(engine), ..Self::empty() }.with_files_of(self.root())
    }

    fn with_files_of(self, root: &Utf8Path) -> Self {
        let is_source =
            |path: &Utf8Path| !path.starts_with("build") && !path.as_str().contains(".duckdb");
        for path in Self::files_under(root).into_iter().filter(|path| is_source(path)) {
            self.write(path.as_str(), fs::read(root.join(&path)).unwrap());
        }
        self
    }

    /// Relative to `root`, and sorted.
    pub fn files_under(root: &Utf8Path) -> Vec<Utf8PathBuf> {
        let entries =
            walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| file.path().strip_prefix(root).unwrap().to_str().unwrap().into()).collect()
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    /// Adds top-level keys to the config.
    pub fn config(self, yaml: &str) -> Self {
        let config = self.read("config.yaml") + yaml;
        self.file("config.yaml", config)
    }

    /// Adds `MODEL (name s.t, …` as `models/s.t.sql`, or replaces it.
    pub fn model(self, sql: &str) -> Self {
        self.write_model(sql);
        self
    }

    /// Adds enough models that never run for DuckDB's runner to share transactions.
    pub fn large(self) -> Self {
        let idle = |number| format!("MODEL (name idle.m{number}, kind EMBEDDED); SELECT 1 AS n");
        (0..16).fold(self, |project, number| project.model(&idle(number)))
    }

    pub fn write_model(&self, sql: &str) {
        let after = sql.split_once("name ").expect("a model with a name").1;
        self.write(&format!("models/{}.sql", after.split([',', ')', '\n']).next().unwrap()), sql);
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let sql = str::from_utf8(content.as_ref()).ok().filter(|_| path.extension() == Some("sql"));
        let portable = sql.filter(|sql| !sql.contains("dialect ")).zip(self.requoted_for);
        let requoted = portable.map(|(sql, engine)| portable::requoted(sql, engine));
        fs::write(path, requoted.as_ref().map_or(content.as_ref(), String::as_bytes)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        let text = fs::read_to_string(self.root().join(path));
        text.unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    pub fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.folder.path()).unwrap()
    }

    /// Runs the binary in the project's folder.
    pub fn vulcanc(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(vulcanc().current_dir(self.root()).args(arguments))
    }

    /// Builds `build/<engine>`, through the engine's gateway if the project has one.
    pub fn build(&self, engine: Engine) -> Outcome {
        let config = fs::read_to_string(self.root().join("config.yaml")).unwrap_or_default();
        let has_gateway = config.contains(&format!("\n  {engine}:\n"));
        self.vulcanc(&["build", if has_gateway { "--gateway" } else { "--dialect" }, engine.name()])
    }

    /// The manifest that the last build wrote.
    pub fn manifest(&self, engine: Engine) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("build/{engine}/manifest.json"))).unwrap()
    }

    /// Plays a test by these routes, whichever engines are chosen for scenarios.
    pub fn on_routes(&self, routes: &[Route], scenario: impl Fn(&mut Warehouse)) {
        for &route in routes {
            // The test harness shows this only beside a failure.
            eprintln!("route: {route:?}");
            scenario(&mut Warehouse::new(self, route));
        }
    }
}
