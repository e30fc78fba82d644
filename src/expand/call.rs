//! A macro call: its arguments, and which macro it means.

use super::builtin;
use super::halt::{Outcome, gather};
use super::scope::{Frame, Locals, Scope};
use super::value::{Fragment, Value};
use crate::diagnostic::{Diagnostic, Result, count};
use crate::source::Span;
use crate::sql::{Sql, Token, TokenKind, list_items};

pub struct Call<'a> {
    /// As written, without the `@`.
    pub name: &'a str,
    pub span: Span,
    /// What stands between the parentheses.
    pub inside: Fragment<'a>,
    pub locals: Locals<'a>,
}

/// A call's arguments, expanded. A list that a macro gave counts as so many arguments.
#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Sql>,
    pub named: Vec<(String, Span, Sql)>,
}

/// `x -> body` or `(x, y) -> body`.
pub struct Lambda {
    pub parameters: Vec<String>,
    span: Span,
    body: Sql,
    tokens: Vec<Token>,
}

impl<'a> Call<'a> {
    pub fn new(call: Fragment<'a>, locals: Locals<'a>) -> Self {
        Self {
            name: &call.tokens[0].text(call.text())[1..],
            span: call.span(),
            inside: call.part(2..call.tokens.len() - 1),
            locals: Locals { bare: false, ..locals },
        }
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("`@{}` {problem}", self.name)).at(&self.span)
    }

    pub fn only_argument(&self, what: &str) -> Result<Fragment<'a>> {
        match self.inside.parts().collect::<Vec<_>>()[..] {
            [argument] => Ok(argument),
            _ => Err(self.error(format!("takes one argument, {what}"))),
        }
    }

    /// Gives each parameter its argument, by position or by name.
    pub fn bind<const N: usize>(
        &self,
        arguments: Arguments,
        parameters: [&str; N],
    ) -> Result<[Option<Sql>; N]> {
        let listed = || format!("its parameters are {}", parameters.join(", "));
        if arguments.positional.len() > N {
            return Err(self.error("is given too many arguments").help(listed()));
        }
        let mut positional = arguments.positional.into_iter();
        let mut bound = parameters.map(|_| positional.next());
        for (name, span, value) in arguments.named {
            let error = |problem| {
                Diagnostic::error(format!("`@{}` {problem} `{name}`", self.name)).at(&span)
            };
            let Some(index) = parameters.iter().position(|known| known.eq_ignore_ascii_case(&name))
            else {
                return Err(error("has no parameter").help(listed()).suggest(&name, parameters));
            };
            if bound[index].replace(value).is_some() {
                return Err(error("is given two values for"));
            }
        }
        Ok(bound)
    }

    pub fn required(&self, argument: Option<Sql>, name: &str) -> Result<Sql> {
        argument.ok_or_else(|| self.error(format!("needs the argument `{name}`")))
    }
}

impl Lambda {
    pub fn parse(fragment: Fragment) -> Option<Self> {
        let arrow = fragment.tokens.first().map(|_| fragment.step(0))?;
        if !fragment.is(arrow, &["->"]) || arrow + 1 == fragment.tokens.len() {
            return None;
        }
        let head = fragment.part(if arrow == 1 { 0..1 } else { 1..arrow - 1 });
        let parameters = head.parts().map(|part| match part.tokens {
            [name] if matches!(name.kind, TokenKind::Word | TokenKind::Macro) => {
                Some(name.text(part.text()).trim_start_matches('@').to_owned())
            }
            _ => None,
        });
        Some(Self {
            parameters: parameters.collect::<Option<_>>()?,
            span: fragment.span(),
            body: fragment.sql.clone(),
            tokens: fragment.tokens[arrow + 1..].to_vec(),
        })
    }
}

impl Scope<'_> {
    pub fn call(&self, call: &Call) -> Outcome<Value> {
        let name = call.name.to_ascii_lowercase();
        if let Some(function) = self.functions.get(&name) {
            return self.call_function(function, call);
        }
        match builtin::named(&name).filter(|_| !self.expander.python_macros.redefines(&name)) {
            Some(built_in) => built_in(self, call),
            None => self.call_python(call),
        }
    }

    fn call_function(&self, function: &Lambda, call: &Call) -> Outcome<Value> {
        let arguments = self.arguments(call)?;
        let mut values = arguments.positional;
        for parameter in function.parameters.iter().skip(values.len()) {
            let named =
                arguments.named.iter().find(|(name, ..)| name.eq_ignore_ascii_case(parameter));
            values.extend(named.map(|(.., value)| value.clone()));
        }
        let result = self.apply(function, values, call, None);
        result.map_err(|halt| halt.label(&call.span, "in this call"))
    }

    /// Expands a lambda's body. One tuple may hold the values of several parameters.
    pub fn apply(
        &self,
        lambda: &Lambda,
        mut values: Vec<Sql>,
        call: &Call,
        outer: Option<&Frame>,
    ) -> Outcome<Value> {
        let wanted = lambda.parameters.len();
        if wanted > 1 && values.len() == 1 {
            values = list_items(&values[0], self.engine())?;
        }
        if values.len() != wanted {
            let problem = format!(
                "has {} to give to {}",
                count(values.len(), "value"),
                count(wanted, "parameter")
            );
            return Err(call.error(problem).label(&lambda.span, "defined here").into());
        }
        let frame = Frame { names: &lambda.parameters, values: &values, outer };
        let locals = Locals { frame: Some(&frame), bare: true, ..call.locals };
        let body = Fragment { sql: &lambda.body, tokens: &lambda.tokens };
        self.limited(&call.span, || self.evaluate(body, locals))
    }

    pub fn arguments(&self, call: &Call) -> Outcome<Arguments> {
        let parts = gather(call.inside.parts().map(|part| {
            let name = part.tokens[0].name(part.text()).filter(|_| part.is(1, &[":=", "=>"]));
            let value =
                self.evaluate(part.from(if name.is_some() { 2 } else { 0 }), call.locals)?;
            Ok((name, part, value))
        }))?;
        let mut arguments = Arguments::default();
        for (name, part, value) in parts {
            match name {
                Some((name, _)) => {
                    let span = part.part(0..1).span();
                    let value = value.into_argument(&span);
                    arguments.named.extend(value.map(|value| (name.into_owned(), span, value)));
                }
                None if arguments.named.is_empty() => {
                    arguments.positional.extend(value.into_items())
                }
                None => {
                    let message = "an argument without a name cannot follow one with a name";
                    return Err(Diagnostic::error(message).at(&part.span()).into());
                }
            }
        }
        Ok(arguments)
    }
}
