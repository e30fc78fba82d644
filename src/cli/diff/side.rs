//! Turns each operand of `diff` into something that can be compared.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use super::DiffCommand;
use crate::bundle::{self, Bundle, MANIFEST, cannot};
use crate::cli::flags::SelectFlag;
use crate::cli::target::is_project;
use crate::cli::{Failure, Outcome, output, usage};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::dialect::Engine;
use crate::diff::{Deployed, Snapshot};
use crate::git::Checkout;
use crate::manifest::{Manifest, PRODUCTION};
use crate::runner::deployed;
use crate::runner::warehouse::{Access, Warehouse};
use crate::{compile, select};

pub struct Side {
    content: Content,
    engine: Engine,
    pub environment: String,
    /// What `--select` matches in it.
    pub selection: Option<BTreeSet<String>>,
}

enum Content {
    Manifest(Manifest),
    Bundle(Bundle),
    Ledger(Vec<Deployed>),
}

enum Operand<'a> {
    Manifest(Utf8PathBuf),
    Project(&'a Utf8Path),
    Commit(&'a str),
    Warehouse(&'a str, Engine),
}

/// Opens sides, each in the dialect and environment of those opened before it.
struct Opener<'a> {
    command: &'a DiffCommand,
    project: &'a Utf8Path,
    engine: Option<Engine>,
    environment: Option<String>,
}

/// OLD and NEW.
pub fn open(command: &DiffCommand) -> Outcome<(Side, Side)> {
    let own = command.project.as_deref();
    let new = command.new.as_deref().unwrap_or(own.map_or(".", Utf8Path::as_str));
    let (old, new) = (Operand::parse(&command.old)?, Operand::parse(new)?);
    if let Some(flag) =
        command.compile.needing_a_build().filter(|_| !old.is_source() && !new.is_source())
    {
        return Err(usage(
            format!("{flag} changes neither side, since both are built already"),
            "name a project",
        ));
    }
    let mut opener = Opener {
        command,
        project: own.or(new.folder()).or(old.folder()).unwrap_or(".".into()),
        engine: command.dialect.or(old.engine()).or(new.engine()),
        environment: command.compile.environment.clone(),
    };
    let (before, mut after) = match rayon::join(|| old.read(false), || new.read(command.sql)) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(failure), _) | (_, Err(failure)) => return Err(failure),
    };
    after.iter().chain(&before).for_each(|side| opener.follow(side));
    if after.is_none() && new.is_source() {
        after = Some(opener.open(&new, true)?);
    }
    let before = before.map_or_else(|| opener.open(&old, false), Ok)?;
    let mut after = after.map_or_else(|| opener.open(&new, true), Ok)?;
    if before.engine != after.engine {
        let message = format!("OLD is for {}, and NEW for {}", before.engine, after.engine);
        return Err(usage(message, "compare two of one dialect"));
    }
    after.select(&command.select)?;
    Ok((before, after))
}

impl<'a> Operand<'a> {
    fn parse(text: &'a str) -> Outcome<Self> {
        let path = Utf8Path::new(text);
        if let Some(reference) = text.strip_prefix("git:").filter(|name| !name.starts_with("//")) {
            Ok(Self::Commit(reference))
        } else if text.contains("://") || text.starts_with("duckdb:") {
            Ok(Self::Warehouse(text, Warehouse::engine_of(text).map_err(Failure::Usage)?))
        } else if bundle::is_bundle(path) {
            Ok(Self::Manifest(path.join(MANIFEST)))
        } else if is_project(path) {
            Ok(Self::Project(path))
        } else if path.exists() && !path.is_dir() && path.extension() != Some("duckdb") {
            Ok(Self::Manifest(path.to_owned()))
        } else {
            Err(usage(
                format!("`{text}` is no project, bundle or manifest"),
                "a bundle is a folder such as build/postgres; write a commit as `git:REF`, and a warehouse as `postgres://…` or `duckdb:FILE`",
            ))
        }
    }

    fn is_source(&self) -> bool {
        matches!(self, Self::Project(_) | Self::Commit(_))
    }

    fn folder(&self) -> Option<&'a Utf8Path> {
        if let Self::Project(folder) = self { Some(folder) } else { None }
    }

    fn engine(&self) -> Option<Engine> {
        if let Self::Warehouse(_, engine) = self { Some(*engine) } else { None }
    }

    /// What is built already.
    fn read(&self, with_scripts: bool) -> Outcome<Option<Side>> {
        let Self::Manifest(path) = self else { return Ok(None) };
        let is_its_bundle =
            |folder: &&Utf8Path| path.ends_with(MANIFEST) && bundle::is_bundle(folder);
        if let Some(folder) = path.parent().filter(|_| with_scripts).filter(is_its_bundle) {
            return Ok(Some(Side::of_bundle(output::reporting(|found| {
                Bundle::read(folder, found)
            })?)));
        }
        let bytes = fs::read(path).map_err(|error| cannot("read", path, &error))?;
        let manifest = Manifest::parse(&encoding_rs::UTF_8.decode(&bytes).0, path.as_str())?;
        let (engine, environment) = (manifest.dialect, manifest.environment.clone());
        Ok(Some(Side {
            content: Content::Manifest(manifest),
            engine,
            environment,
            selection: None,
        }))
    }
}

