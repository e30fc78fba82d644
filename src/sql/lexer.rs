//! Splits SQL into tokens without judging it: enough to tell code from strings and comments, and
//! to find `@` macros, in any dialect.

use std::ops::Range;

use crate::dialect::{Engine, Lexical};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    QuotedName,
    /// With its prefix, if any: `'a'`, `E'a'`, `$tag$a$tag$`.
    String,
    Number,
    Operator,
    Comma,
    Dot,
    Semicolon,
    /// `(`, `[` or `{`.
    Open,
    Close,
    Comment,
    /// `@name`
    Macro,
    /// `@{name}`
    MacroName,
    /// `@'text'`
    MacroString,
    /// A string, quoted name or comment that runs to the end of the text.
    Unterminated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    start: u32,
    end: u32,
}

impl Token {
    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn text(self, sql: &str) -> &str {
        &sql[self.range()]
    }

    /// Whether this is the given keyword, in any case, or the given punctuation.
    pub fn is(self, sql: &str, expected: &str) -> bool {
        self.end() - self.start() == expected.len()
            && sql.as_bytes()[self.range()].eq_ignore_ascii_case(expected.as_bytes())
    }

    pub fn is_any(self, sql: &str, expected: &[&str]) -> bool {
        expected.iter().any(|expected| self.is(sql, expected))
    }

    /// A name without its quotes, and whether it had any.
    pub fn name(self, sql: &str) -> Option<(std::borrow::Cow<'_, str>, bool)> {
        let text = self.text(sql);
        match self.kind {
            TokenKind::Word => Some((text.into(), false)),
            TokenKind::QuotedName => {
                let (inner, quote) = text[1..].split_at(text.len() - 2);
                Some((inner.replace(&quote.repeat(2), quote).into(), true))
            }
            _ => None,
        }
    }
}

