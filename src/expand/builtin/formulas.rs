//! Macros that write an expression.

use minijinja::context;

use super::shape::Shape;
use crate::diagnostic::{Diagnostic, Result};
use crate::expand::call::{Arguments, Call};
use crate::expand::halt::Outcome;
use crate::expand::mask::refuse_mask;
use crate::expand::scope::Scope;
use crate::expand::value::Value;
use crate::sql::{Sql, flag, list_items};

/// What stands for NULL in a surrogate key, unless the variable `surrogate_key_null` says otherwise.
const NULL_KEY: &str = "'_sqlmesh_surrogate_key_null_'";

pub fn and(scope: &Scope, call: &Call) -> Outcome<Value> {
    connect(scope, call, "AND")
}

pub fn or(scope: &Scope, call: &Call) -> Outcome<Value> {
    connect(scope, call, "OR")
}

fn connect(scope: &Scope, call: &Call, word: &str) -> Outcome<Value> {
    let (mut conditions, []) = variadic(scope, call, [])?;
    conditions.retain(|condition| !condition.as_str().eq_ignore_ascii_case("null"));
    let mut shape = Shape::default();
    let values = context! { word, conditions => shape.slots(conditions) };
    Ok(Value::One(shape.render("connective", values, scope, call)))
}

pub fn safe_add(scope: &Scope, call: &Call) -> Outcome<Value> {
    safe_sum(scope, call, "+")
}

pub fn safe_sub(scope: &Scope, call: &Call) -> Outcome<Value> {
    safe_sum(scope, call, "-")
}

fn safe_sum(scope: &Scope, call: &Call, sign: &str) -> Outcome<Value> {
    let (terms, []) = variadic(scope, call, [])?;
    let mut shape = Shape::default();
    let values = context! { sign, terms => shape.slots(at_least_one(terms, call)?) };
    Ok(Value::One(shape.render("safe_sum", values, scope, call)))
}

pub fn safe_div(scope: &Scope, call: &Call) -> Outcome<Value> {
    let [numerator, denominator] =
        call.bind(scope.arguments(call)?, ["numerator", "denominator"])?;
    let mut shape = Shape::default();
    let values = context! {
        numerator => shape.slot(call.required(numerator, "numerator")?),
        denominator => shape.slot(call.required(denominator, "denominator")?),
    };
    Ok(Value::One(shape.render("safe_div", values, scope, call)))
}

pub fn surrogate_key(scope: &Scope, call: &Call) -> Outcome<Value> {
    let (fields, [hash]) = variadic(scope, call, ["hash_function"])?;
    let null = scope.configured("surrogate_key_null", &call.span);
    let null = null.and_then(|null| null.into_argument(&call.span));
    let mut shape = Shape::default();
    let values = context! {
        fields => shape.slots(at_least_one(fields, call)?),
        null_key => shape.slot(null.unwrap_or_else(|| Sql::generated(NULL_KEY, &call.span))),
        hash => function_name(scope, hash, "MD5")?.to_uppercase(),
    };
    Ok(Value::One(shape.render("surrogate_key", values, scope, call)))
}

pub fn haversine_distance(scope: &Scope, call: &Call) -> Outcome<Value> {
    let [lat1, lon1, lat2, lon2, unit] =
        call.bind(scope.arguments(call)?, ["lat1", "lon1", "lat2", "lon2", "unit"])?;
    let mut shape = Shape::default();
    let values = context! {
        lat1 => shape.slot(call.required(lat1, "lat1")?),
        lon1 => shape.slot(call.required(lon1, "lon1")?),
        lat2 => shape.slot(call.required(lat2, "lat2")?),
        lon2 => shape.slot(call.required(lon2, "lon2")?),
        unit => one_of(scope, unit, &["mi", "km"])?,
    };
    Ok(Value::One(shape.render("haversine_distance", values, scope, call)))
}

