//! The names that every template and macro file can see.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use starlark::any::ProvidesStaticType;
use starlark::environment::{GlobalsBuilder, LibraryExtension};
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::none::NoneType;
use starlark::values::structs::AllocStruct;

use crate::diagnostic::nearest;
use crate::project::{Config, Variables};

/// What the functions below read.
#[derive(Debug, ProvidesStaticType)]
pub struct Settings {
    variables: Variables,
    /// From `.env`.
    environment: Vec<(String, String)>,
    pub read: Mutex<BTreeSet<String>>,
    environment_name: String,
    target: [(&'static str, String); 4],
}

impl Settings {
    pub fn new(config: &Config, environment: &[(String, String)]) -> Self {
        Self {
            variables: config.variables.clone(),
            environment: environment.to_vec(),
            read: Mutex::default(),
            environment_name: config.environment.clone(),
            target: [
                ("name", config.gateway.clone()),
                ("type", config.engine.unwrap_or(config.dialect.engine).to_string()),
                ("schema", config.default_schema.clone().unwrap_or_default()),
                ("database", config.default_catalog.clone().unwrap_or_default()),
            ],
        }
    }

    pub fn globals(&self) -> GlobalsBuilder {
        let mut globals =
            GlobalsBuilder::extended_by(&[LibraryExtension::Print, LibraryExtension::StructType])
                .with(functions);
        globals.set("env", self.environment_name.as_str());
        globals.set("target", AllocStruct(self.target.clone()));
        globals
    }

    fn of<'a>(eval: &Evaluator<'_, 'a, '_>) -> &'a Self {
        eval.extra
            .and_then(|extra| extra.downcast_ref())
            .expect("every evaluator is given the settings")
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        crate::python::setting(&self.environment, name)
    }
}

pub fn failure(message: String) -> starlark::Error {
    starlark::Error::new_other(std::io::Error::other(message))
}

#[starlark_module]
fn functions(builder: &mut GlobalsBuilder) {
    fn var<'v>(
        name: &str,
        default: Option<Value<'v>>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let variables = &Settings::of(eval).variables;
        let value = variables.get(&name.to_ascii_lowercase()).map(|value| eval.heap().alloc(value));
        value.or(default).ok_or_else(|| {
            failure(match nearest(name, variables.keys()) {
                Some(known) => format!("the variable `{name}` is not set; did you mean `{known}`?"),
                None => format!(
                    "the variable `{name}` is not set: pass `--var {name}=…`, or give a default"
                ),
            })
        })
    }

    fn env_get<'v>(
        name: &str,
        default: Option<Value<'v>>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let value =
            Settings::of(eval).environment_variable(name).map(|value| eval.heap().alloc(value));
        Ok(value.or(default).unwrap_or_else(Value::new_none))
    }

    fn env_require(name: &str, eval: &mut Evaluator) -> starlark::Result<String> {
        Settings::of(eval).environment_variable(name).ok_or_else(|| {
            failure(format!("the environment variable `{name}` is not set: set it, or write `env.get(\"{name}\", default)`"))
        })
    }

    fn error(message: &str) -> starlark::Result<NoneType> {
        Err(failure(message.to_owned()))
    }
}
