//! Finding statements in a generated script, whatever the author's strings and comments hold.

use std::ops::Range;

use crate::dialect::Engine;
use crate::sql::{Token, TokenKind, code_tokens};

/// The statements that begin with any of these sequences of tokens, each with its semicolon.
pub fn find(script: &str, engine: Engine, openings: &[&[&str]]) -> Vec<Range<usize>> {
    let tokens = code_tokens(script, engine);
    let begins = |statement: &[Token], opening: &[&str]| {
        statement.len() >= opening.len()
            && statement.iter().zip(opening).all(|(token, word)| token.is(script, word))
    };
    tokens
        .split_inclusive(|token| token.kind == TokenKind::Semicolon)
        .filter(|statement| openings.iter().any(|opening| begins(statement, opening)))
        .map(|statement| statement[0].start()..statement[statement.len() - 1].end())
        .collect()
}

/// The script less those statements.
pub fn without(script: &str, engine: Engine, openings: &[&[&str]]) -> String {
    let mut out = String::with_capacity(script.len());
    let mut done = 0;
    for statement in find(script, engine, openings) {
        out += &script[done..statement.start];
        done = statement.end + usize::from(script[statement.end..].starts_with('\n'));
    }
    out + &script[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hold_no_statements() {
        let script = "BEGIN;\nSELECT ';COMMIT;' -- ;BEGIN;\n;\nCOMMIT;\n";
        let left = without(script, Engine::DuckDb, &[&["begin", ";"], &["commit", ";"]]);
        assert_eq!(left, "SELECT ';COMMIT;' -- ;BEGIN;\n;\n");
    }
}