pub fn pivot(scope: &Scope, call: &Call) -> Outcome<Value> {
    const PARAMETERS: [&str; 11] = [
        "column",
        "values",
        "alias",
        "agg",
        "cmp",
        "prefix",
        "suffix",
        "then_value",
        "else_value",
        "quote",
        "distinct",
    ];
    const COMPARISONS: &[&str] = &[
        "=", "<>", "!=", "<", "<=", ">", ">=", "LIKE", "ILIKE", "NOT LIKE", "IN", "NOT IN", "IS",
        "IS NOT",
    ];
    let [column, values, alias, agg, cmp, prefix, suffix, then, otherwise, quote, distinct] =
        call.bind(scope.arguments(call)?, PARAMETERS)?;
    let mut shape = Shape::default();
    let number = |digits| Sql::generated(digits, &call.span);
    let shared = context! {
        column => shape.slot(call.required(column, "column")?),
        aggregate => function_name(scope, agg, "SUM")?,
        comparison => one_of(scope, cmp, COMPARISONS)?,
        then_value => shape.slot(then.unwrap_or_else(|| number("1"))),
        else_value => shape.slot(otherwise.unwrap_or_else(|| number("0"))),
        distinct => flag_or(distinct, "distinct", false)?,
    };
    let naming = Naming::new(scope, prefix, suffix, flag_or(quote, "quote", true)?);
    let aliased = flag_or(alias, "alias", true)?;
    let items =
        list_items(&call.required(values, "values")?, scope.engine())?.into_iter().map(|value| {
            let alias =
                aliased.then(|| naming.alias(scope, &scope.text_of(&value), call)).transpose()?;
            let values = context! { alias, value => shape.slot(value), ..shared.clone() };
            Ok(shape.render("pivot", values, scope, call))
        });
    Ok(Value::Many(items.collect::<Result<_>>()?))
}

/// How a macro names the columns that it writes.
pub struct Naming {
    prefix: String,
    suffix: String,
    keeps_case: bool,
}

impl Naming {
    pub fn new(scope: &Scope, prefix: Option<Sql>, suffix: Option<Sql>, keeps_case: bool) -> Self {
        let text = |part: Option<Sql>| part.map(|part| scope.text_of(&part)).unwrap_or_default();
        Self { prefix: text(prefix), suffix: text(suffix), keeps_case }
    }

    pub fn alias(&self, scope: &Scope, name: &str, call: &Call) -> Result<String> {
        let name = format!("{}{name}{}", self.prefix, self.suffix);
        refuse_mask(&name, "be part of a name", &call.span)?;
        Ok(scope
            .engine()
            .identifier(&scope.dialect.column_name(&name, self.keeps_case))
            .into_owned())
    }
}

/// Any number of arguments without names, and then those with.
fn variadic<const N: usize>(
    scope: &Scope,
    call: &Call,
    names: [&str; N],
) -> Outcome<(Vec<Sql>, [Option<Sql>; N])> {
    let Arguments { positional, named } = scope.arguments(call)?;
    Ok((positional, call.bind(Arguments { positional: Vec::new(), named }, names)?))
}

pub fn at_least_one(arguments: Vec<Sql>, call: &Call) -> Result<Vec<Sql>> {
    if arguments.is_empty() { Err(call.error("is given an empty list")) } else { Ok(arguments) }
}

pub fn flag_or(argument: Option<Sql>, name: &str, default: bool) -> Result<bool> {
    argument.map_or(Ok(default), |argument| flag(name, &argument))
}

/// The choice that an argument names; the first if there is no argument.
pub fn one_of(
    scope: &Scope,
    argument: Option<Sql>,
    choices: &[&'static str],
) -> Result<&'static str> {
    let Some(argument) = argument else { return Ok(choices[0]) };
    let text = scope.text_of(&argument);
    choices.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim())).copied().ok_or_else(
        || {
            let listed =
                choices.iter().map(|choice| format!("'{choice}'")).collect::<Vec<_>>().join(", ");
            Diagnostic::error(format!("`{argument}` is not one of {listed}")).at(&argument.origin())
        },
    )
}

fn function_name(scope: &Scope, argument: Option<Sql>, default: &str) -> Result<String> {
    let Some(argument) = argument else { return Ok(default.to_owned()) };
    let name = scope.text_of(&argument);
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)) {
        return Err(Diagnostic::error(format!("`{argument}` is not a function's name"))
            .at(&argument.origin()));
    }
    Ok(name)
}
