//! Calls a Python macro, and answers the questions that it asks on the way.

use std::sync::Arc;

use serde_json::json;

use super::arguments::{Pieces, describe};
use super::protocol::{Argument, Question, Reply, Request, Topic};
use crate::diagnostic::Diagnostic;
use crate::expand::builtin;
use crate::expand::call::{Arguments, Call};
use crate::expand::halt::{Halt, Outcome, Want, gather};
use crate::expand::mask::{masked, unmasked};
use crate::expand::scope::{Locals, Scope, Subject};
use crate::expand::value::{Fragment, Value};
use crate::project::SEED_MARKER;
use crate::sql::{Sql, tokenize};

const MAX_QUESTIONS: usize = 1_000;
/// How the name of the macro behind a Python model starts.
const MODEL_QUERY: &str = "__query";

impl Scope<'_> {
    pub fn call_python(&self, call: &Call) -> Outcome<Value> {
        if !self.expander.python_macros.has_macros && !call.name.starts_with(MODEL_QUERY) {
            return Err(self.unknown_macro(call, Vec::new()).into());
        }
        let arguments = self.arguments(call)?;
        let given =
            arguments.positional.iter().chain(arguments.named.iter().map(|(.., value)| value));
        let pieces = Pieces::new(given, self.engine());
        let mut loose = Vec::new();
        let mut value = self.python_result(call, &arguments, &pieces, &[], &mut loose)?;
        // Text in the result that looks like an argument may not be one. So the parentheses go
        // around the argument itself, and the macro puts them where they belong.
        if !loose.is_empty() {
            value = self.python_result(call, &arguments, &pieces, &loose, &mut Vec::new())?;
        }
        self.expand_result(value, call)
    }

    fn python_result(
        &self,
        call: &Call,
        arguments: &Arguments,
        pieces: &Pieces,
        grouped: &[String],
        loose: &mut Vec<String>,
    ) -> Outcome<Value> {
        let engine = self.engine();
        let mut restore = |text: String| -> Outcome<Option<Sql>> {
            let sql = unmasked(Sql::generated(text, &call.span), engine)?;
            let tokens = tokenize(&sql, engine).map_err(|error| {
                call.error(format!(
                    "returns SQL in which {}",
                    error.message.replacen("this ", "a ", 1)
                ))
                .note(format!("it returned: {:.300}", sql.as_str()))
            })?;
            let result = Fragment { sql: &sql, tokens: &tokens };
            Ok((!tokens.is_empty()).then(|| pieces.restore(result, grouped, loose, engine)))
        };
        match self.converse(call, arguments, grouped)? {
            Reply::One(text) => Ok(restore(text)?.map_or(Value::NOTHING, Value::One)),
            Reply::Many(texts) => Ok(Value::Many(
                gather(texts.into_iter().map(restore))?.into_iter().flatten().collect(),
            )),
            Reply::Unknown(known) => Err(self.unknown_macro(call, known).into()),
            fault => {
                let subject = match call.name.starts_with(MODEL_QUERY) {
                    true => "this model's function".to_owned(),
                    false => format!("`@{}`", call.name),
                };
                Err(self
                    .expander
                    .python_macros
                    .error(fault, &subject, Some(&call.span), &call.span.file)
                    .into())
            }
        }
    }

    /// A result may call macros in its turn.
    fn expand_result(&self, value: Value, call: &Call) -> Outcome<Value> {
        let expand = |sql: Sql| match sql.as_str().contains('@') {
            true => self.evaluate_text(&sql, call.locals),
            false => Ok(Value::One(sql)),
        };
        match value {
            Value::One(sql) => expand(sql),
            Value::Many(items) => Ok(Value::Many(
                gather(items.into_iter().map(expand))?
                    .into_iter()
                    .flat_map(Value::into_items)
                    .collect(),
            )),
        }
    }

    /// The reply that ends the call, after any number of questions.
    fn converse(&self, call: &Call, arguments: &Arguments, grouped: &[String]) -> Outcome<Reply> {
        let describe = |sql: &Sql| match (describe(sql, grouped, self.engine()), self.model) {
            (Argument(text, "path", table), Some((model, _)))
                if text.ends_with(&model.table) && text == model.sql(self.engine()) =>
            {
                Argument(text, "model", table)
            }
            (argument, _) => argument,
        };
        let own_gateway = !Arc::ptr_eq(self.variables, &self.expander.variables);
        let mut request = Request {
            call: call.name,
            dialect: self.engine().name(),
            stage: self.stage,
            arguments: arguments.positional.iter().map(describe).collect(),
            named: arguments
                .named
                .iter()
                .map(|(name, _, value)| (name.as_str(), describe(value)))
                .collect(),
            gateway: own_gateway.then_some((self.gateway, self.variables)),
            answers: Vec::new(),
        };
        while request.answers.len() < MAX_QUESTIONS {
            let text = serde_json::to_string(&request).expect("a request is plain data");
            match self.expander.python_macros.reply(&text).ok_or(Want::Python(text))? {
                Reply::Question(question) => {
                    let answer = self.answer(&question, call)?;
                    request.answers.push((question, answer));
                }
                reply => return Ok(reply),
            }
        }
        Err(Halt::runaway(
            call.error(format!("asks its evaluator more than {MAX_QUESTIONS} things")),
        ))
    }

    fn answer(&self, Question(topic, text): &Question, call: &Call) -> Outcome<serde_json::Value> {
        let (engine, span) = (self.engine(), &call.span);
        let sql = || unmasked(Sql::generated(text, span), engine);
        Ok(match topic {
            Topic::Locals => self.locals_for_python(call)?,
            Topic::Columns => {
                let columns = self.columns(&sql()?)?.iter();
                columns
                    .map(|column| {
                        json!([column.name, column.data_type.as_ref().map(|t| t.sql(engine))])
                    })
                    .collect()
            }
            Topic::Expansion => {
                let value = self.evaluate_text(&sql()?, call.locals)?;
                value.items().iter().map(|item| masked(item, engine).to_string()).collect()
            }
            Topic::Template => self.interpolate(text, span, call.locals, false)?.into(),
            Topic::Constant => {
                let expanded = self.evaluate_text(&sql()?, call.locals)?.joined(", ", span);
                let value = Sql::generated(self.compute(&expanded, span, true)?.sql(engine), span);
                json!(describe(&value, &[], engine))
            }
        })
    }

    fn locals_for_python(&self, call: &Call) -> Outcome<serde_json::Value> {
        self.shared_locals.set(true);
        let described = |name: &str| -> Outcome<_> {
            let value =
                self.variable(name, &call.span, Locals { blueprint_name: None, ..call.locals })?;
            let value = value.and_then(|value| value.into_argument(&call.span));
            Ok((name.to_owned(), json!(value.map(|value| describe(&value, &[], self.engine())))))
        };
        let object = |names: &mut dyn Iterator<Item = &str>| -> Outcome<serde_json::Map<_, _>> {
            Ok(gather(names.map(described))?.into_iter().collect())
        };
        let defined = self.values.keys().chain(call.locals.parameters().map(|(name, _)| name));
        let blueprint = self.blueprint.into_iter().flat_map(|values| values.keys());
        let others = blueprint.filter(|name| call.locals.blueprint_name != Some(name));
        Ok(json!({
            "values": object(&mut defined.map(String::as_str).chain(["this_model", "model_kind_name"]))?,
            "blueprint": object(&mut others.map(String::as_str))?,
            "model": self.model.map(|(name, _)| name.sql(self.engine())),
            "window": !matches!(self.subject, Subject::WholeQuery),
        }))
    }

    fn unknown_macro(&self, call: &Call, python: Vec<String>) -> Diagnostic {
        if call.name.eq_ignore_ascii_case("insert_seed") {
            let error = Diagnostic::error(format!("`{SEED_MARKER}` cannot stand here"));
            return error.at(&call.span).help("write it once in a seed, as a statement of its own");
        }
        let known = python.into_iter().chain(self.functions.keys().cloned());
        let known =
            known.chain(builtin::names().map(str::to_uppercase)).map(|name| format!("@{name}"));
        Diagnostic::error(format!("unknown macro `@{}`", call.name))
            .at(&call.span)
            .help("define it with `@DEF`, or in a Python file under `macros/`")
            .suggest(&format!("@{}", call.name), known)
    }
}
