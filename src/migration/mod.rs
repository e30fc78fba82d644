//! The SQL that takes a warehouse from one version of a project to another, in one transaction.
//!
//! A migration is the bundle's own scripts, after a few statements that clear their way.

mod adopt;
mod prepare;
mod scope;

use std::collections::{BTreeMap, BTreeSet};

use minijinja::context;

pub use adopt::{Adoption, Stranger};
use prepare::Preparation;

use crate::bundle::{Bundle, SETUP};
use crate::diagnostic::Diagnostics;
use crate::dialect::Engine;
use crate::diff::{Category, Diff, Effect, Snapshot};
use crate::emit::templates::{render, value};
use crate::manifest::PRODUCTION;
use crate::sql::{Lexer, TokenKind};

#[derive(Default)]
pub struct Options<'a> {
    /// The models that the run is about; all if `None`.
    pub selection: Option<&'a BTreeSet<String>>,
    /// Overrides `on_destructive_change error` and `on_additive_change error`.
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
    /// DuckDB cannot write to two catalogs in one transaction.
    pub atomic: bool,
    /// The models that it brings fully up to date, ancestors and all.
    pub settled: BTreeSet<String>,
}

pub const PREPARE: &str = "migration/prepare.sql";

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
        let changes: Vec<_> = diff
            .changes
            .iter()
            .filter(|change| change.effect != Effect::None && selected(&change.model))
            .collect();
        let mut preparations: Vec<_> =
            options.adoptions.iter().map(|adoption| Preparation::adopt(adoption, new)).collect();
        for change in changes.iter().filter(|change| change.effect != Effect::Refresh) {
            let (before, after) =
                (&old.models[change.model.as_str()], &new.models[change.model.as_str()]);
            preparations.extend(found.keep(Preparation::new(
                change,
                before,
                after,
                engine,
                options.allow_destructive,
            )));
        }

        let changed = changes.iter().map(|change| change.model.as_str());
        let scope = scope::scope(manifest, changed, selected);
        let breaks_views = changes.iter().any(|change| {
            let loses = !change.columns.dropped.is_empty() || !change.columns.retyped.is_empty();
            engine == Engine::Postgres
                && loses
                && manifest
                    .models
                    .values()
                    .any(|child| child.kind == "VIEW" && child.depends_on.contains(&change.model))
        });
        let procedures = bundle
            .files
            .get("procedures.sql")
            .zip(bundle.files.get(SETUP))
            .filter(|_| !manifest.partial);
        let context = context! {
            models => value(&preparations),
            names => serde_json::json!(Vec::from_iter(preparations.iter().map(|model| &model.name))).to_string(),
            allow_destructive => options.allow_destructive,
            procedures => procedures.and_then(|(procedures, setup)| procedures.strip_prefix(setup)),
            run_all => if manifest.environment == PRODUCTION { "run_all".into() } else { format!("run_all__{}", manifest.environment) },
        };
        let own = ["migration/begin.sql", PREPARE, "migration/finish.sql"];
        let step = |name: &str, path: &str| (name.to_owned(), path.to_owned());
        let mut steps = vec![
            step("migration: begin", own[0]),
            step("setup", SETUP),
            step("migration: prepare", own[1]),
        ];
        steps.extend(manifest.before_all.iter().map(|path| step("before_all", path)));
        steps.extend(scope.steps);
        steps.push(step("migration: finish", own[2]));
        let in_other_catalog = |name: &str| {
            new.models.get(name).is_some_and(|model| model.target.matches('.').count() > 1)
        };
        (!found.has_errors()).then(|| Self {
            dialect: engine,
            scripts: own
                .into_iter()
                .map(|path| {
                    (
                        path.to_owned(),
                        render(engine, path, context.clone()).trim_end().to_owned() + "\n",
                    )
                })
                .collect(),
            required: !preparations.is_empty() || breaks_views,
            atomic: engine != Engine::DuckDb
                || !steps.iter().any(|(name, _)| in_other_catalog(name)),
            settled: scope.settled,
            steps,
        })
    }

    /// The whole of it, for a stock client.
    pub fn sql(&self, bundle: &Bundle) -> String {
        let step = |(_, path): &(String, String)| {
            let script =
                self.scripts.get(path).or(bundle.files.get(path)).map_or("", String::as_str);
            let script = if self.atomic {
                without_transactions(script, self.dialect)
            } else {
                script.to_owned()
            };
            context! { script, is_model => path.starts_with("models/") }
        };
        let steps: Vec<_> = self.steps.iter().map(step).collect();
        render(self.dialect, "migration/whole.sql", context! { steps, atomic => self.atomic })
    }
}

/// The script that drops what `diff` lists as removed. Tables that hold history are retired first.
pub fn drop_removed(old: &Snapshot, diff: &Diff) -> String {
    let removed = diff.changes.iter().rev().filter(|change| change.category == Category::Removed);
    let versions = removed
        .filter_map(|change| old.models.get(change.model.as_str()))
        .filter(|version| !version.is_embedded());
    let models: Vec<_> = versions.map(Preparation::remove).collect();
    render(old.dialect, "migration/drop.sql", context! { models => value(&models) }) + "\n"
}

/// Less the script's own `BEGIN;` and `COMMIT;`.
fn without_transactions(script: &str, engine: Engine) -> String {
    let tokens: Vec<_> = Lexer::new(script, engine).code().collect();
    let mut out = String::with_capacity(script.len());
    let mut done = 0;
    for statement in tokens.split_inclusive(|token| token.kind == TokenKind::Semicolon) {
        if let [word, end] = statement
            && (word.is(script, "begin") || word.is(script, "commit"))
        {
            out += &script[done..word.start()];
            done = end.end() + usize::from(script[end.end()..].starts_with('\n'));
        }
    }
    out + &script[done..]
}
