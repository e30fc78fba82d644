//! What a command that touches a warehouse works on: a bundle, and where it goes.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;

use super::flags::{CompileFlags, SelectFlag, engine, require_folder};
use super::{Failure, Outcome, output, usage};
use crate::bundle::{self, Bundle};
use crate::compile::{self, Analysis};
use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::manifest::Manifest;
use crate::runner::warehouse::{DuckDb, Settings, Warehouse};
use crate::{load, select};

const PROJECT_SIGNS: [&str; 6] =
    ["config.yaml", "config.yml", "config.py", "leapsql.yaml", "leapsql.yml", "models"];

#[derive(Args)]
pub struct TargetFlags {
    /// The folder of a project, or of a bundle such as build/postgres
    #[arg(default_value = ".", value_name = "PROJECT or BUNDLE")]
    pub folder: Utf8PathBuf,
    /// postgres://USER@HOST/DATABASE, mysql://…, trino://… or duckdb:FILE [default: the gateway's connection]
    #[arg(long)]
    pub url: Option<String>,
    /// The engine, where neither the URL nor the gateway tells
    #[arg(long, value_parser = engine)]
    pub dialect: Option<Engine>,
    #[command(flatten)]
    pub select: SelectFlag,
    #[command(flatten)]
    pub compile: CompileFlags,
}

pub struct Target {
    pub bundle: Bundle,
    pub origin: Origin,
    pub warehouse: Warehouse,
    /// The names of the models that the command is about; `None` for all.
    pub selection: Option<BTreeSet<String>>,
}

pub enum Origin {
    /// The bundle was compiled just now, and is nowhere on disk.
    Project(&'static Analysis),
    Bundle {
        folder: Utf8PathBuf,
        project: Option<Utf8PathBuf>,
    },
}

impl Origin {
    pub fn project(&self) -> Option<&Utf8Path> {
        match self {
            Self::Project(analysis) => Some(&analysis.project.config.root),
            Self::Bundle { project, .. } => project.as_deref(),
        }
    }

    /// The names of the models that the selectors match.
    pub fn select(&self, manifest: &Manifest, selectors: &[String]) -> Outcome<BTreeSet<String>> {
        Ok(match self {
            Self::Project(analysis) => {
                let models = select::select(analysis, selectors)?.into_iter();
                models.map(|id| analysis.project[id].name.to_string()).collect()
            }
            Self::Bundle { .. } => select::in_manifest(manifest, selectors)?.into_iter().collect(),
        })
    }
}

impl Target {
    pub fn selects(&self, model: &str) -> bool {
        self.selection.as_ref().is_none_or(|names| names.contains(model))
    }
}

pub fn is_project(folder: &Utf8Path) -> bool {
    !bundle::is_bundle(folder) && PROJECT_SIGNS.iter().any(|name| folder.join(name).exists())
}

/// The project that a folder is, or that holds it as `build/<dialect>`.
pub fn project_of(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let root = if bundle::is_bundle(folder) { &folder.join("../..") } else { folder };
    root.canonicalize_utf8().ok().filter(|root| is_project(root))
}

impl TargetFlags {
    /// Reads the bundle, or compiles the project for the warehouse's engine.
    pub fn open(&self, select: &SelectFlag) -> Outcome<Target> {
        require_folder(&self.folder)?;
        let asked = self.engine()?;
        let (bundle, origin) = if bundle::is_bundle(&self.folder) {
            self.read(asked)?
        } else {
            self.refuse_a_folder_of_bundles()?;
            let analysis = self.compile.analyse(&self.folder)?;
            let engine = asked.unwrap_or_else(|| compile::target(analysis));
            let selection = select.narrowed(analysis)?;
            let build =
                |found: &mut _| compile::build(analysis, engine, selection.as_deref(), found);
            (output::reporting(build)?, Origin::Project(analysis))
        };
        let manifest = &bundle.manifest;
        let mut warehouse = self.warehouse(manifest.dialect, origin.project())?;
        if let Warehouse::DuckDb(database) = &mut warehouse {
            keep_names_apart(database, manifest);
        }
        let selectors = Some(&select.selectors).filter(|selectors| !selectors.is_empty());
        let selection =
            selectors.map(|selectors| origin.select(manifest, selectors)).transpose()?;
        Ok(Target { bundle, origin, warehouse, selection })
    }

    /// The engine that the command line asks for.
    pub fn engine(&self) -> Outcome<Option<Engine>> {
        let of_url = self.url.as_deref().map(Warehouse::engine_of).transpose();
        match (of_url.map_err(Failure::Usage)?, self.dialect) {
            (Some(of_url), Some(dialect)) if of_url != dialect => Err(usage(
                format!("the URL is for {of_url}, and --dialect says {dialect}"),
                "drop --dialect",
            )),
            (of_url, dialect) => Ok(of_url.or(dialect)),
        }
    }

