//! The author's statements around a model, and around a whole run.

use serde::Serialize;

use super::link::Linker;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialect::Engine;
use crate::expand::{Hook, HookStage};
use crate::sql::{Lexer, Sql, Token, TokenKind};

#[derive(Debug, Serialize)]
pub struct PlannedHook {
    pub sql: String,
    pub when: When,
    /// The statement cut around a place for a condition, for engines without `IF`.
    pub guard: Option<Guard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// Whenever the script has anything to do.
    Due,
    /// When the table is created.
    First,
    /// When rows are loaded into a table that exists.
    Later,
    /// When rows are loaded.
    Loading,
    /// When the model is deployed, or differs from what was.
    Changed,
}

#[derive(Debug, Serialize)]
#[serde(tag = "place", rename_all = "snake_case")]
pub enum Guard {
    /// `INSERT`: the rows to insert, with the text on either side.
    Rows { before: String, rows: String, after: String },
    /// `UPDATE` and `DELETE`: all before `WHERE`, and the filter if there is one.
    Filter { before: String, filter: Option<String> },
    /// A statement that can be made to do nothing the second time.
    Repeatable { sql: String },
}

/// A model that holds history is both created and evaluated by its first load; others are only created.
pub fn around_model(
    linker: &Linker,
    hooks: &[Hook],
    holds_history: bool,
    found: &mut Diagnostics,
) -> Vec<PlannedHook> {
    let when = |stage| match stage {
        HookStage::Always => When::Due,
        HookStage::Creating => When::First,
        HookStage::Evaluating if holds_history => When::Loading,
        HookStage::Evaluating => When::Later,
    };
    hooks.iter().map(|hook| planned(linker, &hook.sql, when(hook.stage), found)).collect()
}

pub fn planned(linker: &Linker, sql: &Sql, when: When, found: &mut Diagnostics) -> PlannedHook {
    let linked = linker.statement(sql);
    let statement = Statement::new(&linked, linker.engine);
    found.extend(statement.refusal(true));
    let guard = statement.guard();
    if guard.is_none()
        && when != When::Due
        && linker.engine == Engine::DuckDb
        && !statement.starts_with(&["set", "comment", "analyze"])
    {
        let warning =
            Diagnostic::warning("DuckDB cannot skip this statement, so it runs on every run");
        found.push(
            warning
                .at(&sql.origin())
                .help("make it safe to repeat, as with IF NOT EXISTS or OR REPLACE"),
        );
    }
    PlannedHook { sql: statement.code().to_owned(), when, guard }
}

/// A statement of `before_all` or `after_all`. These name production's tables in every environment.
pub fn around_run(sql: &Sql, engine: Engine, found: &mut Diagnostics) -> String {
    let statement = Statement::new(sql, engine);
    found.extend(statement.refusal(engine == Engine::Postgres));
    statement.code().to_owned()
}

/// Whether a statement holds for one connection only, so that each must repeat it.
pub fn is_session_setting(sql: &Sql, engine: Engine) -> bool {
    let statement = Statement::new(sql, engine);
    let temporary = statement.starts_with(&["create"])
        && statement.mentions(&["temp", "temporary", "secret"], 4)
        && !statement.mentions(&["persistent"], 4);
    statement.starts_with(&["set", "reset", "load", "attach", "use", "pragma"])
        || (temporary && engine == Engine::DuckDb)
}

/// The lower-case name of the index that a statement creates.
pub fn created_index(sql: &str, engine: Engine) -> Option<String> {
    let tokens: Vec<_> = Lexer::new(sql, engine).code().take(9).collect();
    let on = tokens.iter().position(|token| token.is(sql, "on"))?;
    let creates =
        tokens[0].is(sql, "create") && tokens[..on].iter().any(|token| token.is(sql, "index"));
    Some(tokens[on.checked_sub(1)?].name(sql).filter(|_| creates)?.0.to_lowercase())
}