/// Yields every token, comments included. White space lies between tokens.
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    rules: Lexical,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, engine: Engine) -> Self {
        Self { text: text.as_bytes(), at: 0, rules: engine.lexical() }
    }

    /// Goes on from `offset`, as after a block that is not SQL.
    pub fn seek(&mut self, offset: usize) {
        self.at = offset;
    }

    /// The tokens that are not comments.
    pub fn code(self) -> impl Iterator<Item = Token> + Clone {
        self.filter(|token| token.kind != TokenKind::Comment)
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn sees(&self, bytes: &[u8]) -> bool {
        self.text[self.at..].starts_with(bytes)
    }

    fn skip_while(&mut self, keep: impl Fn(u8) -> bool) {
        let mut at = self.at;
        while self.text.get(at).is_some_and(|&c| keep(c)) {
            at += 1;
        }
        self.at = at;
    }

    fn sees_line_comment(&self) -> bool {
        self.sees(b"--") || self.rules.line_comment.is_some_and(|open| self.sees(open.as_bytes()))
    }

    fn single(&mut self, kind: TokenKind) -> TokenKind {
        self.at += 1;
        kind
    }

    /// Most tokens are found here, in the caller's own loop.
    #[inline]
    fn token(&mut self, first: u8) -> TokenKind {
        match first {
            _ if starts_word(first) => self.word(),
            b',' => self.single(TokenKind::Comma),
            b'(' => self.single(TokenKind::Open),
            b')' => self.single(TokenKind::Close),
            b'.' if !self.peek(1).is_ascii_digit() => self.single(TokenKind::Dot),
            _ => self.other_token(first),
        }
    }

    #[inline(never)]
    fn other_token(&mut self, first: u8) -> TokenKind {
        match first {
            b':' => {
                self.at += if matches!(self.peek(1), b':' | b'=') { 2 } else { 1 };
                TokenKind::Operator
            }
            b';' => self.single(TokenKind::Semicolon),
            b'.' if self.follows_operand() => self.single(TokenKind::Dot),
            b'0'..=b'9' | b'.' => self.number(),
            _ if self.rules.name_quotes.contains(&first) => {
                self.quoted(TokenKind::QuotedName, false)
            }
            b'{' if self.peek(1) == b'#' => self.jinja_comment(),
            b'[' | b'{' => self.single(TokenKind::Open),
            b']' | b'}' => self.single(TokenKind::Close),
            b'\'' | b'"' => self.quoted(TokenKind::String, self.rules.backslash_escapes),
            b'$' if self.rules.dollar_quotes => self.dollar_quoted(),
            b'/' if self.peek(1) == b'*' => self.block_comment(),
            _ if self.sees_line_comment() => {
                self.skip_while(|c| c != b'\n' && c != b'\r');
                TokenKind::Comment
            }
            b'@' if self.sees_macro() => self.macro_token(),
            _ => self.operator(),
        }
    }

    fn follows_operand(&self) -> bool {
        self.at > 0
            && matches!(self.text[self.at - 1], c if continues_word(c) || b")]\"`".contains(&c))
    }

    #[inline]
    fn word(&mut self) -> TokenKind {
        let start = self.at;
        self.skip_while(|c| IN_WORD[usize::from(c)]);
        if self.peek(0) == b'\'' && self.at == start + 1 {
            return self.prefixed_string(self.text[start]);
        }
        TokenKind::Word
    }

    #[cold]
    fn prefixed_string(&mut self, prefix: u8) -> TokenKind {
        match prefix.to_ascii_lowercase() {
            b'e' => self.quoted(TokenKind::String, true),
            b'r' => self.quoted(TokenKind::String, false),
            b'b' | b'n' | b'x' => self.quoted(TokenKind::String, self.rules.backslash_escapes),
            _ => TokenKind::Word,
        }
    }

    fn number(&mut self) -> TokenKind {
        self.skip_while(|c| c.is_ascii_digit() || c == b'_');
        if self.peek(0) == b'.' {
            self.at += 1;
            self.skip_while(|c| c.is_ascii_digit());
        }
        let sign = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if self.peek(0).eq_ignore_ascii_case(&b'e') && self.peek(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
        }
        self.skip_while(continues_word);
        TokenKind::Number
    }

    fn quoted(&mut self, kind: TokenKind, backslashes: bool) -> TokenKind {
        let quote = if self.peek(0) == b'[' { b']' } else { self.peek(0) };
        let triple = [quote; 3];
        let width = if self.rules.triple_quotes && kind == TokenKind::String && self.sees(&triple) {
            3
        } else {
            1
        };
        self.at += width;
        loop {
            self.skip_while(|c| c != quote && c != b'\\');
            if self.at >= self.text.len() {
                break;
            }
            let doubled = width == 1 && self.sees(&triple[..2]);
            if doubled || (backslashes && self.peek(0) == b'\\') {
                self.at += 2;
            } else if self.sees(&triple[..width]) {
                self.at += width;
                return kind;
            } else {
                self.at += 1;
            }
        }
        self.at = self.text.len();
        TokenKind::Unterminated
    }

    fn dollar_quoted(&mut self) -> TokenKind {
        let start = self.at;
        self.at += 1;
        if starts_word(self.peek(0)) {
            self.skip_while(continues_word);
        }
        if self.peek(0) != b'$' {
            self.at = start + 1;
            return TokenKind::Operator;
        }
        self.at += 1;
        let tag = &self.text[start..self.at];
        match memchr::memmem::find(&self.text[self.at..], tag) {
            Some(length) => {
                self.at += length + tag.len();
                TokenKind::String
            }
            None => {
                self.at = self.text.len();
                TokenKind::Unterminated
            }
        }
    }

    fn block_comment(&mut self) -> TokenKind {
        let mut depth = 0;
        while self.at < self.text.len() {
            if self.sees(b"/*") && (depth == 0 || self.rules.nested_comments) {
                depth += 1;
                self.at += 2;
            } else if self.sees(b"*/") {
                depth -= 1;
                self.at += 2;
                if depth == 0 {
                    return TokenKind::Comment;
                }
            } else {
                self.at += 1;
            }
        }
        TokenKind::Unterminated
    }

    /// SQLMesh takes `{# … #}` for a comment in every dialect, with or without Jinja.
    fn jinja_comment(&mut self) -> TokenKind {
        let length = memchr::memmem::find(&self.text[self.at + 2..], b"#}");
        self.at = length.map_or(self.text.len(), |length| self.at + length + 4);
        length.map_or(TokenKind::Unterminated, |_| TokenKind::Comment)
    }

    /// `@@`, `@>`, `@?` and `<@` are operators, as is an `@` with nothing after it.
    fn sees_macro(&self) -> bool {
        let before = self.at.checked_sub(1).map_or(0, |at| self.text[at]);
        self.peek(0) == b'@'
            && before != b'@'
            && (starts_word(self.peek(1))
                || self.peek(1) == b'{'
                || (self.peek(1) == b'\'' && before != b'<'))
    }

    fn macro_token(&mut self) -> TokenKind {
        self.at += 1;
        match self.peek(0) {
            b'\'' => self.quoted(TokenKind::MacroString, self.rules.backslash_escapes),
            b'{' => {
                let brace = self.at;
                self.at += 1;
                self.skip_while(continues_word);
                if self.peek(0) != b'}' {
                    self.at = brace;
                    return TokenKind::Operator;
                }
                self.at += 1;
                TokenKind::MacroName
            }
            _ => {
                self.skip_while(continues_word);
                TokenKind::Macro
            }
        }
    }

    /// The longest run of operator characters, less a trailing sign: `a=-1` is `a = -1`.
    fn operator(&mut self) -> TokenKind {
        let start = self.at;
        self.at += 1;
        while self.at - start < LONGEST_OPERATOR
            && (is_plain_operator(self.peek(0)) || is_rare_operator(self.peek(0)))
            && !(self.sees(b"/*") || self.sees_line_comment() || self.sees_macro())
        {
            self.at += 1;
        }
        if !self.text[start..self.at].iter().any(|&c| is_rare_operator(c)) {
            while self.at > start + 1 && matches!(self.text[self.at - 1], b'+' | b'-') {
                self.at -= 1;
            }
        }
        TokenKind::Operator
    }
}

