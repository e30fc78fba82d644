//! What can be told of one of the author's statements from its outermost words.

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::dialect::Engine;
use crate::sql::{Lexer, Sql, Token, depth_change};

/// A statement cut around a place for a condition, for engines without `IF`.
#[derive(Debug, Serialize)]
#[serde(tag = "place", rename_all = "snake_case")]
pub enum Guard {
    /// `INSERT`: the rows to insert, with the text on either side.
    Rows {
        before: String,
        rows: String,
        after: String,
    },
    /// `UPDATE` and `DELETE`: all before `WHERE`, and the filter if there is one.
    Filter {
        before: String,
        filter: Option<String>,
    },
    Truncate {
        table: String,
    },
    /// Each `WHEN` with all before it, and its own condition if it has one.
    Merge {
        branches: Vec<(String, Option<String>)>,
        after: String,
    },
    /// A statement that can be made to do nothing the second time.
    Repeatable {
        sql: String,
    },
}

/// The settings that the generated SQL depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    TimeZone,
    SearchPath,
}

impl Setting {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "timezone" | "time" => Some(Self::TimeZone),
            "search_path" | "schema" => Some(Self::SearchPath),
            _ => None,
        }
    }
}

pub struct Statement<'a> {
    sql: &'a Sql,
    text: &'a str,
    /// Those outside all brackets, and the outermost brackets themselves.
    tokens: Vec<Token>,
}

impl<'a> Statement<'a> {
    pub fn new(sql: &'a Sql, engine: Engine) -> Self {
        let mut depth = 0;
        let outermost = Lexer::new(sql.as_str(), engine).code().filter(|token| {
            let before = depth;
            depth += depth_change(token);
            before.min(depth) == 0
        });
        Self { sql, text: sql.as_str(), tokens: outermost.collect() }
    }

    /// Less any comment at the end, which would swallow the semicolon.
    pub fn code(&self) -> &'a str {
        self.text[..self.tokens.last().map_or(0, |last| last.end())].trim_start()
    }

    fn position(&self, words: &[&str]) -> Option<usize> {
        self.tokens.iter().position(|token| token.is_any(self.text, words))
    }

    /// The table that it creates, fills or alters, in lower case, if that could be a temporary one.
    pub fn written_table(&self) -> Option<String> {
        const VERBS: [&str; 9] =
            ["create", "insert", "update", "delete", "merge", "copy", "alter", "truncate", "drop"];
        const BEFORE_NAME: &str =
            "or replace ignore into from table if not exists temp temporary main .";
        let rest = self.tokens.get(1..).filter(|_| self.starts_with(&VERBS))?;
        let is_before =
            |token: &&Token| BEFORE_NAME.split(' ').any(|word| token.is(self.text, word));
        let mut from_name = rest.iter().skip_while(is_before);
        let name = from_name.next()?.name(self.text)?.0.to_lowercase();
        from_name.next().is_none_or(|next| !next.is(self.text, ".")).then_some(name)
    }

    pub fn mentions(&self, words: &[&str], among_first: usize) -> bool {
        self.position(words).is_some_and(|position| position < among_first)
    }

    pub fn starts_with(&self, words: &[&str]) -> bool {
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

    pub fn refusal(&self, in_transaction: bool) -> Option<Diagnostic> {
        let concurrent =
            self.starts_with(&["create", "drop", "reindex"]) && self.mentions(&["concurrently"], 4);
        let (problem, help) =
            if self.starts_with(&["begin", "start", "commit", "end", "rollback", "abort"]) {
                (
                    "a script controls its own transaction",
                    if in_transaction {
                        "remove this: the statements already run in one"
                    } else {
                        "remove this"
                    },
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

    /// The name of the index, in lower case.
    pub fn created_index(&self) -> Option<String> {
        if self.starts_with(&["alter"]) && self.position(&["primary"]).is_some() {
            return Some("primary key".into());
        }
        let on = self
            .position(&["on"])
            .filter(|_| self.starts_with(&["create"]) && self.mentions(&["index"], 3))?;
        let name = Some(self.tokens[on - 1]).filter(|token| !token.is(self.text, "index"))?;
        Some(name.name(self.text)?.0.to_lowercase())
    }

    pub fn setting(&self) -> Option<Setting> {
        if self.starts_with(&["use"]) {
            return Some(Setting::SearchPath);
        }
        let words = self.tokens.iter().take(3).filter(|_| self.starts_with(&["set"]));
        words.filter_map(|word| word.name(self.text)).find_map(|(name, _)| Setting::named(&name))
    }

    /// Whether running it once more changes nothing that is stored.
    pub fn is_harmless(&self) -> bool {
        self.starts_with(&[
            "set", "reset", "use", "pragma", "comment", "analyze", "install", "load", "attach",
            "detach",
        ]) || (self.starts_with(&["create"])
            && self.mentions(&["temp", "temporary", "macro", "function", "view", "secret"], 4))
    }

    pub fn guard(&self) -> Option<Guard> {
        let end = self.position(&["returning"]).unwrap_or(self.tokens.len());
        let verb = if self.starts_with(&["with"]) {
            self.position(&["insert", "update", "delete", "merge"])?
        } else {
            0
        };
        let after_verb =
            |words: &[&str]| (verb..end).find(|&at| self.tokens[at].is_any(self.text, words));
        match self.tokens.get(verb)?.text(self.text).to_lowercase().as_str() {
            "insert" => {
                let rows = after_verb(&["select", "values", "with", "from"])?;
                let conflict = after_verb(&["conflict"])
                    .filter(|&at| at > rows && self.tokens[at - 1].is(self.text, "on"));
                let after = conflict.map_or(end, |at| at - 1);
                (!self.tokens[rows - 1].is(self.text, "default")).then(|| Guard::Rows {
                    before: self.between(0, rows),
                    rows: self.between(rows, after),
                    after: self.between(after, end),
                })
            }
            "update" | "delete" => {
                let filter = after_verb(&["where"]);
                Some(Guard::Filter {
                    before: self.between(0, filter.unwrap_or(end)),
                    filter: filter.map(|at| self.between(at + 1, end)),
                })
            }
            "truncate" => Some(Guard::Truncate {
                table: self.between(1 + usize::from(self.mentions(&["table"], 2)), end),
            }),
            "merge" => Some(self.branches(end)),
            "create" if self.mentions(&["if"], 5) => {
                Some(Guard::Repeatable { sql: self.code().to_owned() })
            }
            "create" if !self.mentions(&["replace"], 3) => {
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
            }
            "alter" if self.position(&["exists"]).is_some() => {
                Some(Guard::Repeatable { sql: self.code().to_owned() })
            }
            _ => None,
        }
    }

    /// Cuts a `MERGE` before each `THEN` that is not a `CASE`'s.
    fn branches(&self, end: usize) -> Guard {
        let (mut branches, mut done, mut cases, mut and) = (Vec::new(), 0, 0, None);
        for at in 0..end {
            match self.tokens[at].text(self.text).to_lowercase().as_str() {
                "case" => cases += 1,
                "end" => cases -= 1,
                "when" if cases == 0 => and = None,
                "and" if cases == 0 => and = and.or(Some(at)),
                "then" if cases == 0 => {
                    branches.push((
                        self.between(done, and.unwrap_or(at)),
                        and.map(|and| self.between(and + 1, at)),
                    ));
                    done = at;
                }
                _ => {}
            }
        }
        Guard::Merge { branches, after: self.between(done, end) }
    }
}