    fn read(&self, asked: Option<Engine>) -> Outcome<(Bundle, Origin)> {
        let folder = self.folder.clone();
        let bundle = output::reporting(|found| Bundle::read(&folder, found))?;
        let Manifest { dialect, environment, .. } = &bundle.manifest;
        let other_environment = self
            .compile
            .environment
            .as_ref()
            .is_some_and(|name| !name.eq_ignore_ascii_case(environment));
        if let Some(flag) = self.compile.needing_a_build().or(other_environment.then_some("--env"))
        {
            let message = format!("{flag} cannot change {folder}, which is built already");
            return Err(usage(
                message,
                "name the project instead, or pass the flag to `vulcanc build`",
            ));
        }
        if let Some(asked) = asked.filter(|asked| asked != dialect) {
            let message = format!("{folder} is a bundle for {dialect}, and cannot run on {asked}");
            return Err(usage(message, format!("build one for {asked}, or name the project")));
        }
        let project = project_of(&folder);
        Ok((bundle, Origin::Bundle { folder, project }))
    }

    fn refuse_a_folder_of_bundles(&self) -> Outcome {
        let mut inner = Engine::targets().map(|one| self.folder.join(one.name()));
        match inner.find(|folder| bundle::is_bundle(folder)).filter(|_| !is_project(&self.folder)) {
            Some(bundle) => Err(usage(
                format!("{} holds a bundle for each dialect", self.folder),
                format!("name one of them, as in {bundle}"),
            )),
            None => Ok(()),
        }
    }

    /// `--url` wins over the gateway of the project, if there is one.
    pub fn warehouse(&self, engine: Engine, project: Option<&Utf8Path>) -> Outcome<Warehouse> {
        let url = self.url.as_deref();
        let is_file = engine == Engine::DuckDb;
        if is_file && url.is_none() && project.is_none() {
            return Err(usage("nothing says which DuckDB file to use", "pass `--url duckdb:FILE`"));
        }
        let names_server = url.is_some() && !is_file;
        let settings = if names_server { Settings::new() } else { self.settings(engine, project)? };
        let warehouse = Warehouse::new(engine, url, settings, project.unwrap_or(".".into()))
            .map_err(if names_server { Failure::Usage } else { Failure::Fault })?;
        warehouse.ok_or_else(|| {
            let error = Diagnostic::error(format!("vulcanc has no driver for {engine}"));
            error
                .help("`vulcanc build` writes run.sql, which the engine's own client can run")
                .into()
        })
    }

    /// Empty unless the gateway's connection is for this engine.
    fn settings(&self, engine: Engine, project: Option<&Utf8Path>) -> Outcome<Settings> {
        let connection = project.map(|root| load::connection(root, &self.compile.options()));
        let Some(connection) = connection.transpose()?.flatten() else {
            return Ok(Settings::new());
        };
        let load::Connection { gateway, engine_type, settings } = connection;
        if engine_type == engine.name() || engine_type == "postgresql" && engine == Engine::Postgres
        {
            return Ok(settings);
        }
        // A platform's connection, such as a depot, names no engine and no server.
        let is_platform = engine_type.parse::<Engine>().is_err();
        let leaves_it_to_variables = engine == Engine::Postgres && self.compile.gateway.is_none();
        if self.url.is_some() || is_platform || leaves_it_to_variables {
            return Ok(Settings::new());
        }
        Err(usage(
            format!("the gateway `{gateway}` connects to {engine_type}, and this needs {engine}"),
            "choose another with --gateway, or pass --url",
        ))
    }
}

/// DuckDB names a database after its file, and then cannot tell it from a schema of that name.
fn keep_names_apart(database: &mut DuckDb, manifest: &Manifest) {
    let tables = || {
        manifest.models.iter().flat_map(|(name, entry)| {
            entry.external_tables.iter().map(String::as_str).chain([entry.table_or(name)])
        })
    };
    let is_schema = |name: &str| {
        tables()
            .filter_map(|table| table.rsplit('.').nth(1))
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    if let Some(name) = database.avoid(is_schema) {
        output::diagnostic(
            &Diagnostic::warning(format!("the database and a schema are both called `{name}`"))
                .note(format!(
                    "vulcanc opens it as `{name}_db`; other clients will find `{name}.…` ambiguous"
                ))
                .help("give the file another name"),
        );
    }
}
