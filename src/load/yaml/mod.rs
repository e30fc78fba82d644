//! YAML as a tree that knows where each value is written.

mod read;

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Result};
use crate::project::Named;
use crate::source::Span;
use crate::sql::Sql;

pub use read::{parse, parse_located, parse_loosely};

#[derive(Clone)]
pub struct Node {
    pub span: Span,
    pub data: Data,
}

#[derive(Clone)]
pub enum Data {
    Null,
    /// Written without quotes, so it may be a number or a truth value.
    Plain(String),
    Quoted(String),
    List(Vec<Node>),
    Map(Vec<(Named, Node)>),
}

impl Data {
    pub fn plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            _ => Self::Plain(text.to_owned()),
        }
    }
}

impl Node {
    /// A tree whose every value is reported at `span`.
    pub fn from_json(value: &Json, span: &Span) -> Self {
        let entry = |(name, value): (&String, _)| {
            (Named { name: name.clone(), span: span.clone() }, Self::from_json(value, span))
        };
        let data = match value {
            Json::Null => Data::Null,
            Json::String(text) => Data::Quoted(text.clone()),
            Json::Array(items) => {
                Data::List(items.iter().map(|v| Self::from_json(v, span)).collect())
            }
            Json::Object(map) => Data::Map(map.iter().map(entry).collect()),
            other => Data::Plain(other.to_string()),
        };
        Self { span: span.clone(), data }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(&self.span)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    /// The value of a setting, whether its key is in snake or camel case. An empty one is absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Data::Map(entries) = &self.data else { return None };
        let found = entries.iter().find(|(own, _)| snake_case(&own.name) == key);
        found.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    pub fn entries(&self) -> Result<&[(Named, Node)]> {
        match &self.data {
            Data::Map(entries) => Ok(entries),
            Data::Null => Ok(&[]),
            _ => Err(self.error("expected a map here").help("write `key: value`, one to a line")),
        }
    }

    /// The members of a list. Any other value is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            Data::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &self.data {
            Data::Plain(text) | Data::Quoted(text) => Ok(text),
            Data::Map(_) => Err(self
                .error("expected text here, and found a map")
                .help("put quotes around text that holds `: ` or starts with `{`")),
            _ => Err(self.error("expected text here")),
        }
    }

    pub fn string(&self) -> Result<String> {
        self.text().map(str::to_owned)
    }

    pub fn strings(&self) -> Result<Vec<String>> {
        self.items().iter().map(Node::string).collect()
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(self.error("expected true or false here")),
        }
    }

    /// The text as SQL. A line of it that the file holds word for word keeps its own position.
    pub fn sql(&self) -> Result<Sql> {
        let mut sql = Sql::generated("", &self.span);
        let mut written = self.span.text().split_inclusive('\n').scan(0, |start, line| {
            *start += line.len();
            Some(self.span.slice(*start - line.len()..*start))
        });
        if self.span.text().starts_with(['|', '>']) {
            written.next();
        }
        for line in self.text()?.split_inclusive('\n') {
            let words = line.trim_end_matches('\n');
            let has_words = |span: &Span| !span.text().trim().is_empty();
            let origin = if words.trim().is_empty() { None } else { written.find(has_words) };
            let origin = origin.as_ref().unwrap_or(&self.span);
            match origin.text().find(words) {
                Some(at) => sql.push(&Sql::copied(&origin.slice(at..at + words.len()))),
                None => sql.push_generated(words, origin),
            }
            sql.push_generated(&line[words.len()..], origin);
        }
        Ok(sql)
    }

    /// Plain values are typed as YAML 1.2 says: `yes` and `2024-01-01` are text.
    pub fn json(&self) -> Json {
        match &self.data {
            Data::Null => Json::Null,
            Data::Quoted(text) => text.as_str().into(),
            Data::Plain(text) => match text.as_str() {
                "true" | "True" | "TRUE" => true.into(),
                "false" | "False" | "FALSE" => false.into(),
                _ => number(text).map_or_else(|| text.as_str().into(), Json::Number),
            },
            Data::List(items) => items.iter().map(Node::json).collect(),
            Data::Map(map) => map.iter().map(|(key, value)| (&key.name, value.json())).collect(),
        }
    }

    /// Lays `other` over this value: maps key by key, and anything else whole.
    pub fn overlay(&mut self, other: Node) {
        match (&mut self.data, other.data) {
            (Data::Map(entries), Data::Map(others)) => {
                for (key, value) in others {
                    let name = snake_case(&key.name);
                    let same =
                        |own: &str| own.eq_ignore_ascii_case(&name) || snake_case(own) == name;
                    match entries.iter_mut().find(|(own, _)| same(&own.name)) {
                        Some((_, own)) => own.overlay(value),
                        None => entries.push((key, value)),
                    }
                }
            }
            (_, Data::Null) => {}
            (_, data) => *self = Node { span: other.span, data },
        }
    }
}

/// A whole number too long for 64 bits stays text, where a float would lose its digits.
fn number(text: &str) -> Option<serde_json::Number> {
    match text.parse::<i64>() {
        Ok(whole) => Some(whole.into()),
        Err(_) if text.contains(['.', 'e', 'E']) => {
            serde_json::Number::from_f64(text.parse().ok()?)
        }
        Err(_) => None,
    }
}

/// `modelDefaults` as `model_defaults`.
pub fn snake_case(key: &str) -> Cow<'_, str> {
    if !key.contains(|c: char| c.is_ascii_uppercase()) {
        return key.into();
    }
    let mut snake = String::new();
    let mut after_lower = false;
    for c in key.chars() {
        if after_lower && c.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
        after_lower = c.is_ascii_lowercase();
    }
    snake.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    fn read(text: &str) -> Result<Node> {
        parse(&SourceFile::new("a.yaml", text).whole())
    }

    #[test]
    fn values_know_their_place_after_text_that_is_not_ascii() {
        let root = read("título: año\nsql: |\n  SELECT 'é'\n  FROM t\nlast: x").unwrap();
        assert_eq!(root.get("last").unwrap().span.text(), "x");
        let sql = root.get("sql").unwrap().sql().unwrap();
        assert_eq!(sql.as_str(), "SELECT 'é'\nFROM t\n");
        assert_eq!(format!("{:?}", sql.span(17..18)), "a.yaml:4:8");
    }

    #[test]
    fn plain_values_are_typed_and_merges_yield_to_own_keys() {
        let root =
            read("a: &a {n: 1, f: 1.5, t: true}\nb: {<<: *a, n: '2', y: yes, d: 2024-01-01}");
        let expected =
            serde_json::json!({"n": "2", "y": "yes", "d": "2024-01-01", "f": 1.5, "t": true});
        assert_eq!(root.unwrap().get("b").unwrap().json(), expected);
    }

    #[test]
    fn a_pasted_space_is_named() {
        let error = read("a: 1\nb:\u{a0}2\nc: 3").err().unwrap();
        assert_eq!(error.help.unwrap(), "line 2 has a no-break space");
    }

    #[test]
    fn deep_nesting_and_alias_bombs_are_refused() {
        let deep = "- ".repeat(100_000);
        assert!(read(&deep).err().unwrap().message.contains("nest"));
        let level = |n: usize| format!("k{}: &a{0} [{}]\n", n + 1, format!("*a{n}, ").repeat(9));
        let bomb = format!("k0: &a0 x\n{}", (0..20).map(level).collect::<String>());
        assert!(read(&bomb).err().unwrap().message.contains("aliases"));
    }
}
