//! Refuses code whose tree would be deep enough to overflow a library's recursion.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::sql::{Lexer, Sql, TokenKind};

/// Lexes strings and comments as Starlark and Jinja do.
pub const LIKE_PYTHON: Engine = Engine::BigQuery;
const MAX_DEPTH: usize = 2_000;

/// Checks one expression.
pub fn check_expression(code: &Sql, range: Range<usize>, engine: Engine) -> Result<()> {
    check(code, range, engine, false)
}

/// Checks Starlark statements, each of which ends with its line.
pub fn check_program(code: &Sql) -> Result<()> {
    check_branches(code)?;
    check(code, 0..code.as_str().len(), LIKE_PYTHON, true)
}

/// Checks each tag of a Jinja template.
pub fn check_jinja(template: &Sql) -> Result<()> {
    let (text, mut at) = (template.as_str(), 0);
    while let Some(start) = text[at..].find('{').map(|offset| at + offset) {
        at = start + 1;
        let closer = match text.as_bytes().get(at) {
            Some(b'{') => "}}",
            Some(b'%') => "%}",
            _ => continue,
        };
        at = text[at..].find(closer).map_or(text.len(), |offset| at + offset);
        check_expression(template, start..at, LIKE_PYTHON)?;
    }
    check_branches(template)
}

/// Each `elif` nests inside the one before.
fn check_branches(code: &Sql) -> Result<()> {
    let past_limit = code.as_str().match_indices("elif").nth(MAX_DEPTH);
    past_limit.map_or(Ok(()), |(at, word)| Err(too_deep(code, at..at + word.len())))
}

/// Counts the operators, words and open brackets before a token, less those of finished items.
fn check(code: &Sql, range: Range<usize>, engine: Engine, by_line: bool) -> Result<()> {
    if range.len() <= MAX_DEPTH {
        return Ok(());
    }
    let text = &code.as_str()[range.clone()];
    let (mut depth, mut outer, mut previous) = (0, Vec::new(), 0);
    for token in Lexer::new(text, engine).code() {
        if by_line && outer.is_empty() && text[previous..token.start()].contains('\n') {
            depth = 0;
        }
        previous = token.end();
        match token.kind {
            TokenKind::Open => {
                depth += 1;
                outer.push(depth);
            }
            TokenKind::Close => depth = outer.pop().unwrap_or(depth),
            TokenKind::Comma => depth = outer.last().copied().unwrap_or(0),
            TokenKind::Operator => depth += token.range().len(),
            TokenKind::Word => depth += 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(too_deep(code, range.start + token.start()..range.start + token.end()));
        }
    }
    Ok(())
}

fn too_deep(code: &Sql, range: Range<usize>) -> Diagnostic {
    Diagnostic::error(format!("this chains or nests more than {MAX_DEPTH} operations"))
        .at(&code.span(range))
        .help("split it into smaller parts")
}
