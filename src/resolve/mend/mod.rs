//! Small splices for SQL that only ever ran because SQLMesh reprinted it.

use crate::dialect::Engine;
use crate::sql::{Edit, Sql, Token, TokenKind};

/// Drops a comma before `FROM`, and spells `* EXCEPT (…)` as DuckDB does.
pub fn punctuation(sql: &Sql, tokens: &[Token], engine: Engine) -> Vec<Edit> {
    let text = sql.as_str();
    let takes_comma = matches!(engine, Engine::DuckDb | Engine::BigQuery | Engine::Snowflake);
    let starts_query = |token: &Token| {
        ["select", "from", "with", "values", "("].iter().any(|word| token.is(text, word))
    };
    let mend = |index: usize| match &tokens[index..] {
        [comma, from, ..] if comma.kind == TokenKind::Comma => {
            (!takes_comma && from.is(text, "from")).then(|| sql.edit(comma.range(), ""))
        }
        [star, except, open, first, ..] if engine == Engine::DuckDb && star.is(text, "*") => {
            let excludes = except.is(text, "except") && open.is(text, "(") && !starts_query(first);
            excludes.then(|| sql.edit(except.range(), "EXCLUDE"))
        }
        _ => None,
    };
    (0..tokens.len()).filter_map(mend).collect()
}
