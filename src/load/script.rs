//! A file of SQL, cut into its blocks and statements.

use std::ops::Range;

use super::header::Value;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::project::{Syntax, Template};
use crate::source::Span;
use crate::sql::{self, Lexer, MAX_NESTING, Sql, Token, TokenKind};

pub enum Item {
    Model(Header),
    Audit(Header),
    Statement(Role, Template),
    VirtualBegin(Span),
    VirtualEnd(Span),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Query,
    /// `@DEF(…)`
    Definition,
    Other,
}

/// `MODEL (…)` or `AUDIT (…)`.
pub struct Header {
    pub keyword: Span,
    /// Read in the dialect that they name, if they name one.
    pub properties: Value,
    /// The comments before the keyword, without their markers.
    pub comments: Option<String>,
}

/// What ends the leading `WITH` of a statement.
const VERBS: &[(&str, Role)] = &[
    ("select", Role::Query),
    ("from", Role::Query),
    ("values", Role::Query),
    ("pivot", Role::Query),
    ("unpivot", Role::Query),
    ("table", Role::Query),
    ("@union", Role::Query),
    ("insert", Role::Other),
    ("update", Role::Other),
    ("delete", Role::Other),
    ("merge", Role::Other),
];

pub fn items(sql: &Sql, dialect: Dialect) -> Result<Vec<Item>> {
    let respaced = with_plain_spaces(sql, dialect);
    let sql = respaced.as_ref().unwrap_or(sql);
    let mut script = Script { sql, text: sql.as_str(), at: 0, dialect, file_dialect: dialect };
    std::iter::from_fn(|| script.item().transpose()).collect()
}

/// SQL pasted from a web page has no-break and zero-width spaces, which PostgreSQL takes for letters.
/// Those in strings and comments stay. `None` if there are none.
pub fn with_plain_spaces(sql: &Sql, dialect: Dialect) -> Option<Sql> {
    let is_odd_space =
        |c: char| !c.is_ascii() && (c.is_whitespace() || "\u{200b}\u{feff}".contains(c));
    let text = sql.as_str();
    if text.is_ascii() || !text.contains(is_odd_space) {
        return None;
    }
    let words = Lexer::new(text, dialect.engine).filter(|token| {
        matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::Macro)
    });
    let edits = words.flat_map(|word| {
        let spaces = word.text(text).match_indices(is_odd_space);
        spaces.map(move |(at, space)| {
            sql.edit(word.start() + at..word.start() + at + space.len(), " ")
        })
    });
    Some(sql.splice(edits.collect()))
}

/// The single statements of a text that holds nothing else, such as an entry of `before_all`.
pub fn statements(sql: &Sql, dialect: Dialect) -> Result<Vec<Template>> {
    let statement = |item| match item {
        Item::Statement(_, template) => Ok(template),
        other => Err(Diagnostic::error("expected an SQL statement here").at(&Item::span(&other))),
    };
    items(sql, dialect)?.into_iter().map(statement).collect()
}

impl Item {
    /// The item's first word.
    pub fn span(&self) -> Span {
        match self {
            Self::Model(header) | Self::Audit(header) => header.keyword.clone(),
            Self::VirtualBegin(span) | Self::VirtualEnd(span) => span.clone(),
            Self::Statement(_, template) => first_word(template),
        }
    }
}

pub fn first_word(template: &Template) -> Span {
    let mut code = Lexer::new(template.text.as_str(), crate::dialect::Engine::Postgres).code();
    template.text.span(code.next().map_or(0..0, Token::range))
}

struct Script<'a> {
    sql: &'a Sql,
    text: &'a str,
    /// Where the next item starts, with the comments before it.
    at: usize,
    /// That of the latest block.
    dialect: Dialect,
    /// That of the MODEL block, which inline audits take as their default.
    file_dialect: Dialect,
}

