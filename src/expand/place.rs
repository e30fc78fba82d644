//! Where a macro stands, and what that asks of its result.

use std::ops::Range;

use super::grouping::needs_parentheses;
use super::value::{Fragment, parenthesised, string, unqualified};
use crate::dialect::Engine;
use crate::source::Span;
use crate::sql::keywords::FROM_FUNCTIONS;
use crate::sql::{Sql, TokenKind};

/// Some tokens of a fragment, which are about to be replaced.
pub struct Place<'a> {
    pub within: Fragment<'a>,
    pub tokens: Range<usize>,
    pub engine: Engine,
}

const BEFORE_NAME: &[&str] =
    &["join", "into", "table", "view", "schema", "index", "update", "exists", "use", "role"];

/// Statements in which text after `FROM`, `INTO` or `AS` is a path or a body.
const PATH_STATEMENTS: &[&str] = &["copy", "export", "import", "install", "load", "unload"];

impl Place<'_> {
    pub fn range(&self) -> Range<usize> {
        self.within.part(self.tokens.clone()).range()
    }

    pub fn span(&self) -> Span {
        self.within.sql.span(self.range())
    }

    /// Whether the token `back` places before is one of these.
    pub fn follows(&self, back: usize, any: &[&str]) -> bool {
        self.within.is(self.tokens.start.wrapping_sub(back), any)
    }

    pub fn precedes(&self, any: &[&str]) -> bool {
        self.within.is(self.tokens.end, any)
    }

    /// Makes `sql` fit here: text becomes a name where one is due, and an expression stays whole.
    pub fn fit(&self, sql: Sql) -> Sql {
        match string(&sql, self.engine).and_then(|text| self.name_for(text)) {
            Some(name) => Sql::generated(name, &sql.origin()),
            None if self.follows(1, &["as"]) && !self.wants_type() => {
                self.group(unqualified(sql, self.engine))
            }
            None => self.group(sql),
        }
    }

    fn group(&self, sql: Sql) -> Sql {
        if self.breaks_up(sql.as_str()) {
            parenthesised(&sql, &self.span())
        } else {
            self.apart(sql)
        }
    }

    pub fn breaks_up(&self, text: &str) -> bool {
        let before = self.within.part(0..self.tokens.start);
        needs_parentheses(text, before, self.within.from(self.tokens.end), self.engine)
    }

    /// What goes between the items of a list here: each gets a line if the macro had its own.
    pub fn separator(&self) -> String {
        let ends = |index| self.within.kind(index).is_none_or(|kind| kind == TokenKind::Semicolon);
        if ends(self.tokens.start.wrapping_sub(1)) && ends(self.tokens.end) {
            return ";\n".to_owned();
        }
        let before = &self.within.text()[..self.range().start];
        let line = before.trim_end_matches([' ', '\t']);
        match line.ends_with('\n') {
            true => format!(",\n{}", &before[line.len()..]),
            false => ", ".to_owned(),
        }
    }

    /// Keeps `sql` from running into the tokens beside it, as in `a!=@n` or `LIMIT@n`.
    fn apart(&self, sql: Sql) -> Sql {
        let joins = |left: Option<char>, right: Option<char>| {
            let both = |test: fn(char) -> bool| left.is_some_and(test) && right.is_some_and(test);
            both(|c| c.is_alphanumeric() || "_'\"".contains(c))
                || both(|c| "+-*/<>=~!%^&|".contains(c))
        };
        let (text, range, inner) = (self.within.text(), self.range(), sql.as_str());
        let left = joins(text[..range.start].chars().next_back(), inner.chars().next());
        let right = joins(inner.chars().next_back(), text[range.end..].chars().next());
        if !left && !right {
            return sql;
        }
        let mut out = Sql::generated(if left { " " } else { "" }, &self.span());
        out.push(&sql);
        out.push_generated(if right { " " } else { "" }, &self.span());
        out
    }

    fn name_for(&self, text: String) -> Option<String> {
        if self.wants_type() {
            let plain = |c: char| c.is_alphanumeric() || " _,()[]<>".contains(c);
            return Some(text).filter(|text| text.chars().all(plain));
        }
        let qualified = self.follows(1, &["."]) || self.precedes(&["."]);
        // DuckDB reads files in a table's place.
        let path = self.engine == Engine::DuckDb
            && self.follows(1, &["from", "join"])
            && text.contains(['.', '/']);
        (qualified || self.wants_name() && !path)
            .then(|| self.engine.identifier(&text).into_owned())
    }

    pub fn wants_name(&self) -> bool {
        if self.within.is(0, &["grant", "revoke"]) {
            return self.follows(1, BEFORE_NAME) || self.follows(1, &["on", "to", "from"]);
        }
        if self.follows(1, &["from", "into"]) && self.within.is(0, PATH_STATEMENTS) {
            return self.enclosing_word().is_some();
        }
        if self.follows(1, &["from"]) {
            let function =
                self.enclosing_word().is_some_and(|at| self.within.is(at, FROM_FUNCTIONS));
            return !function && !self.follows(2, &["distinct"]);
        }
        self.follows(1, BEFORE_NAME) || self.follows(1, &["as"])
    }

    pub fn wants_type(&self) -> bool {
        let casts = |at| self.within.is(at, &["cast", "try_cast", "safe_cast"]);
        self.follows(1, &["::"])
            || self.follows(1, &["as"])
                && self.precedes(&[")"])
                && self.enclosing_word().is_some_and(casts)
    }

    /// The index of the token before the bracket around this place, or of a nearer `SELECT`.
    fn enclosing_word(&self) -> Option<usize> {
        let mut depth = 0;
        (0..self.tokens.start).rev().find_map(|at| {
            match self.within.tokens[at].kind {
                TokenKind::Close => depth += 1,
                TokenKind::Open if depth == 0 => return at.checked_sub(1),
                TokenKind::Open => depth -= 1,
                _ if depth == 0 && self.within.is(at, &["select"]) => return Some(at),
                _ => {}
            }
            None
        })
    }
}