impl Opener<'_> {
    fn follow(&mut self, side: &Side) {
        self.engine.get_or_insert(side.engine);
        self.environment.get_or_insert_with(|| side.environment.clone());
    }

    fn open(&mut self, operand: &Operand, is_new: bool) -> Outcome<Side> {
        let side = match *operand {
            Operand::Project(folder) => self.compile(folder, folder.as_str(), is_new),
            Operand::Commit(reference) => self.commit(reference, is_new),
            Operand::Warehouse(url, engine) => self.ledger(url, engine),
            Operand::Manifest(_) => unreachable!("it has been read"),
        }?;
        self.follow(&side);
        Ok(side)
    }

    fn commit(&self, reference: &str, is_new: bool) -> Outcome<Side> {
        let checkout = Checkout::new(self.project, reference)?;
        if !is_project(&checkout.root) {
            let error = Diagnostic::error(format!(
                "`{reference}` has no project in the folder `{}`",
                self.project
            ));
            return Err(error.help("name the project's folder with --project").into());
        }
        // It is seldom committed, and both sides should see the same variables.
        let (dotenv, copy) = (self.project.join(".env"), checkout.root.join(".env"));
        if dotenv.is_file() && copy.symlink_metadata().is_err() {
            fs::copy(&dotenv, copy).map_err(|error| cannot("copy", &dotenv, &error))?;
        }
        self.compile(&checkout.root, &format!("git:{reference}"), is_new)
    }

    /// Only NEW is narrowed by `--select`, and only its warnings are of interest.
    fn compile(&self, root: &Utf8Path, name: &str, is_new: bool) -> Outcome<Side> {
        let options = compile::Options {
            environment: self.environment.clone(),
            ..self.command.compile.options()
        };
        let mut found = Diagnostics::default();
        let analysis = compile::analyse(root, &options, &mut found)
            .map(|analysis| &*Box::leak(Box::new(analysis)));
        let narrowed =
            analysis.filter(|_| is_new).map(|analysis| self.command.select.narrowed(analysis));
        let narrowed = narrowed.transpose()?.flatten();
        let side = analysis.and_then(|analysis| {
            let engine = self.engine.unwrap_or_else(|| compile::target(analysis));
            let bundle = compile::build(analysis, engine, narrowed.as_deref(), &mut found)?;
            let names = |ids: &Vec<_>| {
                ids.iter().map(|&id| analysis.project[id].name.to_string()).collect()
            };
            Some(Side { selection: narrowed.as_ref().map(names), ..Side::of_bundle(bundle) })
        });
        let mut found = found.sorted();
        found.retain(|finding| is_new || finding.severity == Severity::Error);
        output::diagnostics(&found);
        side.ok_or_else(|| {
            Diagnostic::error(format!("cannot compare `{name}`, which does not compile")).into()
        })
    }

    fn ledger(&self, url: &str, engine: Engine) -> Outcome<Side> {
        // The project's connection may attach further catalogs.
        let project = Some(self.project).filter(|folder| is_project(folder));
        let flags = self.command.target(self.project.to_owned(), Some(url));
        let warehouse = flags.warehouse(engine, project)?;
        let models = deployed::models(warehouse.connect(Access::Read)?.as_mut())?;
        let environment = self.environment.clone().unwrap_or_else(|| PRODUCTION.into());
        Ok(Side { content: Content::Ledger(models), engine, environment, selection: None })
    }
}

impl Side {
    fn of_bundle(bundle: Bundle) -> Self {
        let (engine, environment) = (bundle.manifest.dialect, bundle.manifest.environment.clone());
        Self { content: Content::Bundle(bundle), engine, environment, selection: None }
    }

    fn select(&mut self, flag: &SelectFlag) -> Outcome {
        if self.selection.is_none() && !flag.selectors.is_empty() {
            let (Content::Manifest(manifest) | Content::Bundle(Bundle { manifest, .. })) =
                &self.content
            else {
                return Err(usage(
                    "--select chooses from NEW, which is a warehouse",
                    "swap the sides",
                ));
            };
            self.selection =
                Some(select::in_manifest(manifest, &flag.selectors)?.into_iter().collect());
        }
        Ok(())
    }

    pub fn bundle(&self) -> Option<&Bundle> {
        if let Content::Bundle(bundle) = &self.content { Some(bundle) } else { None }
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        match &self.content {
            Content::Manifest(manifest) | Content::Bundle(Bundle { manifest, .. }) => {
                Snapshot::of_manifest(manifest)
            }
            Content::Ledger(models) => Snapshot::of_ledger(self.engine, &self.environment, models),
        }
    }
}
