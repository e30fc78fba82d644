//! Calls of assertions, and other lists of named values.

use super::{Block, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{AssertionCall, Kind, Named};
use crate::sql::{Sql, TokenKind};

const KEYS: &[&str] = &["audits", "assertions"];

/// The project's default assertions, where the model stores rows, and then the model's own.
pub fn assertions(block: &Block, kind: &Kind) -> Vec<AssertionCall> {
    let stored = kind.has_table();
    let block = Block { defaults: if stored { block.defaults } else { &[] }, ..*block };
    let mut calls = Vec::new();
    for item in block.all(KEYS).flat_map(Value::items) {
        let items = match item.kind_at(0) {
            Some(TokenKind::Macro) => block.keep(block.expand(&item)).map(|list| list.items()),
            _ => Some(vec![item]),
        };
        calls.extend(items.iter().flatten().filter_map(|item| block.keep(assertion_call(item))));
    }
    if let (Kind::Embedded, Some(call)) = (kind, calls.first()) {
        let error = Diagnostic::error("an EMBEDDED model has no rows of its own to check");
        block
            .report(error.at(&call.span).help("move the assertion to a model that reads this one"));
        calls.clear();
    }
    calls
}

/// Reads `name` or `name(argument := value, …)`, which may stand in a string.
fn assertion_call(call: &Value) -> Result<AssertionCall> {
    if call.len() == 1 && call.kind_at(0) == Some(TokenKind::String) {
        return assertion_call(&Value::new(call.expression()?, call.dialect())?);
    }
    let (name, rest) = (call.slice(0..1), call.skip(1));
    let named = matches!(name.kind_at(0), Some(TokenKind::Word | TokenKind::QuotedName));
    if !named || !(rest.is_empty() || rest.inside().is_some()) {
        let help = "write `not_null(columns := (a, b))`, with commas between assertions";
        return Err(call.expected("an assertion").help(help));
    }
    let arguments = named_values(&rest)?;
    Ok(AssertionCall { name: name.text()?.to_lowercase(), span: name.span(), arguments })
}

/// Reads `(name := value, …)`, with the names in lower case and without any `@`.
pub fn named_values(list: &Value) -> Result<Vec<(Named, Sql)>> {
    let named = |item: &Value| {
        let (name, value) = item.pair().map_err(|_| {
            item.expected("`name := value`")
                .help("each value needs a name, and a list needs parentheses")
        })?;
        let bare = name.text()?.trim_start_matches('@').to_lowercase();
        Ok((Named { name: bare, span: name.span() }, value.sql()))
    };
    let mut values = list.items().iter().map(named).collect::<Result<Vec<_>>>()?;
    values.shrink_to_fit();
    Ok(values)
}
