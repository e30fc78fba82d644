//! What every expansion in a compilation shares.

use std::sync::Arc;

use indexmap::IndexMap;

use super::halt::{Outcome, Want};
use super::jinja::Jinja;
use super::leapsql::Starlark;
use super::python::{Python, PythonMacros, PythonModel};
use super::scope::{Locals, Scope};
use super::statement::unescaped;
use super::value::string;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::project::{Config, MacroFiles, Variables};
use crate::source::SourceFile;
use crate::sql::{Sql, TableName};
use crate::translate::TARGET_VARIABLE;

pub struct Expander {
    pub(super) gateway: String,
    pub(super) variables: Arc<Variables>,
    pub(super) default_catalog: Option<String>,
    pub(super) python_macros: PythonMacros,
    pub(super) jinja: Jinja,
    pub(super) starlark: Starlark,
}

/// What a fragment of a MODEL block can see.
#[derive(Clone, Copy)]
pub struct Header<'a> {
    pub dialect: Dialect,
    pub blueprint: &'a IndexMap<String, Sql>,
    /// As in [`crate::project::Body::gateway`].
    pub gateway: Option<&'a (String, Arc<Variables>)>,
    /// For `@this_model` and `@model_kind_name`, once the name and the kind are known.
    pub model: Option<(&'a TableName, &'a str)>,
}

impl Expander {
    pub fn new(config: &Config, macros: &MacroFiles, python: Python) -> Self {
        // A build for another dialect sets it as it does any variable.
        let mut variables = config.variables.clone();
        variables.entry(TARGET_VARIABLE.into()).or_insert(config.dialect.engine.name().into());
        Self {
            gateway: config.gateway.clone(),
            variables: Arc::new(variables),
            default_catalog: config.default_catalog.clone(),
            starlark: Starlark::new(config, &macros.starlark, python.environment()),
            python_macros: PythonMacros::new(config, &macros.python, python),
            jinja: Jinja::new(&macros.jinja),
        }
    }

    /// Expands a fragment that is a name: a variable that holds text gives that text.
    pub fn header_name(&self, fragment: Sql, header: Header) -> Result<Sql> {
        if !fragment.as_str().contains('@') {
            return Ok(fragment);
        }
        let name = self.header_value(fragment, header)?;
        let text = string(&name, header.dialect.engine);
        Ok(text.map_or_else(|| name.clone(), |text| Sql::generated(text, &name.origin())))
    }

    /// Expands a fragment that is a value: a variable that holds text gives a string. A list of
    /// results comes out with commas between them, and time variables stay.
    pub fn header_value(&self, fragment: Sql, header: Header) -> Result<Sql> {
        if !fragment.as_str().contains('@') {
            return Ok(fragment);
        }
        let value = self.at_once(|| {
            self.scope(header, "loading").evaluate_text(&fragment, Locals::default())
        })?;
        unescaped(value.joined(", ", &fragment.origin()), header.dialect.engine)
    }

    /// The models that a Python file defines.
    pub fn python_models(&self, file: &Arc<SourceFile>) -> Result<Vec<PythonModel>> {
        self.python_macros.models(file)
    }

    /// The names of the environment variables that templates have read, sorted.
    pub fn environment_read(&self) -> Vec<String> {
        self.starlark.environment_read()
    }

    pub(super) fn scope<'a>(&'a self, header: Header<'a>, stage: &'static str) -> Scope<'a> {
        let mut scope = Scope::new(self, header.dialect, stage);
        scope.model = header.model;
        scope.blueprint = Some(header.blueprint);
        if let Some((gateway, variables)) = header.gateway {
            (scope.gateway, scope.variables) = (gateway, variables);
        }
        scope
    }

    /// Runs an expansion to its end, without waiting for others to share its trips to Python.
    fn at_once<T>(&self, attempt: impl Fn() -> Outcome<T>) -> Result<T> {
        loop {
            let mut halt = match attempt() {
                Ok(value) => return Ok(value),
                Err(halt) => halt,
            };
            if !halt.errors.is_empty() {
                return Err(halt.errors.swap_remove(0));
            }
            self.python_macros.run(halt.wants.into_iter().filter_map(Want::into_request).collect());
        }
    }
}
