//! The state of one translation, and its ways with tokens and text.
//!
//! The reader descends through a grammar of only those constructs whose meaning is known, so a
//! token that it passes is accounted for, and one that it cannot pass is refused.

use std::ops::Range;

use super::expr::Modifiers;
use super::language::{Habit, Language};
use super::names::held;
use super::query::{Relation, Scope};
use super::rules::Rules;
use super::value::Value;
use super::{Setting, Trace};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Engine};
use crate::sql::{Lexer, MAX_NESTING, Sql, Token, TokenKind, closer, is_word_char, tokenize};

/// Puts text in place of some bytes, or inserts it.
pub type Edit = (Range<usize>, String);

/// An error after which reading could go on.
pub struct Fault {
    pub error: Diagnostic,
    pub cause: Cause,
}

/// For the constructs that can say more about a fault within them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    NoRule,
    NoColumn,
    Other,
}

pub struct Reader<'a> {
    pub setting: &'a Setting<'a>,
    pub rules: &'a Rules,
    pub source: &'a Language,
    pub target: &'a Language,
    pub sql: &'a Sql,
    pub text: &'a str,
    pub tokens: Vec<Token>,
    comments: Vec<Range<usize>>,
    /// The index of the next token.
    pub at: usize,
    depth: usize,
    /// Those of the queries being read. An expression carries its own text instead.
    pub edits: Vec<Edit>,
    /// The innermost last.
    pub scopes: Vec<Scope>,
    pub ctes: Vec<Relation>,
    /// Whether the next query goes into typed columns, which then give a bare NULL its type.
    pub is_stored: bool,
    /// Where the text is a rule's meaning: the operands, and what its aggregates inherit.
    pub operands: &'a [Value],
    pub inherited: Option<&'a Modifiers>,
    pub faults: Vec<Fault>,
    pub trace: Trace,
}

impl<'a> Reader<'a> {
    pub fn new(setting: &'a Setting<'a>, sql: &'a Sql) -> Result<Self> {
        let (rules, text, engine) = (setting.rules, sql.as_str(), setting.dialect.engine);
        let comments = Lexer::new(text, engine).filter(|token| token.kind == TokenKind::Comment);
        Ok(Self {
            setting,
            rules,
            source: &rules.source,
            target: &rules.target,
            sql,
            text,
            tokens: tokenize(sql, engine)?,
            comments: comments.map(Token::range).collect(),
            at: 0,
            depth: 0,
            edits: vec![],
            scopes: vec![],
            ctes: vec![],
            is_stored: false,
            operands: &[],
            inherited: None,
            faults: vec![],
            trace: Trace::default(),
        })
    }

    pub fn kind(&self, ahead: usize) -> Option<TokenKind> {
        self.tokens.get(self.at + ahead).map(|token| token.kind)
    }

    /// In lower case, and empty past the end.
    pub fn word(&self, ahead: usize) -> String {
        let token = self.tokens.get(self.at + ahead);
        token.map(|token| token.text(self.text).to_ascii_lowercase()).unwrap_or_default()
    }

    pub fn sees_at(&self, ahead: usize, words: &str) -> bool {
        let tokens = self.tokens.get(self.at + ahead..).unwrap_or_default();
        let Some(first) = tokens.first() else { return false };
        // Nearly every question is settled by its first letter.
        self.text.as_bytes()[first.start()].eq_ignore_ascii_case(&words.as_bytes()[0])
            && words.split(' ').enumerate().all(|(place, word)| {
                tokens.get(place).is_some_and(|token| token.is(self.text, word))
            })
    }

    pub fn sees(&self, words: &str) -> bool {
        self.sees_at(0, words)
    }

