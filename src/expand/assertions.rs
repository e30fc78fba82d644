//! Binds each assertion call to what it names: an inline audit, the project's, or a built-in.

use super::halt::{Outcome, gather};
use super::model::Job;
use super::scope::{Locals, Scope, Subject};
use super::statement::unescaped;
use super::value::{Fragment, Value, lex};
use crate::assertion::{self, Assertion, Rule};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{AssertionCall, Audit, Syntax};
use crate::sql::{Sql, is_word_char};

impl<'a> Job<'a> {
    pub fn assertions(self) -> Outcome<Vec<Assertion>> {
        let calls = &self.model.body.assertions;
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        let scope = self.scope("auditing", Subject::Assertion(None))?;
        Ok(gather(calls.iter().map(|call| self.bind(call, &scope)))?
            .into_iter()
            .flatten()
            .collect())
    }

    fn audits(self) -> impl Iterator<Item = &'a Audit> {
        self.model.body.audits.iter().chain(self.project.audits.values())
    }

    /// None for an audit that is skipped.
    fn bind(self, call: &'a AssertionCall, scope: &Scope) -> Outcome<Option<Assertion>> {
        let inline = self.model.body.audits.iter().find(|audit| audit.name == call.name);
        if let Some(audit) = inline.or_else(|| self.project.audits.get(&call.name)) {
            return if audit.skip {
                Ok(None)
            } else {
                self.bind_custom(audit, call, scope).map(Some)
            };
        }
        let expanded;
        let call = if call.arguments.iter().any(|(_, value)| value.as_str().contains('@')) {
            let arguments = gather(call.arguments.iter().map(|(name, value)| {
                let value =
                    scope.evaluate_text(value, Locals::default())?.into_argument(&name.span);
                let value = value.map(|value| unescaped(value, scope.engine())).transpose()?;
                Ok(value.map(|value| (name.clone(), value)))
            }))?;
            expanded = AssertionCall {
                arguments: arguments.into_iter().flatten().collect(),
                ..call.clone()
            };
            &expanded
        } else {
            call
        };
        let built_in = assertion::bind_builtin(call, scope.engine());
        Ok(Some(built_in.unwrap_or_else(|| Err(self.unknown(call)))?))
    }

    fn unknown(self, call: &AssertionCall) -> Diagnostic {
        let custom = self.audits().map(|audit| audit.name.as_str());
        Diagnostic::error(format!("unknown assertion `{}`", call.name))
            .at(&call.span)
            .help("define it with an `AUDIT` block, in this file or under `audits/`")
            .suggest(
                &call.name,
                custom.chain(assertion::builtin_names().map(|name| -> &str { name })),
            )
    }

    fn bind_custom(
        self,
        audit: &Audit,
        call: &'a AssertionCall,
        outer: &Scope,
    ) -> Outcome<Assertion> {
        let mut scope = self.scope("auditing", Subject::Assertion(None))?;
        scope.dialect = audit.dialect;
        if !scope.variables.contains_key("condition") {
            let always = Value::One(Sql::generated("TRUE", &call.span));
            scope.values.entry("condition".to_owned()).or_insert(always);
        }
        for (name, default) in &audit.defaults {
            let value = scope.evaluate_text(default, Locals::default())?;
            scope.values.insert(name.clone(), value);
        }
        let mut blocking = audit.blocking;
        for (name, value) in &call.arguments {
            if name.name == "blocking" {
                let tokens = lex(value, outer.engine());
                blocking =
                    outer.condition(Fragment { sql: value, tokens: &tokens }, Locals::default())?;
            }
            scope.values.insert(name.name.clone(), outer.evaluate_text(value, Locals::default())?);
        }
        scope.subject = Subject::Assertion(Some(call));
        let query = scope.define_all(&audit.definitions).and_then(|()| scope.query(&audit.query));
        if !scope.shared_locals.get() && !query.as_ref().is_err_and(|halt| !halt.wants.is_empty()) {
            check_arguments(audit, call)?;
        }
        let query = query.map_err(|halt| halt.label(&call.span, "in this assertion"))?;
        Ok(Assertion {
            name: call.name.clone(),
            span: call.span.clone(),
            blocking,
            rule: Rule::Custom(query),
        })
    }
}

/// Refuses an argument that the audit never mentions.
fn check_arguments(audit: &Audit, call: &AssertionCall) -> Result<()> {
    let mut given =
        call.arguments.iter().map(|(name, _)| name).filter(|name| name.name != "blocking");
    let unused = |name: &str| !parameters(audit).any(|known| known.eq_ignore_ascii_case(name));
    let Some(name) = given.find(|name| unused(&name.name)) else { return Ok(()) };
    Err(Diagnostic::error(format!("assertion `{}` has no argument `{}`", audit.name, name.name))
        .at(&name.span)
        .label(&audit.span, "defined here")
        .help(format!("remove it, or use `@{}` in the audit's query", name.name))
        .suggest(&name.name, parameters(audit).chain(["blocking"])))
}

/// The names after an `@`, those with a default and, in Jinja, any word.
fn parameters(audit: &Audit) -> impl Iterator<Item = &str> {
    let any_word = audit.query.syntax == Syntax::Jinja;
    let texts = audit.definitions.iter().chain(audit.defaults.values()).chain([&audit.query.text]);
    let mentioned = texts.flat_map(move |sql| {
        let after_marks =
            sql.as_str().split(move |c| c == '@' || any_word && !is_word_char(c)).skip(1);
        after_marks.filter_map(move |rest| {
            rest.trim_start_matches('{').split(move |c| !is_word_char(c)).next()
        })
    });
    audit.defaults.keys().map(String::as_str).chain(mentioned)
}
