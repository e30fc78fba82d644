//! Gathers the scripts into a bundle, with the files that run them all.

use std::collections::BTreeMap;

use minijinja::{Value, context};
use rayon::prelude::*;

use super::procedures::procedures;
use super::script::Script;
use super::templates::{exists, render, value};
use crate::bundle::{self, Bundle, MANIFEST};
use crate::compile::Analysis;
use crate::plan::Plan;

/// These files repeat the others, so a review should show each change only there.
const GIT_ATTRIBUTES: &str =
    "* -text\nrun.sql linguist-generated\nprocedures.sql linguist-generated\n";

pub fn emit(analysis: &Analysis, plan: Plan) -> Bundle {
    let engine = plan.manifest.dialect;
    let hook = |name, path: &Option<String>, statements| {
        Some(Script::of_statements(engine, name, path.as_ref()?, statements))
    };
    let mut scripts =
        Vec::from_iter(hook("before_all", &plan.manifest.before_all, &plan.before_all));
    scripts.par_extend(plan.steps.par_iter().map(|step| Script::of_step(analysis, engine, step)));
    scripts.extend(hook("after_all", &plan.manifest.after_all, &plan.after_all));

    let selected = plan.selected.as_ref().map(|names| serde_json::json!(names).to_string());
    let declare = Value::from(render(
        engine,
        "declare.sql",
        context! { declarations => value(&plan.declarations), selected },
    ));
    let routines = render(engine, "routines.sql", context! {});
    let routines_hash = &bundle::hash(&routines)[..16];
    let setup = render(
        engine,
        "setup.sql",
        context! { routines_hash, routines, schemas => value(&plan.schemas), declare => declare.clone() },
    ) + "\n";

    let step = |script: &Script| context! { name => script.name.as_str(), path => script.path.as_str(), script => script.text.clone(), vacuums => script.vacuums };
    let whole =
        context! { setup => setup.as_str(), steps => Value::from_iter(scripts.iter().map(step)) };
    let run_files = || {
        ["run.sql", "run.psql"]
            .into_iter()
            .filter(|name| exists(engine, name))
            .map(|name| (name.to_owned(), render(engine, name, whole.clone())))
    };
    let installer = || {
        exists(engine, "procedures.sql")
            .then(|| format!("{setup}\n{}", procedures(&plan, &scripts, declare)))
    };
    let (mut files, installer): (BTreeMap<_, _>, _) =
        rayon::join(|| run_files().collect(), installer);
    files.extend(installer.map(|text| ("procedures.sql".into(), text)));
    files.extend(scripts.into_iter().map(|script| (script.path, script.text.to_string())));
    files.extend([("setup.sql".into(), setup), (".gitattributes".into(), GIT_ATTRIBUTES.into())]);

    let mut manifest = plan.manifest;
    manifest.files =
        files.par_iter().map(|(path, text)| (path.clone(), bundle::hash(text))).collect();
    files.insert(
        MANIFEST.into(),
        serde_json::to_string_pretty(&manifest).expect("a manifest has only string keys") + "\n",
    );
    Bundle { manifest, files }
}