impl<'a> Script<'a> {
    fn tokens(&self, from: usize) -> impl Iterator<Item = Token> + use<'a> {
        let mut lexer = Lexer::new(self.text, self.dialect.engine);
        lexer.seek(from);
        lexer.code()
    }

    fn item(&mut self) -> Result<Option<Item>> {
        let mut tokens = self.tokens(self.at);
        let first = loop {
            match tokens.next() {
                None => return Ok(None),
                Some(token) if token.kind == TokenKind::Semicolon => self.at = token.end(),
                Some(token) => break token,
            }
        };
        let is = |word| first.is(self.text, word);
        let opens = tokens.next().is_some_and(|second| second.is(self.text, "("));
        Ok(Some(if opens && is("model") {
            let header = self.header(first)?;
            self.file_dialect = self.dialect;
            Item::Model(header)
        } else if opens && self.is_audit(first) {
            self.dialect = self.file_dialect;
            Item::Audit(self.header(first)?)
        } else if is("jinja_query_begin") {
            Item::Statement(Role::Query, self.jinja(first)?)
        } else if is("jinja_statement_begin") {
            Item::Statement(Role::Other, self.jinja(first)?)
        } else if is("on_virtual_update_begin") {
            Item::VirtualBegin(self.marker(first))
        } else if is("on_virtual_update_end") {
            Item::VirtualEnd(self.marker(first))
        } else {
            self.statement(first)?
        }))
    }

    /// Newer Vulcan projects write `ASSERTION`.
    fn is_audit(&self, word: Token) -> bool {
        word.is(self.text, "audit") || word.is(self.text, "assertion")
    }

    fn marker(&mut self, word: Token) -> Span {
        self.at = word.end();
        self.sql.span(word.range())
    }

    fn header(&mut self, keyword: Token) -> Result<Header> {
        let comments = comments(&self.text[self.at..keyword.start()], self.dialect);
        let (mut end, named) = self.header_end(keyword);
        if let Some(dialect) = named.filter(|&named| named != self.dialect) {
            self.dialect = dialect;
            end = self.header_end(keyword).0;
        }
        self.at = end;
        let block = Value::new(self.sql.slice(keyword.end()..end), self.dialect)?;
        let properties = block.inside().ok_or_else(|| block.expected("`(property value, …)`"))?;
        Ok(Header { keyword: self.sql.span(keyword.range()), properties, comments })
    }

    /// Where the block's parentheses close, and the dialect that it names.
    fn header_end(&self, keyword: Token) -> (usize, Option<Dialect>) {
        let (mut depth, mut dialect, mut after_key) = (0, None, false);
        for token in self.tokens(keyword.end()) {
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Close if depth == 1 => return (token.end(), dialect),
                TokenKind::Close => depth -= 1,
                TokenKind::Semicolon => return (token.start(), dialect),
                TokenKind::Operator => continue,
                _ if after_key => {
                    dialect = token.text(self.text).trim_matches(['\'', '"']).parse().ok()
                }
                _ => {}
            }
            after_key = depth == 1 && token.is(self.text, "dialect");
        }
        (self.text.len(), dialect)
    }

    fn jinja(&mut self, begin: Token) -> Result<Template> {
        const END: &[u8] = b"JINJA_END";
        let semicolon =
            self.tokens(begin.end()).next().filter(|next| next.kind == TokenKind::Semicolon);
        let start = semicolon.unwrap_or(begin).end();
        let mut windows = self.text.as_bytes()[start..].windows(END.len());
        let length = windows.position(|word| word.eq_ignore_ascii_case(END)).ok_or_else(|| {
            let error = Diagnostic::error("this Jinja block is never closed");
            error.at(&self.sql.span(begin.range())).help("end it with `JINJA_END;`")
        })?;
        self.at = start + length + END.len();
        let body = self.text[start..start + length].trim_end();
        let end = start + body.strip_suffix(';').unwrap_or(body).len();
        Ok(Template { syntax: Syntax::Jinja, text: self.trimmed(start..end) })
    }

    fn verb(&self, word: Token) -> Option<Role> {
        VERBS.iter().find(|(verb, _)| word.is(self.text, verb)).map(|&(_, role)| role)
    }

    /// `None` for `WITH`, where the verb comes later.
    fn role(&self, first: Token) -> Option<Role> {
        match first.kind {
            _ if first.is(self.text, "with") || first.is(self.text, "@with") => None,
            TokenKind::Open => Some(Role::Query),
            TokenKind::Macro if first.is(self.text, "@def") => Some(Role::Definition),
            TokenKind::Macro if first.text(self.text).starts_with("@__query") => Some(Role::Query),
            _ => self.verb(first).or(Some(Role::Other)),
        }
    }

    /// Up to the next semicolon, with the comments on either side of the code.
    fn statement(&mut self, first: Token) -> Result<Item> {
        let mut role = self.role(first);
        let (mut depth, mut sound) = (0_usize, true);
        let end = self.tokens(first.start()).find(|&token| {
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Close if depth > 0 => depth -= 1,
                TokenKind::Close | TokenKind::Unterminated => sound = false,
                TokenKind::Word if depth == 0 => {
                    role = role.or_else(|| self.verb(token));
                    return self.starts_item(token, role);
                }
                _ => {}
            }
            sound &= depth <= MAX_NESTING;
            token.kind == TokenKind::Semicolon
        });
        let end = end.map_or(self.text.len(), Token::start);
        let text = self.trimmed(self.at..end);
        if !sound || depth > 0 {
            sql::tokenize(&text, self.dialect.engine)?;
        }
        self.at = end;
        let template = Template { syntax: Syntax::Macros, text: self.with_sql_comments(text) };
        Ok(Item::Statement(role.unwrap_or(Role::Query), template))
    }

    /// No engine knows `{# … #}`, so each becomes `/* … */`.
    fn with_sql_comments(&self, sql: Sql) -> Sql {
        let text = sql.as_str();
        if memchr::memchr(b'#', text.as_bytes()).is_none() {
            return sql;
        }
        let comments = Lexer::new(text, self.dialect.engine)
            .filter(|token| token.text(text).starts_with("{#"));
        let edits = comments.map(|comment| {
            let words = text[comment.start() + 2..comment.end() - 2]
                .replace("*/", "* /")
                .replace("/*", "/ *");
            sql.edit(comment.range(), format!("/* {} */", words.trim()))
        });
        sql.splice(edits.collect())
    }

    /// What cannot go on from an SQL statement needs no semicolon before it.
    fn starts_item(&self, word: Token, after: Option<Role>) -> bool {
        if after != Some(Role::Query) || !self.is_audit(word) {
            return word.is(self.text, "on_virtual_update_end");
        }
        matches!(
            self.tokens(word.end()).take(3).collect::<Vec<_>>()[..],
            [open, key, value] if open.is(self.text, "(") && key.is(self.text, "name") && value.kind == TokenKind::Word
        )
    }

    fn trimmed(&self, range: Range<usize>) -> Sql {
        let text = self.text[range.clone()].trim_ascii_end();
        let end = range.start + text.len();
        self.sql.slice(end - text.trim_ascii_start().len()..end)
    }
}

/// The words of the comments in `text`, one comment to a line.
pub fn comments(text: &str, dialect: Dialect) -> Option<String> {
    let words = Lexer::new(text, dialect.engine).map(|comment| {
        let comment = comment.text(text);
        match comment.strip_prefix("/*").or(comment.strip_prefix("{#")) {
            Some(block) => block.get(..block.len().saturating_sub(2)).unwrap_or(block).trim(),
            None => comment.trim_start_matches(['-', '#', '/']).trim(),
        }
    });
    let joined = words.collect::<Vec<_>>().join("\n");
    Some(joined.trim().to_owned()).filter(|joined| !joined.is_empty())
}