    pub fn sees_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.sees(words))
    }

    /// How far ahead the bracket closes that opens `ahead`.
    pub fn closing(&self, ahead: usize) -> usize {
        closer(&self.tokens, self.at + ahead) - self.at
    }

    /// How far ahead each token is, from `ahead` to the end of its brackets, less those of inner ones.
    pub fn level(&self, ahead: usize) -> impl Iterator<Item = usize> {
        let after = |&at: &usize| match self.kind(at)? {
            TokenKind::Open => Some(self.closing(at) + 1),
            _ => Some(at + 1),
        };
        let is_inside = |&at: &usize| self.kind(at).is_some_and(|kind| kind != TokenKind::Close);
        std::iter::successors(Some(ahead), after).take_while(is_inside)
    }

    pub fn eat(&mut self, words: &str) -> bool {
        let seen = self.sees(words);
        self.at += if seen { words.split(' ').count() } else { 0 };
        seen
    }

    pub fn eat_any<'p>(&mut self, phrases: &[&'p str]) -> Option<&'p str> {
        phrases.iter().copied().find(|words| self.eat(words))
    }

    pub fn expect(&mut self, words: &str) -> Result<()> {
        if self.eat(words) { Ok(()) } else { Err(self.unknown()) }
    }

    /// Passes a clause's words, if the target has such a clause.
    pub fn eat_clause(&mut self, words: &str) -> Result<bool> {
        if self.sees(words) && !self.target.takes(words) {
            return Err(self.unknown());
        }
        Ok(self.eat(words))
    }

    /// Reads one or more things with commas between them.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut list = vec![read(self)?];
        while self.eat(",") {
            if self.sees_any(&[")", "]", "from"]) || self.ends_clause() {
                self.edits.push((self.last(), String::new()));
                break;
            }
            list.push(read(self)?);
        }
        Ok(list)
    }

    pub fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inside = read(self)?;
        self.expect(")").map(|()| inside)
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == 2 * MAX_NESTING {
            return Err(self.refusal(self.next(), "SQL that nests this deep"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// The bytes of the next token, or of the last if there is none.
    pub fn next(&self) -> Range<usize> {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(0..0, |token| token.range())
    }

    /// The bytes of the token just passed.
    pub fn last(&self) -> Range<usize> {
        self.tokens[self.at - 1].range()
    }

    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.last().end
    }

    pub fn insert(&mut self, at: usize, text: String) {
        self.edits.push((at..at, text));
    }

    /// Adds text after the token just passed.
    pub fn append(&mut self, text: String) {
        self.insert(self.last().end, text);
    }

    /// Passes some words, and leaves them out.
    pub fn drop_words(&mut self, words: &str) -> bool {
        let (start, seen) = (self.next().start, self.eat(words));
        if seen {
            self.remove(start);
        }
        seen
    }

    /// Leaves out the text from `start` on, and the spaces after it.
    pub fn remove(&mut self, start: usize) {
        let end = self.text.len() - self.text[self.last().end..].trim_start_matches(' ').len();
        let is_followed = self.kind(0) == Some(TokenKind::Word) || self.sees("(");
        self.edits.push((if is_followed { start..end } else { self.since(start) }, String::new()));
    }

    pub fn put(&mut self, value: &Value) {
        self.edits.push((value.range.clone(), value.sql.clone()));
    }

    /// The text from `start` on, with the edits made since there were `mark` of them.
    pub fn take(&mut self, start: usize, mark: usize) -> String {
        let edits = self.edits.split_off(mark);
        self.splice(self.since(start), edits)
    }

    pub fn splice(&self, range: Range<usize>, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut out, mut done) = (String::new(), range.start);
        for (place, text) in edits {
            self.copy(done..place.start.max(done), &mut out);
            join(&mut out, &text);
            done = done.max(place.end);
        }
        self.copy(done..range.end.max(done), &mut out);
        out
    }

    fn copy(&self, range: Range<usize>, out: &mut String) {
        let mut done = range.start;
        for comment in self.comments_in(&range) {
            join(out, &self.text[done..comment.start]);
            out.push_str(&self.comment(comment));
            done = comment.end;
        }
        join(out, &self.text[done..range.end]);
    }

    pub fn comments_in(&self, range: &Range<usize>) -> &[Range<usize>] {
        let before = |at| self.comments.partition_point(|comment| comment.start < at);
        &self.comments[before(range.start)..before(range.end)]
    }

    /// A comment as every engine reads it.
    pub fn comment(&self, range: &Range<usize>) -> String {
        let text = &self.text[range.clone()];
        let space = |rest: &str| {
            let is_needed = self.target.has(Habit::SpacesComments);
            if is_needed && !rest.starts_with(char::is_whitespace) { " " } else { "" }
        };
        match text.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")) {
            Some(inside) => {
                let gap = if inside.ends_with('/') { " " } else { "" };
                let inside = inside.replace("/*", "/ *").replace("*/", "* /");
                format!("/*{}{inside}{gap}*/", space(&inside))
            }
            None => {
                let rest = &text[if text.starts_with('#') { 1 } else { 2 }..];
                format!("--{}{rest}", space(rest))
            }
        }
    }

    /// Passes a name, and gives it normalised.
    pub fn name(&mut self) -> Result<String> {
        let name = self.tokens.get(self.at).and_then(|token| token.name(self.text));
        let (name, quoted) = name.ok_or_else(|| self.unknown())?;
        self.at += 1;
        Ok(self.setting.dialect.column_name(&name, quoted))
    }

    /// Passes a name that is being given, and has the target give the very same.
    pub fn new_name(&mut self) -> Result<String> {
        let name = self.name()?;
        self.edits.push((self.last(), self.identifier(&name)));
        Ok(name)
    }

    /// The name just passed as the target must see it: as written, if it reads that alike.
    pub fn respelt(&self, name: &str) -> String {
        let token = self.tokens[self.at - 1];
        let (written, target) = (token.text(self.text), Dialect::from(self.setting.target));
        let read = target.column_name(written, false);
        let alike = token.kind == TokenKind::Word
            && read == target.column_name(&held(name, target.engine), true)
            && target.engine.identifier(&read) == read;
        if alike { written.to_owned() } else { self.identifier(name) }
    }

    pub fn identifier(&self, name: &str) -> String {
        let lower = name.to_ascii_lowercase();
        if self.target.has(Habit::IgnoresCase) && Engine::Postgres.identifier(&lower) == lower {
            return name.to_owned();
        }
        let held = held(name, self.setting.target);
        let spelt = self.setting.target.identifier(&held);
        if spelt == held { name.to_owned() } else { spelt.into_owned() }
    }

    pub fn refusal(&self, range: Range<usize>, what: &str) -> Diagnostic {
        let target = self.setting.target;
        self.setting.refusal(&self.sql.span(range), what).help(format!(
            "give {target} its own SQL: `@IF(@target_dialect = '{target}', VERBATIM(…), …)`"
        ))
    }

    /// Refuses the next token.
    pub fn unknown(&self) -> Diagnostic {
        let word: String = self.text[self.next()].chars().take(40).collect();
        self.refusal(self.next(), &format!("this use of `{word}`"))
    }

    /// Reports an error, and gives a value to go on with.
    pub fn fail(&mut self, range: Range<usize>, error: Diagnostic) -> Value {
        self.fail_by(Cause::Other, range, error)
    }

    pub fn fail_by(&mut self, cause: Cause, range: Range<usize>, error: Diagnostic) -> Value {
        self.faults.push(Fault { error, cause });
        Value::failed(range)
    }
}

/// Appends `text`, with a space where it would else run into one token with what went before.
fn join(out: &mut String, text: &str) {
    let merges = match (out.chars().next_back(), text.chars().next()) {
        (Some('-'), Some('-')) => true,
        (Some(left), Some(right)) => is_word_char(left) && is_word_char(right),
        _ => false,
    };
    out.extend([if merges { " " } else { "" }, text]);
}
