//! The value of a property: a run of SQL tokens, and the ways to read one.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Engine};
use crate::project::Named;
use crate::source::Span;
use crate::sql::{self, Sql, TableName, Token, TokenKind};

#[derive(Clone)]
pub struct Value {
    whole: Arc<Tokenized>,
    range: Range<usize>,
}

struct Tokenized {
    sql: Sql,
    tokens: Vec<Token>,
    dialect: Dialect,
}

impl Value {
    pub fn new(sql: Sql, dialect: Dialect) -> Result<Self> {
        let tokens = sql::tokenize(&sql, dialect.engine)?;
        Ok(Self { range: 0..tokens.len(), whole: Arc::new(Tokenized { sql, tokens, dialect }) })
    }

    pub fn dialect(&self) -> Dialect {
        self.whole.dialect
    }

    pub fn tokens(&self) -> &[Token] {
        &self.whole.tokens[self.range.clone()]
    }

    /// The text that [`Value::tokens`] point into.
    pub fn source(&self) -> &str {
        self.whole.sql.as_str()
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    fn bytes(&self) -> Range<usize> {
        match self.tokens() {
            [] => {
                let before = self.whole.tokens[..self.range.start].last();
                before.map_or(0..0, |token| token.end()..token.end())
            }
            tokens => tokens[0].start()..tokens[tokens.len() - 1].end(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.source()[self.bytes()]
    }

    pub fn span(&self) -> Span {
        self.whole.sql.span(self.bytes())
    }

    pub fn sql(&self) -> Sql {
        self.whole.sql.slice(self.bytes())
    }

    /// The tokens at `range`, counted from this value's first.
    pub fn slice(&self, range: Range<usize>) -> Value {
        let at = |index: usize| self.range.start + index.min(self.len());
        Value { whole: Arc::clone(&self.whole), range: at(range.start)..at(range.end) }
    }

    pub fn skip(&self, count: usize) -> Value {
        self.slice(count..self.len().max(count))
    }

    /// From this value's first token to the last of a later one.
    pub fn through(&self, last: &Value) -> Value {
        Value { whole: Arc::clone(&self.whole), range: self.range.start..last.range.end }
    }

    pub fn kind_at(&self, index: usize) -> Option<TokenKind> {
        self.tokens().get(index).map(|token| token.kind)
    }

    pub fn is_at(&self, index: usize, word: &str) -> bool {
        self.tokens().get(index).is_some_and(|token| token.is(self.source(), word))
    }

    pub fn is_null(&self) -> bool {
        self.is_empty() || (self.len() == 1 && (self.is_at(0, "null") || self.is_at(0, "none")))
    }

    pub fn has_macro(&self) -> bool {
        self.tokens().iter().any(|token| match token.kind {
            TokenKind::Macro | TokenKind::MacroName | TokenKind::MacroString => true,
            TokenKind::QuotedName => token.text(self.source()).contains("@{"),
            _ => false,
        })
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("expected {what} here")).at(&self.span());
        match self.as_str().contains(['‘', '’', '“', '”']) {
            true => error.help("SQL needs straight quotes (') in place of typographic ones"),
            false => error,
        }
    }

    /// What stands in `(…)`, `[…]`, `{…}` or `ARRAY[…]`, if that is the whole value.
    pub fn inside(&self) -> Option<Value> {
        let open = usize::from(self.is_at(0, "array"));
        let bracketed = self.kind_at(open)? == TokenKind::Open
            && self.len() > open + 1
            && sql::closer(self.tokens(), open) == self.len() - 1;
        bracketed.then(|| self.slice(open + 1..self.len() - 1))
    }

    /// The parts between the commas that stand outside any bracket, less the empty ones.
    pub fn split(&self) -> Vec<Value> {
        let mut start = 0;
        let parts = sql::split(self.tokens(), TokenKind::Comma).filter_map(|run| {
            start += run.len() + 1;
            (!run.is_empty()).then(|| self.slice(start - 1 - run.len()..start - 1))
        });
        parts.collect()
    }

    /// The members of a list, which needs no brackets around a single one.
    pub fn items(&self) -> Vec<Value> {
        self.inside().as_ref().unwrap_or(self).split()
    }

    /// The members of a list, with those of any list within it, as a macro may leave one.
    pub fn flat_items(&self) -> Vec<Value> {
        let flatten = |item: Value| match item.inside() {
            Some(inside) => inside.flat_items(),
            None => vec![item],
        };
        self.split().into_iter().flat_map(flatten).collect()
    }

    /// Reads each of [`Value::flat_items`].
    pub fn list<T>(&self, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
        self.flat_items().iter().map(read).collect()
    }

    /// The two sides of `key = value`, or of the same with `:=`, `=>` or `:`.
    pub fn pair(&self) -> Result<(Value, Value)> {
        let assigns =
            |index: &usize| ["=", ":=", "=>", ":"].iter().any(|op| self.is_at(*index, op));
        let mut before_brackets =
            (0..self.len()).take_while(|&index| self.kind_at(index) != Some(TokenKind::Open));
        match before_brackets.find(assigns) {
            Some(at) if at > 0 && at + 1 < self.len() => Ok((self.slice(0..at), self.skip(at + 1))),
            _ => Err(self.expected("`name = value`")),
        }
    }

    pub fn pairs(&self) -> Result<Vec<(Value, Value)>> {
        self.flat_items().iter().map(Value::pair).collect()
    }

    /// Text in either kind of quotes, or a bare run such as `sales.core` or `2024-01-01`.
    pub fn text(&self) -> Result<String> {
        let (source, engine) = (self.source(), self.dialect().engine);
        let tokens = self.tokens();
        if let [token] = tokens
            && let Some((name, _)) = token.name(source)
        {
            return Ok(name.into_owned());
        }
        let strings: Option<String> =
            tokens.iter().map(|token| token.string(source, engine)).collect();
        let unbroken = tokens.windows(2).all(|pair| pair[0].end() == pair[1].start());
        let is_bare = |token: &Token| {
            use TokenKind::{Dot, Macro, Number, Operator, Word};
            matches!(token.kind, Word | Number | Dot | Operator | Macro)
        };
        match (strings, self.inside()) {
            (Some(text), _) if !tokens.is_empty() => Ok(text),
            (None, Some(inside)) => inside.text(),
            (None, _) if unbroken && tokens.iter().all(is_bare) => Ok(self.as_str().to_owned()),
            _ => Err(self.expected("text in single quotes")),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.list(Value::text)
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text().unwrap_or_default().to_ascii_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(self.expected("true or false")),
        }
    }

    pub fn count(&self) -> Result<u32> {
        let count = self.text().ok().and_then(|text| text.parse().ok());
        count.ok_or_else(|| self.expected("a whole number"))
    }

    /// One of a few words, in any case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text().unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.expected(&format!("one of {}", names.join(", "))).suggest(&word, names)
        })
    }

    /// A column's name, which may be a string or have a table's name before it.
    pub fn column(&self) -> Result<Named> {
        let (name, quoted) = match self.path().and_then(|mut parts| parts.pop()) {
            Some(last) => last,
            None if self.len() == 1 && self.kind_at(0) == Some(TokenKind::String) => {
                (self.text()?, false)
            }
            None => return self.inside().ok_or_else(|| self.expected("a column's name"))?.column(),
        };
        Ok(Named { name: self.dialect().column_name(&name, quoted), span: self.span() })
    }

    /// A column or an expression as SQL. A string stands for the SQL in it.
    pub fn expression(&self) -> Result<Sql> {
        match self.tokens() {
            [token] if token.kind == TokenKind::String => {
                Ok(Sql::generated(self.text()?, &self.span()))
            }
            _ => Ok(self.sql()),
        }
    }

    /// A table's name, bare or in a string.
    pub fn table(&self) -> Result<TableName> {
        let dialect = self.dialect();
        let parts = match self.tokens() {
            [token] if token.kind == TokenKind::String => {
                return Value::new(self.expression()?, dialect)?.table();
            }
            _ if dialect.engine == Engine::BigQuery => self.bigquery_path(),
            _ => self.path(),
        };
        let parts = parts.unwrap_or_default().into_iter();
        TableName::from_parts(
            parts.map(|(part, quoted)| dialect.table_part(&part, quoted)).collect(),
        )
        .filter(|name| name.parts().all(|part| !part.is_empty()))
        .ok_or_else(|| self.expected("a name such as `schema.table`"))
    }

    /// The names between dots, and whether each is quoted.
    fn path(&self) -> Option<Vec<(String, bool)>> {
        let source = self.source();
        let part = |run: &[Token]| match run {
            // Generated names have double quotes even where the dialect takes those for a string.
            [token] if token.text(source).starts_with('"') && self.len() > 1 => {
                let name = token.string(source, self.dialect().engine);
                Some((name.or_else(|| Some(token.name(source)?.0))?.into_owned(), true))
            }
            [token] => token.name(source).map(|(name, quoted)| (name.into_owned(), quoted)),
            _ => None,
        };
        sql::split(self.tokens(), TokenKind::Dot).map(part).collect()
    }

    /// BigQuery allows dashes in a project's name, and one pair of quotes around a whole path.
    fn bigquery_path(&self) -> Option<Vec<(String, bool)>> {
        let text = self.as_str().replace(['`', '"'], "");
        let valid = self.as_str().contains(['`', '"'])
            || text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        valid.then(|| text.split('.').map(|part| (part.to_owned(), true)).collect())
    }
}
