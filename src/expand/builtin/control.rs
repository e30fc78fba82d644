//! Macros that choose, repeat and look up.

use crate::expand::call::{Call, Lambda};
use crate::expand::halt::{Outcome, gather};
use crate::expand::mask::{masked, unmasked};
use crate::expand::scope::Scope;
use crate::expand::value::{Fragment, Value, string};
use crate::sql::{Sql, TokenKind, list_items};

pub fn var(scope: &Scope, call: &Call) -> Outcome<Value> {
    look_up(scope, call, |name| Ok(scope.configured(name, &call.span)))
}

pub fn blueprint_var(scope: &Scope, call: &Call) -> Outcome<Value> {
    look_up(scope, call, |name| scope.blueprint_value(name, &call.span))
}

fn look_up(
    scope: &Scope,
    call: &Call,
    find: impl Fn(&str) -> Outcome<Option<Value>>,
) -> Outcome<Value> {
    let [name, default] = call.bind(scope.arguments(call)?, ["var_name", "default"])?;
    let Some(name) = name.and_then(|name| string(&name, scope.engine())) else {
        let help = format!("write `@{}('name')`, or `@{0}('name', default)`", call.name);
        return Err(call.error("takes the variable's name in quotes").help(help).into());
    };
    let default = || Value::One(default.unwrap_or_else(|| Sql::generated("NULL", &call.span)));
    Ok(find(&name.to_ascii_lowercase())?.unwrap_or_else(default))
}

pub fn misplaced_def(_: &Scope, call: &Call) -> Outcome<Value> {
    let help = "put it before the query, and end it with `;`";
    Err(call.error("must be a statement of its own").help(help).into())
}

/// `@IF`. The branch that is not taken is not expanded.
pub fn choose(scope: &Scope, call: &Call) -> Outcome<Value> {
    let inside = call.inside;
    let mut commas = inside.level(0).filter(|&at| inside.kind(at) == Some(TokenKind::Comma));
    let usage = || {
        call.error("takes a condition and one or two branches")
            .help("write `@IF(condition, then, else)`")
    };
    let first = commas.next().ok_or_else(usage)?;
    let has_own_commas = starts_statement(inside, first + 1);
    let lists_actions = inside.is(first + 1, &["grant", "revoke", "alter"]);
    let mut dividers = commas.filter(|&at| {
        !has_own_commas
            || starts_statement(inside, at + 1)
                && (!lists_actions || inside.is(at + 1, &["grant", "revoke"]))
    });
    let second = dividers.next().unwrap_or(inside.tokens.len());
    let end = dividers.next().unwrap_or(inside.tokens.len());
    if end + 1 < inside.tokens.len() {
        return Err(usage().into());
    }
    let taken = scope.condition(inside.part(0..first), call.locals)?;
    scope.evaluate(
        inside.part(if taken { first + 1..second } else { end.min(second + 1)..end }),
        call.locals,
    )
}

fn starts_statement(fragment: Fragment, at: usize) -> bool {
    use TokenKind::{Macro, MacroName, QuotedName, Word};
    const VERBS: &[&str] = &[
        "with", "insert", "update", "delete", "merge", "alter", "drop", "grant", "revoke",
        "analyze", "vacuum", "truncate", "set", "copy", "call", "comment", "optimize",
    ];
    // Most of these can also be columns, as in `comment IS NULL`.
    const AFTER_COLUMN: &[&str] =
        &["as", "is", "in", "not", "like", "ilike", "between", "and", "or", "asc", "desc"];
    let has_object = matches!(fragment.kind(at + 1), Some(Word | QuotedName | Macro | MacroName));
    fragment.is(at, &["select", "create"])
        || fragment.is(at, VERBS) && has_object && !fragment.is(at + 1, AFTER_COLUMN)
}

pub fn eval(scope: &Scope, call: &Call) -> Outcome<Value> {
    let value = scope.constant(call.only_argument("an expression")?, call.locals)?;
    Ok(Value::One(Sql::generated(value.sql(scope.engine()), &call.span)))
}

pub fn each(scope: &Scope, call: &Call) -> Outcome<Value> {
    let (items, lambda) = items_and_lambda(scope, call)?;
    let results = gather(
        items.into_iter().map(|item| scope.apply(&lambda, vec![item], call, call.locals.frame)),
    )?;
    Ok(Value::Many(results.into_iter().flat_map(Value::into_items).collect()))
}

pub fn filter(scope: &Scope, call: &Call) -> Outcome<Value> {
    let (items, lambda) = items_and_lambda(scope, call)?;
    let kept = gather(items.into_iter().map(|item| {
        let test = scope.apply(&lambda, vec![item.clone()], call, call.locals.frame)?;
        let test =
            test.into_argument(&call.span).map(|test| scope.compute(&test, &call.span, true));
        Ok(test.transpose()?.is_some_and(|test| test.is_true()).then_some(item))
    }))?;
    Ok(Value::Many(kept.into_iter().flatten().collect()))
}

pub fn reduce(scope: &Scope, call: &Call) -> Outcome<Value> {
    let (items, lambda) = items_and_lambda(scope, call)?;
    let mut items = items.into_iter();
    let first = items.next().ok_or_else(|| call.error("is given an empty list"))?;
    let total = items.try_fold(first, |total, item| -> Outcome<Sql> {
        Ok(scope
            .apply(&lambda, vec![total, item], call, call.locals.frame)?
            .joined(", ", &call.span))
    });
    total.map(Value::One)
}

/// The items are one list, or else all arguments but the last.
fn items_and_lambda(scope: &Scope, call: &Call) -> Outcome<(Vec<Sql>, Lambda)> {
    let mut parts: Vec<Fragment> = call.inside.parts().collect();
    let Some(lambda) = parts.pop().and_then(Lambda::parse) else {
        let help = format!("write `@{}([a, b], x -> …)`", call.name);
        return Err(call.error("takes a list and then a lambda").help(help).into());
    };
    let values = gather(parts.into_iter().map(|part| scope.evaluate(part, call.locals)))?;
    let items = match &values[..] {
        [Value::One(list)] => list_items(list, scope.engine())?,
        _ => values.into_iter().flat_map(Value::into_items).collect(),
    };
    Ok((items, lambda))
}

/// `@SQL`: the text in a string, with variables filled in, as SQL.
pub fn sql(scope: &Scope, call: &Call) -> Outcome<Value> {
    let engine = scope.engine();
    let [text, _] = call.bind(scope.arguments(call)?, ["text", "into"])?;
    let text = call.required(text, "text")?;
    let Some(template) = string(&masked(&text, engine), engine) else {
        return Ok(Value::One(text));
    };
    let filled = scope.interpolate(&template, &call.span, call.locals, false)?;
    let sql = unmasked(Sql::generated(filled, &text.origin()), engine)?;
    scope.evaluate_text(&sql, call.locals)
}
