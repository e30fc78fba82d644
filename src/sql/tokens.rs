//! Balanced token lists, and ways to walk them.

use super::{Lexer, Sql, Token, TokenKind};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;

/// How deep brackets, and CASE, may nest. It bounds the recursion of everything that reads tokens.
pub const MAX_NESTING: usize = 200;

/// The tokens of `sql` without its comments, whether or not they are balanced.
pub fn code_tokens(sql: &str, engine: Engine) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(sql.len() / 4);
    tokens.extend(Lexer::new(sql, engine).code());
    tokens
}

/// The tokens of `sql` without its comments. Every bracket, string and comment must be closed.
pub fn tokenize(sql: &Sql, engine: Engine) -> Result<Vec<Token>> {
    let text = sql.as_str();
    let error =
        |message: String, token: Token| Diagnostic::error(message).at(&sql.span(token.range()));
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut open: Vec<Token> = Vec::new();
    let mut cases = 0;
    for token in Lexer::new(text, engine).code() {
        match token.kind {
            TokenKind::Unterminated => {
                let what =
                    if token.text(text).starts_with(['/', '{']) { "comment" } else { "quote" };
                return Err(error(format!("this {what} is never closed"), token));
            }
            TokenKind::Open if open.len() == MAX_NESTING => {
                return Err(error(format!("brackets nest more than {MAX_NESTING} deep"), token));
            }
            TokenKind::Open => open.push(token),
            TokenKind::Word if token.is(text, "end") => cases -= usize::from(cases > 0),
            TokenKind::Word if token.is(text, "case") => {
                cases += 1;
                if cases > MAX_NESTING {
                    return Err(error(format!("CASE nests more than {MAX_NESTING} deep"), token));
                }
            }
            TokenKind::Close => match open.pop() {
                Some(opener)
                    if matches!(
                        (opener.text(text), token.text(text)),
                        ("(", ")") | ("[", "]") | ("{", "}")
                    ) => {}
                Some(opener) => {
                    let message =
                        format!("`{}` does not close `{}`", token.text(text), opener.text(text));
                    return Err(
                        error(message, token).label(&sql.span(opener.range()), "opened here")
                    );
                }
                None => return Err(error(format!("`{}` closes nothing", token.text(text)), token)),
            },
            _ => {}
        }
        tokens.push(token);
    }
    match open.pop() {
        Some(opener) => Err(error(format!("this `{}` is never closed", opener.text(text)), opener)),
        None => Ok(tokens),
    }
}

/// The index of the bracket that closes the one at `open`; the last index if none does.
pub fn closer(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let length = tokens[open..].iter().position(|token| {
        depth += depth_change(token);
        depth == 0
    });
    length.map_or(tokens.len() - 1, |length| open + length)
}

/// The runs of tokens between separators that stand outside any bracket. Runs may be empty.
pub fn split(tokens: &[Token], separator: TokenKind) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += depth_change(token);
        depth == 0 && token.kind == separator
    })
}

/// 1 for an opening bracket, -1 for a closing one, and 0 for all else.
pub fn depth_change(token: &Token) -> isize {
    isize::from(token.kind == TokenKind::Open) - isize::from(token.kind == TokenKind::Close)
}
