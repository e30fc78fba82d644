//! The text that a string literal stands for.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use super::{Token, TokenKind};
use crate::dialect::Engine;

impl Token {
    /// The content of a string, or of an `@'…'`, without its quotes and escapes.
    pub fn string(self, sql: &str, engine: Engine) -> Option<Cow<'_, str>> {
        if !matches!(self.kind, TokenKind::String | TokenKind::MacroString) {
            return None;
        }
        let text = self.text(sql);
        if let Some(tagged) = text.strip_prefix('$') {
            let width = tagged.find('$')? + 2;
            return Some(text[width..text.len() - width].into());
        }
        let (prefix, quoted) = text.split_at(text.find(['\'', '"'])?);
        let (rules, quote) = (engine.lexical(), quoted.chars().next()?);
        let triple = rules.triple_quotes
            && quoted.len() >= 6
            && quoted[1..].starts_with(&quote.to_string().repeat(2));
        let width = if triple { 3 } else { 1 };
        let content = &quoted[width..quoted.len() - width];
        let backslashes = match prefix {
            "e" | "E" => true,
            "r" | "R" => false,
            _ => rules.backslash_escapes,
        };
        if !content.contains([quote, '\\']) {
            return Some(content.into());
        }
        let mut out = String::with_capacity(content.len());
        let mut chars = content.chars().peekable();
        while let Some(c) = chars.next() {
            out.push(if c == '\\' && backslashes { escaped(&mut chars) } else { c });
            if c == quote && !triple {
                chars.next();
            }
        }
        Some(out.into())
    }
}

/// The character that follows from what stands after a backslash.
fn escaped(chars: &mut Peekable<Chars>) -> char {
    let letter = chars.next().unwrap_or('\\');
    let (radix, digits, mut code) = match letter {
        'n' => return '\n',
        'r' => return '\r',
        't' => return '\t',
        'b' => return '\u{8}',
        'f' => return '\u{c}',
        'x' => (16, 2, None),
        'u' => (16, 4, None),
        'U' => (16, 8, None),
        '0'..='7' => (8, 2, letter.to_digit(8)),
        _ => return letter,
    };
    for _ in 0..digits {
        let Some(digit) = chars.next_if(|c| c.is_digit(radix)) else { break };
        code = digit.to_digit(radix).map(|digit| code.unwrap_or(0) * radix + digit);
    }
    code.and_then(char::from_u32).unwrap_or(letter)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::Lexer;

    #[test]
    fn each_engine_has_its_own_escapes() {
        for (literal, engine, content) in [
            (r"'it''s \n'", Engine::Postgres, r"it's \n"),
            (r"E'\x41\\\'\n\u00e9'", Engine::Postgres, "A\\'\né"),
            ("$a$ $$ ' $a$", Engine::DuckDb, " $$ ' "),
            (r#""a\"b""#, Engine::MySql, "a\"b"),
            ("'''it's'''", Engine::BigQuery, "it's"),
            ("''", Engine::BigQuery, ""),
        ] {
            let token = Lexer::new(literal, engine).next().unwrap();
            assert_eq!(token.string(literal, engine).unwrap(), content);
        }
    }
}
