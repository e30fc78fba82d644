//! The names that a macro can see, and the limits on what it may do.

use std::cell::Cell;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Expander;
use super::call::Lambda;
use super::columns::Tables;
use super::halt::{Halt, Outcome};
use super::value::{Value, literal};
use crate::diagnostic::Diagnostic;
use crate::dialect::{Dialect, Engine};
use crate::project::{AssertionCall, Variables};
use crate::source::Span;
use crate::sql::{Bound, Sql, THIS_MODEL, TableName, TimeVariable};

const MAX_DEPTH: usize = 100;
const MAX_USES: usize = 200_000;
/// The most that the macros of one model may write, counting what they hand to each other.
pub const MAX_OUTPUT: usize = 64 << 20;

/// One model, or the project's own statements, at one `@runtime_stage`.
pub struct Scope<'a> {
    pub expander: &'a Expander,
    /// None while the project is loading.
    pub tables: Option<&'a Tables<'a>>,
    pub dialect: Dialect,
    pub stage: &'static str,
    pub subject: Subject<'a>,
    /// The model's name and its kind's.
    pub model: Option<(&'a TableName, &'a str)>,
    pub blueprint: Option<&'a IndexMap<String, Sql>>,
    pub gateway: &'a str,
    pub variables: &'a Arc<Variables>,
    /// From `@DEF`, and an assertion's arguments.
    pub values: IndexMap<String, Value>,
    pub functions: IndexMap<String, Lambda>,
    /// Whether a Python macro was handed all of `values`, and so may have used any.
    pub shared_locals: Cell<bool>,
    depth: Cell<usize>,
    uses: Cell<usize>,
    output: Cell<usize>,
}

/// What is being expanded, where that changes the meaning of a name.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Statement,
    /// The query of a kind that loads no time window.
    WholeQuery,
    /// The arguments of an assertion, or the query of the one that is called.
    Assertion(Option<&'a AssertionCall>),
}

/// The parameters of the lambdas around a place.
#[derive(Clone, Copy, Default)]
pub struct Locals<'a> {
    pub frame: Option<&'a Frame<'a>>,
    /// Whether a parameter may be written without its `@`, which it may not in a nested call.
    pub bare: bool,
    /// The blueprint value being expanded. In it, its own name means the variable that it shadows.
    pub blueprint_name: Option<&'a str>,
}

pub struct Frame<'a> {
    pub names: &'a [String],
    pub values: &'a [Sql],
    pub outer: Option<&'a Frame<'a>>,
}

impl<'a> Locals<'a> {
    pub fn parameters(self) -> impl Iterator<Item = (&'a String, &'a Sql)> {
        let frames = std::iter::successors(self.frame, |frame| frame.outer);
        frames.flat_map(|frame| frame.names.iter().zip(frame.values))
    }

    pub fn get(self, name: &str) -> Option<&'a Sql> {
        self.parameters()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }
}

impl<'a> Scope<'a> {
    pub fn new(expander: &'a Expander, dialect: Dialect, stage: &'static str) -> Self {
        Self {
            expander,
            tables: None,
            dialect,
            stage,
            subject: Subject::Statement,
            model: None,
            blueprint: None,
            gateway: &expander.gateway,
            variables: &expander.variables,
            values: IndexMap::new(),
            functions: IndexMap::new(),
            shared_locals: Cell::new(false),
            depth: Cell::new(0),
            uses: Cell::new(0),
            output: Cell::new(0),
        }
    }

    pub fn engine(&self) -> Engine {
        self.dialect.engine
    }

    /// Runs one macro, within the limits that stop a runaway.
    pub fn limited(&self, span: &Span, run: impl FnOnce() -> Outcome<Value>) -> Outcome<Value> {
        let runaway = |message: String| {
            let help = "look for a macro that calls itself, or one that doubles its input";
            Err(Halt::runaway(Diagnostic::error(message).at(span).help(help)))
        };
        if self.depth.get() == MAX_DEPTH {
            return runaway(format!("macros nest more than {MAX_DEPTH} deep"));
        }
        if self.uses.replace(self.uses.get() + 1) >= MAX_USES {
            return runaway(format!("macros are used more than {MAX_USES} times in one model"));
        }
        self.depth.set(self.depth.get() + 1);
        let value = run();
        self.depth.set(self.depth.get() - 1);
        let value = value?;
        let size: usize = value.items().iter().map(|item| item.as_str().len()).sum();
        self.output.set(self.output.get() + size);
        if self.output.get() > MAX_OUTPUT {
            return runaway(format!("macros write more than {} MB of SQL", MAX_OUTPUT >> 20));
        }
        Ok(value)
    }

