//! The `tests` of a frontmatter, as calls of built-in assertions.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::load::yaml::{Data, Node};
use crate::project::{AssertionCall, Named};
use crate::sql::Sql;

/// One entry of the list, which may hold several tests.
pub fn assertions(entry: &Node, dialect: Dialect) -> Result<Vec<AssertionCall>> {
    let tests = entry.entries().map_err(|error| error.help("write `- not_null: [id]`"))?;
    tests.iter().map(|(test, value)| assertion(test, value, dialect)).collect()
}

fn assertion(test: &Named, value: &Node, dialect: Dialect) -> Result<AssertionCall> {
    let argument =
        |name: &str, sql| (Named { name: name.to_owned(), span: test.span.clone() }, sql);
    let named_columns = value.get("column").or(value.get("columns"));
    let each_column =
        || Ok(vec![argument("columns", columns(named_columns.unwrap_or(value), dialect)?)]);
    let (name, arguments): (_, Result<_>) =
        match (test.name.as_str(), named_columns, value.get("values")) {
            ("unique", ..) => ("unique_values", each_column()),
            ("not_null", ..) => ("not_null", each_column()),
            ("accepted_values", Some(name), Some(values)) => {
                let allowed = list(values, |value| literal(value, dialect))?;
                (
                    "accepted_values",
                    Ok(vec![
                        argument("column", column(name, dialect)?),
                        argument("is_in", allowed),
                    ]),
                )
            }
            ("accepted_values", ..) => {
                return Err(Diagnostic::error("`accepted_values` needs `column` and `values`")
                    .at(&test.span));
            }
            (other, ..) => {
                return Err(Diagnostic::error(format!("unknown test `{other}`"))
                    .at(&test.span)
                    .help("the tests are unique, not_null and accepted_values")
                    .suggest(other, ["unique", "not_null", "accepted_values"]));
            }
        };
    Ok(AssertionCall { name: name.to_owned(), span: test.span.clone(), arguments: arguments? })
}

pub fn column(name: &Node, dialect: Dialect) -> Result<Sql> {
    let normalised = dialect.column_name(name.text()?, false);
    Ok(Sql::generated(dialect.engine.identifier(&normalised), &name.span))
}

fn columns(names: &Node, dialect: Dialect) -> Result<Sql> {
    list(names, |name| column(name, dialect))
}

/// LeapSQL takes every value as text, and the engine converts a string to the column's type.
fn literal(value: &Node, dialect: Dialect) -> Result<Sql> {
    let text = match value.data {
        Data::Null => "NULL".to_owned(),
        _ => dialect.engine.string(value.text()?),
    };
    Ok(Sql::generated(text, &value.span))
}

fn list(items: &Node, item: impl Fn(&Node) -> Result<Sql>) -> Result<Sql> {
    let mut sql = Sql::generated("(", &items.span);
    for (index, each) in items.items().iter().enumerate() {
        sql.push_generated(if index == 0 { "" } else { ", " }, &items.span);
        sql.push(&item(each)?);
    }
    sql.push_generated(")", &items.span);
    Ok(sql)
}
