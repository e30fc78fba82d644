//! What macros take and give: runs of the author's tokens, and expanded SQL.

use std::ops::Range;

use crate::dialect::Engine;
use crate::source::Span;
use crate::sql::{Lexer, Sql, Token, TokenKind, closer, code_tokens, split};

#[derive(Clone, Debug)]
pub enum Value {
    One(Sql),
    /// Items for the comma list around the macro, or statements. None removes the macro's item.
    Many(Vec<Sql>),
}

impl Value {
    pub const NOTHING: Self = Self::Many(Vec::new());

    pub fn items(&self) -> &[Sql] {
        match self {
            Self::One(sql) => std::slice::from_ref(sql),
            Self::Many(items) => items,
        }
    }

    pub fn into_items(self) -> Vec<Sql> {
        match self {
            Self::One(sql) => vec![sql],
            Self::Many(items) => items,
        }
    }

    /// The value as one piece of SQL, a list in parentheses. None for nothing.
    pub fn into_argument(self, origin: &Span) -> Option<Sql> {
        match self {
            Self::One(sql) => Some(sql),
            Self::Many(items) if items.is_empty() => None,
            list => Some(parenthesised(&list.joined(", ", origin), origin)),
        }
    }

    pub fn joined(self, separator: &str, origin: &Span) -> Sql {
        let mut items = self.into_items().into_iter();
        let mut out = items.next().unwrap_or_else(|| Sql::generated("", origin));
        for item in items {
            out.push_generated(separator, origin);
            out.push(&item);
        }
        out
    }
}

/// Balanced tokens, and the text that they are in.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    pub sql: &'a Sql,
    pub tokens: &'a [Token],
}

impl<'a> Fragment<'a> {
    pub fn text(self) -> &'a str {
        self.sql.as_str()
    }

    pub fn range(self) -> Range<usize> {
        match (self.tokens.first(), self.tokens.last()) {
            (Some(first), Some(last)) => first.start()..last.end(),
            _ => 0..0,
        }
    }

    pub fn span(self) -> Span {
        self.sql.span(self.range())
    }

    pub fn to_sql(self) -> Sql {
        self.sql.slice(self.range())
    }

    pub fn part(self, tokens: Range<usize>) -> Self {
        Self { sql: self.sql, tokens: &self.tokens[tokens] }
    }

    pub fn from(self, token: usize) -> Self {
        self.part(token..self.tokens.len())
    }

    pub fn kind(self, index: usize) -> Option<TokenKind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    /// Whether the token at `index` is one of these keywords or marks.
    pub fn is(self, index: usize, any: &[&str]) -> bool {
        self.tokens.get(index).is_some_and(|token| token.is_any(self.text(), any))
    }

    /// The index after the token at `index`, or after the brackets that it opens.
    pub fn step(self, index: usize) -> usize {
        closer(self.tokens, index) + 1
    }

    /// The indices of the tokens from `start` that stand in no further bracket, up to the bracket
    /// that closes around them.
    pub fn level(self, start: usize) -> impl Iterator<Item = usize> {
        let within =
            move |at: usize| self.kind(at).filter(|&kind| kind != TokenKind::Close).map(|_| at);
        std::iter::successors(within(start), move |&at| within(self.step(at)))
    }

    /// The comma-separated parts, less any empty ones.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let parts = split(self.tokens, TokenKind::Comma).filter(|tokens| !tokens.is_empty());
        parts.map(move |tokens| Self { sql: self.sql, tokens })
    }
}

/// The tokens of text that is known to be balanced.
pub fn lex(sql: &Sql, engine: Engine) -> Vec<Token> {
    code_tokens(sql.as_str(), engine)
}

/// The token that `sql` consists of, if it is just one.
pub fn only_token(sql: &Sql, engine: Engine) -> Option<Token> {
    let mut tokens = Lexer::new(sql.as_str(), engine).code();
    tokens.next().filter(|_| tokens.next().is_none())
}

/// The content of `sql`, if it is a string literal.
pub fn string(sql: &Sql, engine: Engine) -> Option<String> {
    let token = only_token(sql, engine).filter(|token| token.kind == TokenKind::String)?;
    token.string(sql.as_str(), engine).map(Into::into)
}

/// Whether tokens are names with dots between them.
pub fn is_path(tokens: &[Token]) -> bool {
    let is_name = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::QuotedName);
    tokens.len() % 2 == 1
        && tokens.chunks(2).all(|pair| {
            is_name(&pair[0]) && pair.get(1).is_none_or(|dot| dot.kind == TokenKind::Dot)
        })
}

/// The last part of a name such as `t.a`. Anything else is left as it is.
pub fn unqualified(sql: Sql, engine: Engine) -> Sql {
    let tokens = if sql.as_str().contains('.') { lex(&sql, engine) } else { Vec::new() };
    tokens.last().filter(|_| is_path(&tokens)).map(|last| sql.slice(last.range())).unwrap_or(sql)
}

pub fn parenthesised(sql: &Sql, origin: &Span) -> Sql {
    let mut out = Sql::generated("(", origin);
    out.push(sql);
    out.push_generated(")", origin);
    out
}

/// A variable's value as SQL.
pub fn literal(value: &serde_json::Value, engine: Engine) -> String {
    use serde_json::Value as Json;
    let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    match value {
        Json::Null => "NULL".to_owned(),
        Json::Bool(truth) => truth.to_string().to_uppercase(),
        Json::Number(number) => number.to_string(),
        Json::String(text) => engine.string(text),
        Json::Array(items) => {
            format!("({})", list(&mut items.iter().map(|item| literal(item, engine))))
        }
        Json::Object(entries) => format!(
            "MAP([{}], [{}])",
            list(&mut entries.keys().map(|key| engine.string(key))),
            list(&mut entries.values().map(|value| literal(value, engine))),
        ),
    }
}