struct Statement<'a> {
    sql: &'a Sql,
    text: &'a str,
    /// Those outside all brackets, and the outermost brackets themselves.
    tokens: Vec<Token>,
}

impl<'a> Statement<'a> {
    fn new(sql: &'a Sql, engine: Engine) -> Self {
        let mut depth = 0;
        let outermost = Lexer::new(sql.as_str(), engine).code().filter(|token| {
            depth -= i32::from(token.kind == TokenKind::Close);
            let outside = depth == 0;
            depth += i32::from(token.kind == TokenKind::Open);
            outside
        });
        Self { sql, text: sql.as_str(), tokens: outermost.collect() }
    }

    /// Less any comment at the end, which would swallow the semicolon.
    fn code(&self) -> &'a str {
        self.text[..self.tokens.last().map_or(0, |last| last.end())].trim_start()
    }

    fn position(&self, words: &[&str]) -> Option<usize> {
        self.tokens.iter().position(|token| words.iter().any(|word| token.is(self.text, word)))
    }

    fn mentions(&self, words: &[&str], among_first: usize) -> bool {
        self.position(words).is_some_and(|position| position < among_first)
    }

    fn starts_with(&self, words: &[&str]) -> bool {
        self.mentions(words, 1)
    }

    /// The text of the tokens in a range.
    fn between(&self, from: usize, to: usize) -> String {
        self.tokens
            .get(from..to)
            .and_then(|run| Some(&self.text[run.first()?.start()..run.last()?.end()]))
            .unwrap_or_default()
            .to_owned()
    }

    fn refusal(&self, in_transaction: bool) -> Option<Diagnostic> {
        let concurrent =
            self.starts_with(&["create", "drop", "reindex"]) && self.mentions(&["concurrently"], 4);
        let (problem, help) =
            if self.starts_with(&["begin", "start", "commit", "end", "rollback", "abort"]) {
                (
                    "a script controls its own transaction",
                    "remove this: the statements already run in one",
                )
            } else if in_transaction && self.starts_with(&["vacuum", "checkpoint"]) {
                (
                    "this statement cannot run inside a transaction",
                    "remove it: `vulcanc run` and run.psql vacuum the tables that they rewrite",
                )
            } else if in_transaction && concurrent {
                ("CONCURRENTLY cannot run inside a transaction", "leave the word out")
            } else {
                return None;
            };
        Some(Diagnostic::error(problem).at(&self.sql.span(self.tokens[0].range())).help(help))
    }

    fn guard(&self) -> Option<Guard> {
        let end = self.position(&["returning"]).unwrap_or(self.tokens.len());
        if self.starts_with(&["insert"]) {
            let rows = self.position(&["select", "values", "with", "from"])?;
            let conflict = self
                .position(&["conflict"])
                .filter(|&at| at > rows && self.tokens[at - 1].is(self.text, "on"));
            let after = conflict.map_or(end, |at| at - 1);
            (!self.tokens[rows - 1].is(self.text, "default")).then(|| Guard::Rows {
                before: self.between(0, rows),
                rows: self.between(rows, after),
                after: self.between(after, end),
            })
        } else if self.starts_with(&["update", "delete"]) {
            let filter = self.position(&["where"]);
            Some(Guard::Filter {
                before: self.between(0, filter.unwrap_or(end)),
                filter: filter.map(|at| self.between(at + 1, end)),
            })
        } else if self.starts_with(&["create"]) && !self.mentions(&["if", "replace"], 5) {
            let object = self
                .position(&["index", "table", "view", "sequence", "schema", "macro"])
                .filter(|&at| at < 3)?;
            Some(Guard::Repeatable {
                sql: [
                    &self.between(0, object + 1),
                    "IF NOT EXISTS",
                    &self.between(object + 1, end),
                ]
                .join(" "),
            })
        } else {
            self.mentions(&["if", "replace"], 9)
                .then(|| Guard::Repeatable { sql: self.code().to_owned() })
        }
    }
}
