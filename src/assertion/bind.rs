//! Matches the arguments of a call to the parameters of a built-in.

use super::builtins::{Builtin, Parameter, Takes};
use super::{Argument, Assertion, Rule};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::project::{AssertionCall, Named};
use crate::sql::{Sql, flag, list_items};

/// Binds a call, its arguments expanded, to the built-in of that name. `None` if there is none.
pub fn bind_builtin(call: &AssertionCall, engine: Engine) -> Option<Result<Assertion>> {
    let (builtin, blocking) = Builtin::find(&call.name)?;
    Some(bind(builtin, blocking, call, engine))
}

fn bind(
    builtin: &Builtin,
    mut blocking: bool,
    call: &AssertionCall,
    engine: Engine,
) -> Result<Assertion> {
    let mut arguments = Vec::with_capacity(call.arguments.len());
    for (index, (name, value)) in call.arguments.iter().enumerate() {
        let parameter = builtin.parameter(&name.name).ok_or_else(|| unknown(builtin, name))?;
        refuse_repeat(parameter, name, &call.arguments[..index])?;
        let values = read(parameter, value, engine)?;
        if parameter.name == "blocking" {
            blocking = flag(parameter.name, &values[0])?;
        } else if parameter.takes != Takes::Bound || !is_null(&values[0]) {
            arguments.push(Argument { name: parameter.name, values });
        }
    }
    require_arguments(builtin, call, &arguments)?;
    let rule = Rule::Builtin { arguments };
    Ok(Assertion { name: call.name.clone(), span: call.span.clone(), blocking, rule })
}

fn is_null(value: &Sql) -> bool {
    value.as_str().eq_ignore_ascii_case("null")
}

fn unknown(builtin: &Builtin, name: &Named) -> Diagnostic {
    Diagnostic::error(format!("`{}` has no parameter `{}`", builtin.name, name.name))
        .at(&name.span)
        .help(format!("it takes {}", quoted_names(builtin.parameters())))
        .suggest(&name.name, builtin.parameters().flat_map(Parameter::spellings))
}

fn quoted_names<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> String {
    parameters.map(|parameter| format!("`{}`", parameter.name)).collect::<Vec<_>>().join(", ")
}

fn refuse_repeat(parameter: &Parameter, name: &Named, earlier: &[(Named, Sql)]) -> Result<()> {
    match earlier.iter().find(|(first, _)| parameter.spellings().any(|known| known == first.name)) {
        Some((first, _)) => Err(Diagnostic::error(format!("`{}` is given twice", parameter.name))
            .at(&name.span)
            .label(&first.span, "first given here")),
        None => Ok(()),
    }
}

fn require_arguments(builtin: &Builtin, call: &AssertionCall, given: &[Argument]) -> Result<()> {
    let absent = |parameter: &&Parameter| given.iter().all(|given| given.name != parameter.name);
    let mut missing = builtin.parameters().filter(|p| p.required).filter(absent).peekable();
    if let Some(first) = missing.peek() {
        let value = if first.takes.is_list() { "(…)" } else { "…" };
        let help = format!("write `{}({} := {value})`", call.name, first.name);
        let message = format!("`{}` needs {}", builtin.name, quoted_names(missing));
        return Err(Diagnostic::error(message).at(&call.span).help(help));
    }
    let mut bounds = builtin.parameters().filter(|p| p.takes == Takes::Bound).peekable();
    if bounds.peek().is_some() && bounds.all(|bound| absent(&bound)) {
        return Err(Diagnostic::error(format!("`{}` has no bounds", builtin.name))
            .at(&call.span)
            .help("give `min_v`, `max_v` or both"));
    }
    Ok(())
}

/// The expressions of one argument: at least one, and only one unless it takes a list.
fn read(parameter: &Parameter, value: &Sql, engine: Engine) -> Result<Vec<Sql>> {
    let name = parameter.name;
    let error = |message: String| Err(Diagnostic::error(message).at(&value.origin()));
    let mut values = list_items(value, engine)?;
    if values.is_empty() {
        return error(format!("`{name}` is empty"));
    }
    if values.len() > 1 && !parameter.takes.is_list() {
        return error(format!("`{name}` takes one value, and this is a list of {}", values.len()));
    }
    match parameter.takes {
        Takes::Flag => values[0] = generated(flag(name, &values[0])?.to_string(), value),
        Takes::Partition if let Some(keys) = partition_keys(&values[0]) => {
            return list_items(&generated(format!("({keys})"), value), engine);
        }
        Takes::Column | Takes::Columns | Takes::Partition => {
            values.iter_mut().for_each(|column| unquote_column(column, engine));
        }
        _ => {}
    }
    Ok(values)
}

fn generated(text: String, from: &Sql) -> Sql {
    Sql::generated(text, &from.origin())
}

/// The text of a lone string literal that has no quote in it.
fn string_content(value: &Sql) -> Option<&str> {
    value.as_str().strip_prefix('\'')?.strip_suffix('\'').filter(|text| !text.contains('\''))
}

fn partition_keys(value: &Sql) -> Option<&str> {
    let (clause, keys) =
        string_content(value)?.trim_start().split_at_checked("partition by ".len())?;
    clause.eq_ignore_ascii_case("partition by ").then_some(keys)
}

/// A string in a column's place names the column: to check the constant would check nothing.
fn unquote_column(column: &mut Sql, engine: Engine) {
    if let Some(name) = string_content(column) {
        let lower = name.to_ascii_lowercase();
        let plain = Engine::Postgres.identifier(&lower) == lower;
        *column = generated(if plain { name.to_owned() } else { engine.quoted(name) }, column);
    }
}
