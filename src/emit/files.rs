//! Gathers the scripts into a bundle, with the files that run them all.

use std::collections::BTreeMap;
use std::mem::take;

use minijinja::{Value, context};
use rayon::prelude::*;

use super::procedures::{procedure, procedures};
use super::script::{Script, as_excerpt};
use super::templates::{exists, render, value};
use crate::bundle::{self, Bundle, SETUP, excerpt};
use crate::dialect::Engine;
use crate::plan::{Plan, RowSource, Step};

const PROCEDURES: &str = "procedures.sql";

/// The files that repeat the scripts, where a target has them. The largest comes first.
const REPEATERS: [&str; 3] = [PROCEDURES, "run.sql", "run.psql"];

/// These files repeat the others, so a review should show each change only there.
const GIT_ATTRIBUTES: &str =
    "* -text\nrun.sql linguist-generated\nprocedures.sql linguist-generated\n";

pub fn emit(mut plan: Plan) -> Bundle {
    let (steps, manifest) = (take(&mut plan.steps), &plan.manifest);
    let engine = manifest.dialect;
    let python = python_sources(&steps);
    let has_procedures = exists(engine, PROCEDURES);
    let listed = |script: Script| {
        let whole = excerpt(&script.path, 0..script.text.len());
        let step = context! { name => script.name.as_str(), path => script.path.as_str(), script => whole, vacuums => script.vacuums };
        let procedure = has_procedures.then(|| procedure(manifest, &script));
        ((script.path, script.text), (step, procedure))
    };
    let hook = |name, path: &Option<String>, statements| {
        Some(Script::of_statements(engine, name, path.as_ref()?, statements))
    };
    let scripts = hook("before_all", &manifest.before_all, &plan.before_all)
        .into_par_iter()
        .chain(steps.into_par_iter().map(|step| Script::of_step(engine, &step)))
        .chain(hook("after_all", &manifest.after_all, &plan.after_all));
    let ((setup, declare), (files, (steps, installed))): (_, (Vec<_>, (Vec<_>, Vec<_>))) =
        rayon::join(|| setup(engine, &plan), || scripts.map(listed).unzip());

    let whole_setup = excerpt(SETUP, 0..setup.len());
    let whole = context! { setup => whole_setup.as_str(), steps };
    let installed = Value::from_iter(installed.into_iter().flatten());
    let mut files = BTreeMap::from_iter(files);
    files.extend([(SETUP.into(), setup), (".gitattributes".into(), GIT_ATTRIBUTES.into())]);
    files.extend(python);
    let repeaters = Vec::from_iter(REPEATERS.into_iter().filter(|name| exists(engine, name)));
    let bundle = Bundle::new(plan.manifest, files, &repeaters, |manifest, name| match name {
        PROCEDURES => [&whole_setup, "\n", &procedures(manifest, &installed, &declare)].concat(),
        _ => render(engine, name, whole.clone()),
    });
    // A few values for each model, which the bundle need not wait for.
    rayon::spawn(move || drop((installed, whole, plan.declarations)));
    bundle
}

/// The files that the bundle's DataFrame models need, as they are.
fn python_sources(steps: &[Step]) -> BTreeMap<String, String> {
    let needed = steps.iter().flat_map(|step| match step {
        Step::Model(model) if let RowSource::Python(files) = &model.rows => files.as_slice(),
        _ => &[],
    });
    let files = BTreeMap::from_iter(needed.map(|file| (&file.path, &file.text))).into_iter();
    files.map(|(path, text)| (bundle::python_path(path.as_str()), text.clone())).collect()
}

/// `setup.sql`, and the part of it that declares the models, for `procedures.sql` to repeat.
fn setup(engine: Engine, plan: &Plan) -> (String, Value) {
    let selected = plan.selected.as_ref().map(|names| serde_json::json!(names).to_string());
    let declarations = value(&plan.declarations);
    let declare = Value::from(render(engine, "declare.sql", context! { declarations, selected }));
    let has_windows = plan.manifest.models.values().any(|entry| entry.has_window());
    let routines = render(engine, "routines.sql", context! { has_windows });
    let routines_hash = &bundle::hash(&routines)[..16];
    let context = context! { routines_hash, routines, schemas => value(&plan.schemas), declare => declare.clone() };
    let setup = render(engine, "setup.sql", context) + "\n";
    let declare_as_excerpt = as_excerpt(&declare, SETUP, &setup, &["$"]);
    (setup, context! { declare, declare_as_excerpt })
}
