//! Connects the `@` variables left in a plan with the values that a run gives them.

mod at_run_time;
mod duckdb;
mod examined;
mod spelt;
mod times;

pub use at_run_time::{for_binding, postgres_statement};
pub use duckdb::{duckdb_statement, duckdb_variables};
pub use examined::{instead_of, this_model};
pub use spelt::{spelt, uses};
pub use times::Times;

use crate::dialect::Engine;
use crate::resolve::Type;
use crate::sql::{Lexer, TimeForm, TimeVariable, Token, TokenKind};

/// A token with the code on either side of it.
struct Place<'a> {
    kind: TokenKind,
    text: &'a str,
    before: &'a str,
    after: &'a str,
}

/// Text for a token that holds an `@`, and whether it stands for the token before it too.
type Replacement = Option<(String, bool)>;

fn rewrite(sql: &str, engine: Engine, mut replace: impl FnMut(&Place) -> Replacement) -> String {
    let mut signs = memchr::memchr_iter(b'@', sql.as_bytes()).peekable();
    let mut out = String::with_capacity(sql.len() + 64);
    let mut done = 0;
    let mut previous: Option<Token> = None;
    let mut tokens = Lexer::new(sql, engine).code().peekable();
    while signs.peek().is_some()
        && let Some(token) = tokens.next()
    {
        let passed = std::iter::from_fn(|| signs.next_if(|&at| at < token.end()));
        if passed.last().is_some_and(|at| at >= token.start()) {
            let neighbour = |token: Option<&Token>| token.map_or("", |token| token.text(sql));
            let place = Place {
                kind: token.kind,
                text: token.text(sql),
                before: neighbour(previous.as_ref()),
                after: neighbour(tokens.peek()),
            };
            if let Some((with, takes_previous)) = replace(&place) {
                let start = previous.filter(|_| takes_previous).unwrap_or(token).start();
                out.extend([&sql[done..start], &with]);
                done = token.end();
            }
        }
        previous = Some(token);
    }
    out + &sql[done..]
}

impl Place<'_> {
    fn variable(&self) -> Option<TimeVariable> {
        TimeVariable::parse(self.text.strip_prefix('@').filter(|_| self.kind == TokenKind::Macro)?)
    }

    /// An `@'…'` string's text, escaped as it was, each run with the variable that follows it.
    fn interpolation(&self) -> Option<Vec<(&str, Option<TimeVariable>)>> {
        (self.kind == TokenKind::MacroString)
            .then(|| TimeVariable::split(&self.text[2..self.text.len() - 1]))
    }

    /// A time variable, or a string that holds some, as a literal.
    fn literal(&self, engine: Engine, text: impl Fn(TimeVariable) -> String) -> Option<String> {
        let Some(variable) = self.variable() else {
            let runs = self.interpolation()?.into_iter();
            let runs = runs.map(|(run, it)| run.to_owned() + &it.map(&text).unwrap_or_default());
            return Some(format!("'{}'", runs.collect::<String>()));
        };
        let cast = |to: Type| format!("CAST('{}' AS {})", text(variable), to.cast_sql(engine));
        let stamped = || format!("TIMESTAMP '{}'", text(variable));
        Some(match variable.form {
            TimeForm::Ts | TimeForm::Tstz if self.is_compared() && !engine.can().coerces_text => {
                stamped()
            }
            TimeForm::Dt | TimeForm::Dtntz if engine.can().is_lakehouse() => stamped(),
            TimeForm::Ds | TimeForm::Ts | TimeForm::Tstz => format!("'{}'", text(variable)),
            TimeForm::Date => cast(Type::Date),
            TimeForm::Dt => cast(Type::TimestampTz),
            TimeForm::Dtntz => cast(Type::Timestamp),
            TimeForm::Epoch | TimeForm::Millis | TimeForm::Hour => text(variable),
        })
    }

    /// The type of a literal such as `DATE @start_ds`.
    fn literal_type(&self) -> Option<&str> {
        let types = ["date", "timestamp", "timestamptz", "datetime"];
        Some(self.before).filter(|word| types.iter().any(|name| word.eq_ignore_ascii_case(name)))
    }

    fn is_compared(&self) -> bool {
        self.touches(&["=", "<>", "!=", "<", "<=", ">", ">=", "between", "and"])
    }

    fn touches(&self, words: &[&str]) -> bool {
        words.iter().any(|word| {
            self.before.eq_ignore_ascii_case(word) || self.after.eq_ignore_ascii_case(word)
        })
    }
}
