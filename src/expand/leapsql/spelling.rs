//! LeapSQL's program and its manual disagree on what `env` and `config` are. The program's types are
//! used, a string and a dict, and the manual's spellings are rewritten to fit them.

use crate::expand::depth::LIKE_PYTHON;
use crate::expand::value::{Fragment, lex};
use crate::sql::{Sql, TokenKind};

/// `env.X` and `env.get("X")` read the environment, and `config.x` and `this.meta.x` a key.
pub fn rewritten(code: &Sql) -> Sql {
    let tokens = lex(code, LIKE_PYTHON);
    let all = Fragment { sql: code, tokens: &tokens };
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text(code.as_str()));
    let is_field = |dot: usize| {
        word(dot) == "." && all.kind(dot + 1) == Some(TokenKind::Word) && word(dot + 2) != "("
    };
    let mut edits = Vec::new();
    for at in (0..tokens.len()).filter(|&at| word(at.wrapping_sub(1)) != ".") {
        let replace =
            |range: std::ops::Range<usize>, text: String| code.edit(all.part(range).range(), text);
        let mut dot = match (word(at), word(at + 1), word(at + 2)) {
            ("env", ".", "get") => {
                edits.push(replace(at..at + 3, "env_get".into()));
                continue;
            }
            ("env", ".", name) if is_field(at + 1) => {
                edits.push(replace(at..at + 3, format!("env_require('{name}')")));
                continue;
            }
            ("config", ..) => at + 1,
            ("this", ".", "meta") => at + 3,
            _ => continue,
        };
        while is_field(dot) {
            edits.push(replace(dot..dot + 2, format!("['{}']", word(dot + 1))));
            dot += 2;
        }
    }
    code.splice(edits)
}
