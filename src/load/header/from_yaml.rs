//! Properties given in YAML, spelt as a MODEL block would have them, so that one reader serves both.

use super::{Keys, Property, Value};
use crate::diagnostic::{Diagnostics, Result};
use crate::dialect::{Dialect, Engine};
use crate::load::yaml::{Data, Node, snake_case};
use crate::project::Named;
use crate::sql::{Lexer, Sql, TokenKind};

/// The keys whose YAML text is SQL. That of any other is a string, unless it holds a macro.
const SQL_KEYS: &[&str] = &[
    "audits",
    "assertions",
    "clustered_by",
    "column",
    "columns",
    "depends_on",
    "kind",
    "merge_filter",
    "partitioned_by",
    "references",
    "time_column",
    "unique_key",
    "when_matched",
];

pub fn properties_from_yaml<'a>(
    entries: impl IntoIterator<Item = &'a (Named, Node)>,
    keys: Keys,
    dialect: Dialect,
    found: &mut Diagnostics,
) -> Vec<Property> {
    let property = |(name, node): &(Named, Node)| {
        let key = keys.require(&snake_case(&name.name), &name.span)?;
        let mut writer = Writer { sql: Sql::generated("", &node.span), engine: dialect.engine };
        writer.property(key, node)?;
        Ok(Property { key, value: Value::new(writer.sql, dialect)? })
    };
    let given = entries.into_iter().filter(|(_, node)| !node.is_null());
    given.filter_map(|entry| found.keep(property(entry))).collect()
}

struct Writer {
    sql: Sql,
    engine: Engine,
}

impl Writer {
    fn write(&mut self, text: &str, origin: &Node) {
        self.sql.push_generated(text, &origin.span);
    }

    fn list<T>(
        &mut self,
        origin: &Node,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.write("(", origin);
        for (index, each) in items.into_iter().enumerate() {
            self.write(if index == 0 { "" } else { ", " }, origin);
            item(self, each)?;
        }
        self.write(")", origin);
        Ok(())
    }

    fn property(&mut self, key: &str, node: &Node) -> Result<()> {
        match (key, &node.data) {
            ("kind", Data::Map(_)) => self.call(node, |writer, name, value| {
                let name = snake_case(name);
                writer.write(&format!("{name} "), value);
                writer.property(&name, value)
            }),
            ("audits" | "assertions", _) => self.list(node, node.items(), Self::assertion),
            ("time_column", Data::Map(_)) => {
                let parts = ["column", "format"].map(|key| (key, node.get(key)));
                let given = parts.into_iter().filter_map(|(key, value)| Some((key, value?)));
                self.list(node, given, |writer, (key, value)| writer.property(key, value))
            }
            _ => self.value(node, SQL_KEYS.contains(&key)),
        }
    }

    /// Writes `{name: f, a: 1}` as `f (…)`.
    fn call(
        &mut self,
        map: &Node,
        argument: impl Fn(&mut Self, &str, &Node) -> Result<()>,
    ) -> Result<()> {
        let name = map.get("name").ok_or_else(|| map.error("this needs a `name`"))?;
        self.sql.push(&name.sql()?);
        let arguments =
            map.entries()?.iter().filter(|(key, value)| key.name != "name" && !value.is_null());
        self.list(map, arguments, |writer, (key, value)| argument(writer, &key.name, value))
    }

    /// An argument's text is SQL, but the members of a list of values are the values themselves.
    fn assertion(&mut self, node: &Node) -> Result<()> {
        let Data::Map(_) = node.data else { return self.value(node, true) };
        self.call(node, |writer, name, value| {
            writer.write(&format!("{} := ", writer.engine.quoted(name)), value);
            let literals =
                matches!(value.data, Data::List(_)) && matches!(name, "is_in" | "patterns");
            writer.value(value, !literals)
        })
    }

    fn value(&mut self, node: &Node, is_sql: bool) -> Result<()> {
        match &node.data {
            Data::Null => self.write("NULL", node),
            Data::List(items) => {
                self.list(node, items, |writer, item| writer.value(item, is_sql))?
            }
            Data::Map(entries) => self.list(node, entries, |writer, (key, value)| {
                let word = key.name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
                let name = if word { key.name.clone() } else { writer.engine.string(&key.name) };
                writer.sql.push_generated(&format!("{name} = "), &key.span);
                writer.value(value, is_sql)
            })?,
            Data::Plain(text) | Data::Quoted(text) => {
                if is_sql || !node.json().is_string() || self.is_macro(text) {
                    self.sql.push(&node.sql()?);
                } else {
                    self.write(&self.engine.string(text), node);
                }
            }
        }
        Ok(())
    }

    /// A whole call or variable; `@someone in sales` is text.
    fn is_macro(&self, text: &str) -> bool {
        let kinds: Vec<_> = Lexer::new(text, self.engine).map(|token| token.kind).collect();
        matches!(
            kinds[..],
            [TokenKind::Macro | TokenKind::MacroName | TokenKind::MacroString]
                | [TokenKind::Macro, TokenKind::Open, .., TokenKind::Close]
        )
    }
}