/// Bounds the backtracking over signs, which a long run of them would make quadratic.
const LONGEST_OPERATOR: usize = 8;

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        self.skip_while(|c| c.is_ascii_whitespace());
        let start = self.at;
        let kind = self.token(*self.text.get(start)?);
        Some(Token { kind, start: start as u32, end: self.at as u32 })
    }
}

/// Whether a character can be part of a word in any language that a project holds.
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_plain_operator(c: u8) -> bool {
    matches!(c, b'+' | b'-' | b'*' | b'/' | b'<' | b'>' | b'=')
}

fn is_rare_operator(c: u8) -> bool {
    matches!(c, b'~' | b'!' | b'@' | b'#' | b'%' | b'^' | b'&' | b'|' | b'?')
}

const fn starts_word(c: u8) -> bool {
    c.is_ascii_alphabetic() || c == b'_' || !c.is_ascii()
}

const fn continues_word(c: u8) -> bool {
    starts_word(c) || c.is_ascii_digit()
}

/// By byte, since most of any text is tested against it.
static IN_WORD: [bool; 256] = {
    let (mut table, mut c) = ([false; 256], 0);
    while c < table.len() {
        table[c] = continues_word(c as u8) || c as u8 == b'$';
        c += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(sql: &str, engine: Engine, kind: TokenKind) -> Vec<&str> {
        Lexer::new(sql, engine)
            .filter(|token| token.kind == kind)
            .map(|token| token.text(sql))
            .collect()
    }

    #[test]
    fn at_signs_in_strings_comments_and_operators_are_not_macros() {
        let sql =
            "'ask @a', $$@b$$, \"c@d\", xs @> ys, ys <@ xs, v @@q, j @? '$.a', n=@yes -- @no()";
        assert_eq!(texts(sql, Engine::Postgres, TokenKind::Macro), ["@yes"]);
    }

    #[test]
    fn strings_and_comments_end_by_the_engines_rules() {
        let sql = r"E'a\'b' 'c\' /* /* */ 'd' */ $x$ $$ $x$";
        assert_eq!(
            texts(sql, Engine::Postgres, TokenKind::String),
            [r"E'a\'b'", r"'c\'", "$x$ $$ $x$"]
        );
        assert_eq!(
            texts(r#"'a\'b' "c" # 'd'"#, Engine::MySql, TokenKind::String),
            [r"'a\'b'", "\"c\""]
        );
        assert_eq!(texts("a 'b", Engine::DuckDb, TokenKind::Unterminated), ["'b"]);
    }

    #[test]
    fn a_sign_is_not_part_of_the_operator_before_it() {
        assert_eq!(
            texts("a=-1::INT->>b", Engine::Postgres, TokenKind::Operator),
            ["=", "-", "::", "->>"]
        );
    }
}
