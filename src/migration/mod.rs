//! The SQL that takes a warehouse from one version of a project to another.
//!
//! A migration is the bundle's own scripts, after a few statements that clear their way.

mod adopt;
mod overlay;
mod prepare;
pub mod rehearsal;
pub mod removal;
mod scope;
mod statements;

use std::collections::{BTreeMap, BTreeSet};

use minijinja::{Value, context};

pub use adopt::{Adoption, Retired, Stranger};
use prepare::Preparation;

use crate::bundle::{Bundle, SETUP};
use crate::capabilities::Transactions;
use crate::diagnostic::Diagnostics;
use crate::dialect::Engine;
use crate::diff::{Change, Diff, Effect, Snapshot};
use crate::emit::templates::{render, value};
use crate::manifest::PRODUCTION;
use crate::sql::Blank;

#[derive(Default)]
pub struct Options<'a> {
    /// The models that the run is about; all if `None`.
    pub selection: Option<&'a BTreeSet<String>>,
    /// Overrides the policy `error` of `on_destructive_change` and `on_additive_change`, and lets a
    /// removed view go if it stands in the way.
    pub allow_destructive: bool,
    pub adoptions: &'a [Adoption],
}

#[derive(Debug)]
pub struct Migration {
    pub dialect: Engine,
    /// Each step's name and the path of its script, in order.
    pub steps: Vec<(String, String)>,
    /// The scripts that are not the bundle's, by path.
    pub scripts: BTreeMap<String, String>,
    /// Whether the bundle would stop without it.
    pub required: bool,
    /// Only some engines can undo a change of shape, and DuckDB only within one catalog.
    pub atomic: bool,
    /// The models that it brings fully up to date, ancestors and all.
    pub settled: BTreeSet<String>,
    /// What its templates are told.
    context: Value,
}

const BEGIN: &str = "migration/begin.sql";
const PREPARE: &str = "migration/prepare.sql";
const FINISH: &str = "migration/finish.sql";

impl Migration {
    /// `None` if `found` gained an error. `new` is the snapshot of the bundle's manifest.
    pub fn derive(
        old: &Snapshot,
        new: &Snapshot,
        diff: &Diff,
        bundle: &Bundle,
        options: &Options,
        found: &mut Diagnostics,
    ) -> Option<Self> {
        let (manifest, engine) = (&bundle.manifest, bundle.manifest.dialect);
        let selected = |name: &str| options.selection.is_none_or(|names| names.contains(name));
        let deployed = |change: &&Change| change.effect != Effect::None && selected(&change.model);
        let changes: Vec<_> = diff.changes.iter().filter(deployed).collect();
        let preparations = prepare::all(old, new, &changes, options, found);
        let readers = scope::views_in_the_way(manifest, old, &changes);
        let changed = changes.iter().map(|change| change.model.as_str());
        let scope = scope::scope(manifest, changed.chain(readers.iter().copied()), selected);

        let context = template_context(old, bundle, &preparations, options);
        let own = [BEGIN, PREPARE, FINISH].into_iter().map(|path| {
            (path.to_owned(), render(engine, path, context.clone()).trim().to_owned() + "\n")
        });
        let absorbing = preparations.iter().filter_map(|model| model.absorbing_script(bundle));
        let scripts = own.chain(absorbing).chain(lenient_setup(bundle, &context)).collect();

        let step = |name: &str, path: &str| (name.to_owned(), path.to_owned());
        let mut steps = vec![
            step("migration: begin", BEGIN),
            step("setup", SETUP),
            step("migration: prepare", PREPARE),
        ];
        steps.extend(manifest.before_all.iter().map(|path| step("before_all", path)));
        steps.extend(scope.steps);
        steps.push(step("migration: finish", FINISH));
        (!found.has_errors()).then(|| Self {
            dialect: engine,
            required: !preparations.is_empty()
                || (engine.can().views_pin_columns && readers.iter().any(|name| selected(name))),
            atomic: engine.can().transactions == Transactions::Everything
                && !new.models.values().any(|model| model.has_catalog(engine)),
            settled: scope.settled,
            scripts,
            steps,
            context,
        })
    }

    /// What it first does to tables, for a person to read.
    pub fn preparation(&self) -> String {
        let context = context! { outline => true, ..self.context.clone() };
        render(self.dialect, PREPARE, context).trim().to_owned() + "\n"
    }

    /// The whole of it, for a stock client.
    pub fn sql(&self, bundle: &Bundle) -> String {
        let step = |(name, path): &(String, String)| {
            let script =
                self.scripts.get(path).or(bundle.files.get(path)).map_or("", String::as_str);
            let script = if self.atomic {
                statements::without(script, self.dialect, &[&["begin", ";"], &["commit", ";"]])
            } else {
                script.to_owned()
            };
            context! { name => name.as_str(), script, is_model => path.starts_with("models/") }
        };
        let steps: Vec<_> = self.steps.iter().map(step).collect();
        render(self.dialect, "migration/whole.sql", context! { steps, atomic => self.atomic })
    }
}

/// Where a session cannot hold the names of the models that `setup.sql` is to let pass, its text does.
fn lenient_setup(bundle: &Bundle, context: &Value) -> Option<(String, String)> {
    let engine = Some(bundle.manifest.dialect).filter(|engine| engine.can().is_lakehouse())?;
    let names = engine.string(context.get_attr("names").ok()?.as_str()?);
    Some((SETUP.into(), Blank::Migrating.fill(bundle.files.get(SETUP)?, &names)))
}

fn template_context(
    old: &Snapshot,
    bundle: &Bundle,
    preparations: &[Preparation],
    options: &Options,
) -> Value {
    let environment = bundle.manifest.environment.as_str();
    let names = serde_json::Value::from_iter(preparations.iter().map(|model| model.name));
    let installer = bundle.text("procedures.sql").filter(|_| !bundle.manifest.partial);
    let orphans = removal::orphans(old, &bundle.manifest).into_iter();
    let orphans = orphans.filter(|model| options.allow_destructive && model.is_view());
    context! {
        orphans => Value::from_iter(orphans.map(|model| model.table)),
        models => value(&preparations),
        names => names.to_string(),
        environment,
        allow_destructive => options.allow_destructive,
        procedures => installer.as_ref().zip(bundle.files.get(SETUP)).and_then(|(installer, setup)| installer.strip_prefix(setup)),
        run_all => if environment == PRODUCTION { "run_all".into() } else { format!("run_all__{environment}") },
    }
}