    /// The value of a variable, by its name in any case. None if there is no such variable.
    pub fn variable(&self, name: &str, span: &Span, locals: Locals) -> Outcome<Option<Value>> {
        if let Some(value) = locals.get(name) {
            return Ok(Some(Value::One(value.clone())));
        }
        let name = name.to_ascii_lowercase();
        if let Some(value) = self.values.get(&name) {
            return Ok(Some(value.clone().into_argument(span).map_or(Value::NOTHING, Value::One)));
        }
        if let Some(text) = self.built_in(&name, span)? {
            return Ok(Some(Value::One(Sql::generated(text, span))));
        }
        if locals.blueprint_name != Some(&name)
            && let Some(value) = self.blueprint_value(&name, span)?
        {
            return Ok(Some(value));
        }
        Ok(self.configured(&name, span))
    }

    pub fn blueprint_value(&self, name: &str, span: &Span) -> Outcome<Option<Value>> {
        let Some(value) = self.blueprint.and_then(|values| values.get(name)) else {
            return Ok(None);
        };
        let locals = Locals { blueprint_name: Some(name), ..Locals::default() };
        self.limited(span, || self.evaluate_text(value, locals)).map(Some)
    }

    /// A variable from the config, by its lower-case name.
    pub fn configured(&self, name: &str, span: &Span) -> Option<Value> {
        let text = match self.variables.get(name) {
            Some(value) => literal(value, self.engine()),
            None if name == "gateway" => self.engine().string(self.gateway),
            None => return None,
        };
        Some(Value::One(Sql::generated(text, span)))
    }

    fn built_in(&self, name: &str, span: &Span) -> Outcome<Option<String>> {
        let engine = self.engine();
        if let Some(variable) = TimeVariable::parse(name) {
            if self.has(variable) {
                return Ok(Some(format!("@{variable}")));
            }
            let shadowed = self.variables.contains_key(name)
                || self.blueprint.is_some_and(|values| values.contains_key(name));
            return if shadowed { Ok(None) } else { Err(self.no_window(name, span).into()) };
        }
        Ok(match name {
            "this_model" => self.model.map(|(name, _)| match self.subject {
                Subject::Assertion(_) => THIS_MODEL.to_owned(),
                _ => name.sql(engine),
            }),
            "model_kind_name" => self.model.map(|(_, kind)| engine.string(kind)),
            "runtime_stage" => Some(engine.string(self.stage)),
            "default_catalog" => {
                Some(literal(&self.expander.default_catalog.clone().into(), engine))
            }
            _ => None,
        })
    }

    pub fn has(&self, variable: TimeVariable) -> bool {
        variable.bound == Bound::Execution || !matches!(self.subject, Subject::WholeQuery)
    }

    pub fn no_window(&self, name: &str, span: &Span) -> Diagnostic {
        let kind = self.model.map_or("", |(_, kind)| kind);
        let form = name.split_once('_').map_or("ds", |(_, form)| form);
        Diagnostic::error(format!("`@{name}` has no value in a {kind} model"))
            .at(span)
            .note("only an incremental model loads a window of time")
            .help(format!(
                "use `@execution_{form}` for the time of the run, or make the kind INCREMENTAL_BY_TIME_RANGE"
            ))
    }

    pub fn undefined(&self, name: &str, span: &Span, locals: Locals) -> Diagnostic {
        let error = match self.subject {
            Subject::Assertion(Some(call)) => {
                Diagnostic::error(format!("assertion `{}` needs the argument `{name}`", call.name))
                    .at(&call.span)
                    .label(span, "used here")
                    .help(format!("write `{}({name} := …)`, or give it a default", call.name))
            }
            _ => Diagnostic::error(format!("unknown variable `@{name}`")).at(span).help(format!(
                "define it under `variables` in the config or with `@DEF`; write `\\@{name}` if it is the engine's own"
            )),
        };
        let known = self.variable_names(locals);
        let prefix = known.iter().find(|known| {
            name.strip_prefix(known.as_str()).is_some_and(|rest| rest.starts_with('_'))
        });
        match (name.to_ascii_lowercase().as_str(), prefix) {
            ("this_env" | "schemas" | "views", _) => {
                error.help("it has a value only in `before_all` and `after_all`")
            }
            ("this_model", _) => error.help("it has a value only in a model and in its assertions"),
            (_, Some(prefix)) => error
                .help(format!("to join `@{prefix}` to other text, write `@{{{prefix}}}`"))
                .suggest(&format!("@{name}"), known.iter().map(|known| format!("@{known}"))),
            _ => error.suggest(&format!("@{name}"), known.iter().map(|known| format!("@{known}"))),
        }
    }

    fn variable_names(&self, locals: Locals) -> Vec<String> {
        let built_in = ["this_model", "gateway", "runtime_stage", "default_catalog"];
        (locals.parameters().map(|(name, _)| name))
            .chain(self.values.keys())
            .chain(self.blueprint.into_iter().flat_map(IndexMap::keys))
            .chain(self.variables.keys())
            .cloned()
            .chain(built_in.map(String::from))
            .chain(TimeVariable::all().map(|variable| variable.to_string()))
            .collect()
    }
}
