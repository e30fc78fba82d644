//! The parts of a model's query that a test can ask for, found by their tokens.

use jiff::civil::DateTime;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::project::Named;
use crate::sql::{Sql, Token, TokenKind, closer, code_tokens};

/// A query that gives what a test compares.
pub struct Part {
    pub sql: Sql,
    /// Whether it ends with `ORDER BY`.
    pub ordered: bool,
}

/// The whole query, or one of its outermost CTEs.
pub fn part(sql: &Sql, cte: Option<&Named>, engine: Engine) -> Result<Part> {
    let text = sql.as_str();
    let tokens = code_tokens(text, engine);
    let Some(wanted) = cte else {
        return Ok(Part { sql: sql.clone(), ordered: is_ordered(text, &tokens) });
    };
    let ctes = ctes(text, &tokens);
    let names: Vec<_> = ctes.iter().filter_map(|(name, _)| Some(name.name(text)?.0)).collect();
    let Some(found) = super::fixture::position(&wanted.name, names.iter().map(|it| &**it)) else {
        let error = Diagnostic::error(format!("the query has no CTE `{}`", wanted.name));
        let help = "only those of its outermost `WITH` can be tested";
        return Err(error.at(&wanted.span).help(help).suggest(&wanted.name, &names));
    };
    let (name, body) = ctes[found];
    let mut sql = sql.slice(0..body[body.len() - 1].end());
    sql.push_generated(&format!("\nSELECT * FROM {}", name.text(text)), &wanted.span);
    Ok(Part { sql, ordered: is_ordered(text, body) })
}

/// Each with its query, brackets included.
fn ctes<'t>(text: &str, tokens: &'t [Token]) -> Vec<(Token, &'t [Token])> {
    let is = |at: usize, words: &[&str]| tokens.get(at).is_some_and(|it| it.is_any(text, words));
    let mut found = Vec::new();
    let mut at = 0;
    while is(at, if found.is_empty() { &["with"] } else { &[","] }) {
        let name = at + 1 + usize::from(is(at + 1, &["recursive"]));
        let opens_query = |&at: &usize| is(at, &["("]) && is(at - 1, &["as", "materialized"]);
        let Some(open) = (name..tokens.len()).find(opens_query) else { break };
        at = closer(tokens, open) + 1;
        found.push((tokens[name], &tokens[open..at]));
    }
    found
}

fn is_ordered(text: &str, tokens: &[Token]) -> bool {
    let mut at = 0;
    while at + 1 < tokens.len() {
        if tokens[at].kind == TokenKind::Open {
            let close = closer(tokens, at);
            if at == 0 && close + 1 == tokens.len() {
                return is_ordered(text, &tokens[1..close]);
            }
            at = close;
        } else if tokens[at].is(text, "order") && tokens[at + 1].is(text, "by") {
            return true;
        }
        at += 1;
    }
    false
}

/// The query with `now` in place of each reading of the clock.
pub fn at_time(sql: &Sql, now: DateTime, engine: Engine) -> Sql {
    let text = sql.as_str();
    let tokens = code_tokens(text, engine);
    let edits = tokens.iter().enumerate().filter_map(|(at, token)| {
        let before = at.checked_sub(1).map(|before| tokens[before]);
        if token.kind != TokenKind::Word || before.is_some_and(|it| it.is_any(text, &[".", "as"])) {
            return None;
        }
        let call = tokens.get(at + 1).filter(|next| next.is(text, "("));
        let end = call.map_or(*token, |_| tokens[closer(&tokens, at + 1)]).end();
        let data_type = clock_type(&token.text(text).to_lowercase(), call.is_some(), engine)?;
        let value = match data_type {
            "DATE" => now.date().to_string(),
            "TIME" => now.time().to_string(),
            _ => format!("{} {}", now.date(), now.time()),
        };
        Some(sql.edit(token.start()..end, format!("CAST('{value}' AS {data_type})")))
    });
    sql.splice(edits.collect())
}

/// The type of what a word gives, if it reads the clock.
fn clock_type(word: &str, is_called: bool, engine: Engine) -> Option<&'static str> {
    let (instant, local) = match engine {
        Engine::Postgres | Engine::DuckDb => ("TIMESTAMPTZ", "TIMESTAMP"),
        Engine::MySql => ("DATETIME(6)", "DATETIME(6)"),
        Engine::BigQuery => ("TIMESTAMP", "DATETIME"),
        _ => ("TIMESTAMP", "TIMESTAMP"),
    };
    match (word, is_called) {
        ("current_date", _) | ("today" | "curdate", true) => Some("DATE"),
        ("current_time" | "localtime", _) => Some("TIME"),
        ("current_timestamp", _) | ("now" | "transaction_timestamp" | "utc_timestamp", true) => {
            Some(instant)
        }
        ("localtimestamp" | "current_datetime", _) => Some(local),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    fn sql(text: &str) -> Sql {
        Sql::copied(&SourceFile::new("m.sql", text).whole())
    }

    #[test]
    fn only_an_outermost_order_by_orders() {
        let query = sql(
            "WITH RECURSIVE a (n) AS MATERIALIZED (SELECT 1 ORDER BY 1), \"B\" AS (SELECT rank() OVER (ORDER BY n) FROM a) FROM b",
        );
        let of = |name: &str| {
            let cte = Named { name: name.into(), span: query.origin() };
            let part =
                part(&query, Some(&cte).filter(|_| !name.is_empty()), Engine::DuckDb).unwrap();
            (part.ordered, part.sql.as_str().lines().nth(1).map(str::to_owned))
        };
        assert_eq!(of("a"), (true, Some("SELECT * FROM a".into())));
        assert_eq!(of("b"), (false, Some("SELECT * FROM \"B\"".into())));
        assert_eq!(of(""), (false, None));
    }

    #[test]
    fn names_that_look_like_the_clock_stay() {
        let query = sql("SELECT now(), t.current_date, now, 'now()', CURRENT_DATE AS current_date");
        let now = jiff::civil::date(2030, 3, 1).at(6, 0, 0, 0);
        assert_eq!(
            at_time(&query, now, Engine::Postgres).as_str(),
            "SELECT CAST('2030-03-01 06:00:00' AS TIMESTAMPTZ), t.current_date, now, 'now()', CAST('2030-03-01' AS DATE) AS current_date"
        );
    }
}
