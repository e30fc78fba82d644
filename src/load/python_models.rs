//! Python files under `models/`. Each function with `@model` on it is read as an SQL file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::header::Value;
use super::{Loader, files, model_file};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::expand::{DataFrameFunction, Header};
use crate::project::{Model, PythonCall, PythonFunction};
use crate::source::SourceFile;
use crate::sql::Sql;

/// Among a blueprint's values: its number among all that Python has listed.
const BLUEPRINT_NUMBER: &str = "__blueprint";

/// One file after another, since they share an interpreter.
pub fn read(loader: &Loader, paths: &[Utf8PathBuf], found: &mut Diagnostics) -> Vec<Model> {
    let mut reader = Reader { loader, files: FxHashMap::default() };
    let (mut models, reported) = (Vec::new(), RefCell::default());
    for path in paths.iter().filter(|path| files::has_extension(path, "py")) {
        let Some(file) = found.keep(reader.file(path)).filter(|it| it.text.contains("model"))
        else {
            continue;
        };
        for defined in found.keep(loader.expander.python_models(&file)).unwrap_or_default() {
            let sql = Sql::generated(defined.text, &defined.span);
            for mut model in
                found.keep(model_file::read(loader, &sql, &reported)).unwrap_or_default()
            {
                if let Some(function) = defined.function.as_ref().filter(|_| !model.failed) {
                    // The query only parted the statements before it from those after it.
                    model.body.query = None;
                    model.body.python = found.keep(reader.function(&model, function)).map(Box::new);
                }
                models.push(model);
            }
        }
    }
    found.extend(reported.into_inner());
    models
}

struct Reader<'a> {
    loader: &'a Loader<'a>,
    files: FxHashMap<Utf8PathBuf, Arc<SourceFile>>,
}

impl Reader<'_> {
    fn file(&mut self, path: &Utf8Path) -> Result<Arc<SourceFile>> {
        if !self.files.contains_key(path) {
            self.files.insert(path.into(), files::read(&self.loader.settings.config.root, path)?);
        }
        Ok(Arc::clone(&self.files[path]))
    }

    fn function(&mut self, model: &Model, function: &DataFrameFunction) -> Result<PythonFunction> {
        if model.columns.is_empty() {
            return Err(Diagnostic::error(
                "a model that gives DataFrames must declare its columns",
            )
            .at(&model.span)
            .help(r#"add `columns={"id": "int", …}`, or `is_sql=True` if it returns SQL"#));
        }
        let settings = self.loader.settings;
        let (gateway, all) = match &model.body.gateway {
            Some((name, variables)) => (name, &**variables),
            None => (&settings.config.gateway, &settings.config.variables),
        };
        let is_named =
            |name: &String| function.variables.as_ref().is_none_or(|it| it.contains(name));
        let (variables, private): (BTreeMap<_, _>, BTreeMap<_, _>) = (all.clone().into_iter())
            .partition(|(name, _)| {
                is_named(name) && !settings.config.private_variables.contains(name)
            });

        let written = &model.body.blueprint;
        let number = written.get(BLUEPRINT_NUMBER).and_then(|it| it.as_str().parse::<usize>().ok());
        let values = written.iter().filter(|(name, _)| *name != BLUEPRINT_NUMBER);
        let blueprint_values: BTreeMap<_, _> =
            values.map(|(name, sql)| (name.clone(), self.plain(model, sql))).collect();
        let inputs = serde_json::json!([function.digest, variables, blueprint_values]);
        Ok(PythonFunction {
            sources: function.sources.iter().map(|path| self.file(path)).collect::<Result<_>>()?,
            digest: crate::bundle::hash(&inputs.to_string()),
            uses_window: function.uses_window,
            call: PythonCall {
                function: function.label.clone(),
                occurrence: function.occurrence,
                blueprint: number.map(|number| number - function.first_blueprint),
                blueprint_values: if number.is_some() { BTreeMap::new() } else { blueprint_values },
                gateway: gateway.clone(),
                variables,
                private_variables: private.into_keys().collect(),
            },
        })
    }

    /// A blueprint's value as Python would have it: a number, a truth value or text.
    fn plain(&self, model: &Model, written: &Sql) -> Json {
        let (dialect, body) = (model.dialect, &model.body);
        let header = Header {
            dialect,
            blueprint: &body.blueprint,
            gateway: body.gateway.as_ref(),
            model: None,
        };
        let sql = self
            .loader
            .expander
            .header_value(written.clone(), header)
            .unwrap_or_else(|_| written.clone());
        serde_json::from_str(&sql.as_str().to_lowercase())
            .ok()
            .filter(|it: &Json| it.is_number() || it.is_boolean())
            .unwrap_or_else(|| {
                let text = Value::new(sql.clone(), dialect).and_then(|value| value.text());
                text.unwrap_or_else(|_| sql.to_string()).into()
            })
    }
}
