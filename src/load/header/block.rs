//! A list of properties, as in `MODEL (…)`, `AUDIT (…)` or a kind's parameters.

use std::cell::RefCell;

use super::Value;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::expand::{Expander, Header};
use crate::source::Span;
use crate::sql::{Sql, TokenKind, depth_change};

#[derive(Clone)]
pub struct Property {
    /// One of the [`Keys`] that it was read against.
    pub key: &'static str,
    pub value: Value,
}

/// What a block may hold.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    /// For messages: `MODEL`, or a kind's name.
    pub owner: &'a str,
    pub known: &'a [&'a [&'static str]],
}

impl Keys<'_> {
    fn all(&self) -> impl Iterator<Item = &'static str> {
        self.known.iter().flat_map(|keys| keys.iter().copied())
    }

    fn find(&self, word: &str) -> Option<&'static str> {
        self.all().find(|key| key.eq_ignore_ascii_case(word))
    }

    pub fn require(&self, word: &str, at: &Span) -> Result<&'static str> {
        self.find(word).ok_or_else(|| {
            let error =
                Diagnostic::error(format!("{} has no property `{word}`", self.owner)).at(at);
            match super::kind::kind_with_parameter(word).filter(|_| self.owner == "MODEL") {
                Some(kind) => error.help(format!("it belongs to a kind: `kind {kind} ({word} …)`")),
                None => error.suggest(word, self.all()),
            }
        })
    }

    fn at(&self, value: &Value, index: usize) -> Option<&'static str> {
        self.find(value.tokens().get(index)?.text(value.source()))
    }

    /// Reads `key value, …`, reporting each fault and going on.
    pub fn parse(&self, list: &Value, found: &RefCell<Diagnostics>) -> Vec<Property> {
        let mut properties: Vec<Property> = Vec::new();
        for mut entry in list.split() {
            if let Some(last) = properties.last_mut()
                && last.key == "when_matched"
                && (entry.is_at(1, "=") || entry.is_at(1, "."))
                && last.value.inside().is_none()
            {
                last.value = last.value.through(&entry);
                continue;
            }
            while let Some(next) = self.unseparated(&entry) {
                let error = Diagnostic::error("a comma is missing after this property");
                found.borrow_mut().push(error.at(&entry.slice(next - 1..next).span()));
                properties.extend(found.borrow_mut().keep(self.property(&entry.slice(0..next))));
                entry = entry.skip(next);
            }
            properties.extend(found.borrow_mut().keep(self.property(&entry)));
        }
        properties
    }

    fn property(&self, entry: &Value) -> Result<Property> {
        let word = entry.slice(0..1);
        if word.kind_at(0) != Some(TokenKind::Word) {
            let help = "a list of values needs parentheses around it";
            return Err(word.expected("a property's name").help(help));
        }
        let key = match self.find(word.as_str()) {
            Some(key) => key,
            None => self.require(word.as_str(), &word.span())?,
        };
        let separator = [":", "=", ":="].iter().any(|separator| entry.is_at(1, separator));
        match entry.skip(1 + usize::from(separator)) {
            value if value.is_empty() => {
                Err(Diagnostic::error(format!("`{key}` needs a value")).at(&word.span()))
            }
            value => Ok(Property { key, value }),
        }
    }

    /// Where the next property starts, if no comma stands before it.
    fn unseparated(&self, entry: &Value) -> Option<usize> {
        use TokenKind::{Dot, Operator, Word};
        if entry.is_at(0, "when_matched") || entry.is_at(0, "merge_filter") {
            return None;
        }
        let mut depth = 0;
        entry.tokens().windows(3).enumerate().skip(1).find_map(|(index, run)| {
            let [before, word, after] = [run[0].kind, run[1].kind, run[2].kind];
            depth += depth_change(&run[0]);
            let starts = depth == 0
                && word == Word
                && !matches!(before, Dot | Operator)
                && !matches!(after, Dot | Operator)
                && run[0].end() < run[1].start();
            (starts && self.at(entry, index + 1).is_some()).then_some(index + 1)
        })
    }
}

/// Reads properties with their macros expanded. A fault is reported, and the property counts as absent.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub own: &'a [Property],
    pub defaults: &'a [Property],
    /// Where a missing property is reported.
    pub span: &'a Span,
    pub expander: &'a Expander,
    pub scope: Header<'a>,
    pub found: &'a RefCell<Diagnostics>,
}

impl<'a> Block<'a> {
    pub fn report(&self, diagnostic: Diagnostic) {
        self.found.borrow_mut().push(diagnostic);
    }

    pub fn keep<T>(&self, result: Result<T>) -> Option<T> {
        self.found.borrow_mut().keep(result)
    }

    /// Every value given under any of `keys`, as written and with the defaults first.
    pub fn all(&self, keys: &[&str]) -> impl DoubleEndedIterator<Item = &'a Value> {
        let properties = self.defaults.iter().chain(self.own);
        properties.filter(|property| keys.contains(&property.key)).map(|property| &property.value)
    }

    /// The last value given, as written.
    pub fn written(&self, key: &str) -> Option<&'a Value> {
        self.all(&[key]).next_back()
    }

    pub fn expand(&self, value: &Value) -> Result<Value> {
        if !value.has_macro() {
            return Ok(value.clone());
        }
        Value::new(self.expander.header_value(value.sql(), self.scope)?, value.dialect())
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Value) -> Result<T>) -> Option<T> {
        let value = self.keep(self.expand(self.written(key)?))?;
        if value.is_null() { None } else { self.keep(read(&value)) }
    }

    /// As [`Block::read`], but `example` is offered where the property is absent.
    pub fn require<T>(
        &self,
        key: &str,
        example: &str,
        read: impl FnOnce(&Value) -> Result<T>,
    ) -> Option<T> {
        let Some(written) = self.written(key) else {
            let error = Diagnostic::error(format!("this kind needs `{key}`"));
            self.report(error.at(self.span).help(format!("add it, as in `{key} {example}`")));
            return None;
        };
        self.keep(self.expand(written).and_then(|value| read(&value)))
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        let flag = |value: &Value| value.flag().or_else(|error| self.evaluate(value).ok_or(error));
        self.read(key, flag).unwrap_or(default)
    }

    /// The truth of a constant comparison, as in `enabled (@env = 'prod')`.
    fn evaluate(&self, condition: &Value) -> Option<bool> {
        let origin = condition.span();
        let mut call = Sql::generated("@EVAL(", &origin);
        call.push(&condition.sql());
        call.push_generated(")", &origin);
        self.expand(&Value::new(call, condition.dialect()).ok()?).ok()?.flag().ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.read(key, Value::text)
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        self.read(key, Value::texts).unwrap_or_default()
    }
}
