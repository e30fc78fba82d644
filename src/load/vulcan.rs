//! The front end for Vulcan and SQLMesh projects.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;

use super::config::Settings;
use super::files::Folder;
use super::header::{Block, Crons, Property};
use super::notice::Notice;
use super::{audit, external, model_file, names, python_models, quality, read_each, unit_tests};
use crate::check::MISSING_TESTS;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialect::Dialect;
use crate::expand::{Expander, Header, Python};
use crate::project::{Audit, MacroFiles, Model, Project};
use crate::source::{SourceFile, Span};
use crate::sql::Sql;

/// What the readers of all files share.
pub struct Loader<'a> {
    pub settings: &'a Settings,
    pub expander: &'a Expander,
    pub crons: Crons,
    pub unused: Notice,
}

pub fn load(settings: Settings, python: Python, found: &mut Diagnostics) -> (Project, Expander) {
    let folder = Folder { root: &settings.config.root, ignored: &settings.config.ignored };
    let macros = MacroFiles {
        python: folder.read_all("macros", "py", found),
        jinja: folder.read_all("macros", "sql", found),
        starlark: Vec::new(),
    };
    let expander = Expander::new(&settings.config, &macros, python);
    let loader = Loader {
        settings: &settings,
        expander: &expander,
        crons: Crons::default(),
        unused: Notice::default(),
    };
    let paths = folder.list("models", found);
    let files = folder.read_listed(&paths, "sql", found);
    let mut models = read_each(&files, found, |file, found| {
        model_file::read(&loader, &Sql::copied(&file.whole()), found)
    });
    models.extend(python_models::read(&loader, &paths, found));
    let audits = loader.audits(folder, &mut models, found);
    models.extend(external::read(&loader, folder, found));
    names::settle(&mut models, &settings.config, found);
    let with_rules = quality::read(&loader, folder, &paths, &mut models, found);
    let others = paths.iter().map(AsRef::as_ref).filter(|path| !with_rules.contains(path));
    loader.unused.add_files(folder, others);
    loader.unused.add_models(&models);
    found.extend(loader.unused.diagnostic());
    let Settings { mut config, before_all, after_all, .. } = settings;
    if config.lint.errors.iter().chain(&config.lint.warnings).any(|rule| rule == MISSING_TESTS) {
        let tests = unit_tests::read(&config, found).into_iter();
        config.lint.tested = tests.filter_map(|test| Some(test.model?.0)).collect();
    }
    (Project { config, models, audits, macros, before_all, after_all }, expander)
}

impl Loader<'_> {
    /// A reader of `own` properties, over the project's defaults.
    pub fn block<'a>(
        &'a self,
        own: &'a [Property],
        span: &'a Span,
        dialect: Dialect,
        blueprint: &'a IndexMap<String, Sql>,
        found: &'a RefCell<Diagnostics>,
    ) -> Block<'a> {
        let scope = Header { dialect, blueprint, gateway: None, model: None };
        Block {
            own,
            defaults: &self.settings.defaults,
            span,
            expander: self.expander,
            scope,
            found,
        }
    }

    /// The audits that models may call. Standalone ones join `models`.
    fn audits(
        &self,
        folder: Folder,
        models: &mut Vec<Model>,
        found: &mut Diagnostics,
    ) -> IndexMap<String, Audit> {
        let mut audits: IndexMap<String, Audit> = IndexMap::new();
        let mut broken = Vec::new();
        let files =
            ["audits", "assertions"].map(|name| folder.read_all(name, "sql", found)).concat();
        let reported = RefCell::new(std::mem::take(found));
        for file in files {
            let defined = audit::read(self, &Sql::copied(&file.whole()), &reported);
            let mut found = reported.borrow_mut();
            let Some(defined) = found.keep(defined) else {
                broken.push(file);
                continue;
            };
            models.extend(defined.standalone);
            for audit in defined.callable {
                match audits.get(&audit.name) {
                    Some(first) => found.push(duplicate_audit(first, &audit)),
                    None => _ = audits.insert(audit.name.clone(), audit),
                }
            }
        }
        *found = reported.into_inner();
        drop_calls_into(&broken, models);
        audits
    }
}

fn duplicate_audit(first: &Audit, later: &Audit) -> Diagnostic {
    let error = Diagnostic::error(format!("two audits are named `{}`", first.name));
    error.at(&later.span).label(&first.span, "the other is here")
}

/// The build has failed already, and these calls would only be reported as unknown.
fn drop_calls_into(broken: &[Arc<SourceFile>], models: &mut [Model]) {
    for file in broken {
        let text = file.text.to_lowercase();
        for model in &mut *models {
            model.body.assertions.retain(|call| !text.contains(&call.name));
        }
    }
}
