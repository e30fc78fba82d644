//! What tokens alone can tell of a query.

use rustc_hash::FxHashSet;

use crate::dialect::{Dialect, Engine};
use crate::project::ModelId;
use crate::resolve::TableUse;
use crate::sql::{TableName, Token, TokenKind, code_tokens, keywords};

/// The keywords that no statement ends with.
const DANGLING: [&str; 32] = [
    "and",
    "as",
    "between",
    "by",
    "case",
    "cross",
    "distinct",
    "else",
    "except",
    "from",
    "group",
    "having",
    "in",
    "inner",
    "intersect",
    "is",
    "join",
    "left",
    "like",
    "limit",
    "not",
    "on",
    "or",
    "order",
    "outer",
    "select",
    "then",
    "union",
    "using",
    "when",
    "where",
    "with",
];

const BEFORE_TABLE: [&str; 7] = ["from", "join", "table", "only", "pivot", "unpivot", "summarize"];

const BEFORE_WRITTEN: [&str; 7] = ["into", "update", "table", "truncate", "view", "exists", "call"];

const AFTER_FROM: [&str; 8] =
    ["select", "where", "group", "having", "qualify", "window", "order", "limit"];

/// Whether the last token calls for more.
pub fn dangles(text: &str, tokens: &[Token], engine: Engine) -> bool {
    let [.., before, last] = *tokens else { return tokens[0].is(text, "select") };
    match last.kind {
        // DuckDB lets `GROUP BY` and `ORDER BY` end in a comma.
        TokenKind::Comma if engine == Engine::DuckDb => {
            let clause = tokens.iter().rfind(|&&it| it.is_any(text, &["select", "from", "by"]));
            !clause.is_some_and(|clause| clause.is(text, "by"))
        }
        TokenKind::Comma | TokenKind::Dot => true,
        TokenKind::Operator if last.is(text, "*") => {
            !before.is_any(text, &[".", ",", "select", "distinct"])
        }
        TokenKind::Operator => !last.is_any(text, &["!", "%"]) && !before.is(text, "using"),
        _ if before.is_any(text, &["by", ",", "from"])
            && last.is_any(text, &["order", "group"]) =>
        {
            false
        }
        _ => last.is_any(text, &DANGLING) && !before.is_any(text, &[".", "as"]),
    }
}

pub fn has_open_case(text: &str, tokens: &[Token]) -> bool {
    let opened = tokens.iter().rposition(|token| token.is(text, "when"));
    opened.is_some_and(|when| !tokens[when..].iter().any(|token| token.is(text, "end")))
}

pub fn count_selects(text: &str, tokens: &[Token]) -> usize {
    let is_keyword = |&index: &usize| {
        tokens[index].is(text, "select") && (index == 0 || tokens[index - 1].kind != TokenKind::Dot)
    };
    (0..tokens.len()).filter(is_keyword).count()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    FromList,
    FromFunction,
    Elsewhere,
}

/// The tables of a query that the parser cannot read: every name where a table can stand, and every
/// qualified name of a model wherever it stands.
pub fn tables(
    text: &str,
    tokens: &[Token],
    dialect: Dialect,
    find: impl Fn(&TableName) -> Option<ModelId>,
) -> Vec<TableUse> {
    let scan = Scan { text, tokens, dialect };
    let mut ctes = Ctes::default();
    let (mut outer, mut place) = (vec![], Place::Elsewhere);
    let mut expects_table = false;
    let mut tables = vec![];
    for (index, &token) in tokens.iter().enumerate() {
        let after = |words| index > 0 && tokens[index - 1].is_any(text, words);
        if let Some((name, end)) = scan.name_at(index).filter(|_| !after(&["."])) {
            let model = find(&name);
            let qualified = name.schema.is_some();
            let reserved = token.kind == TokenKind::Word && keywords::is_reserved(&name.table);
            let is_call = tokens.get(end).is_some_and(|next| next.is(text, "("));
            let is_table = if qualified {
                expects_table || model.is_some()
            } else {
                expects_table && !reserved && !ctes.hides(&name.table)
            };
            if scan.defines_cte(index) {
                ctes.define(name.table, outer.len(), after(&["recursive"]));
            } else if is_table && !is_call {
                let range = token.start()..tokens[end - 1].end();
                tables.push(TableUse { range, name, model, aliased: scan.is_alias(end) });
            }
        }
        let was_expected = std::mem::take(&mut expects_table);
        match token.kind {
            TokenKind::Open => {
                outer.push(place);
                expects_table = was_expected;
                place = if after(keywords::FROM_FUNCTIONS) {
                    Place::FromFunction
                } else if was_expected {
                    Place::FromList
                } else {
                    Place::Elsewhere
                };
            }
            TokenKind::Close => {
                place = outer.pop().unwrap_or(Place::Elsewhere);
                ctes.close(outer.len(), tokens.get(index + 1).is_some_and(|it| it.is(text, "as")));
            }
            TokenKind::Comma => expects_table = place == Place::FromList,
            _ if place == Place::FromFunction || after(&["distinct", "."]) => {}
            _ if token.is_any(text, &BEFORE_TABLE) => {
                expects_table = true;
                place = if token.is_any(text, &["from", "join"]) { Place::FromList } else { place };
            }
            _ if token.is_any(text, &AFTER_FROM) => place = Place::Elsewhere,
            _ => {}
        }
    }
    tables
}

/// Whether any of these statements may name a table, a view or a procedure without its schema.
pub fn names_bare_table(text: &str, engine: Engine) -> bool {
    let tokens = code_tokens(text, engine);
    let is_word =
        |name: &str| ["dual", "if", "table"].iter().any(|it| name.eq_ignore_ascii_case(it));
    tokens.split(|token| token.kind == TokenKind::Semicolon).any(|statement| {
        let reads = statement.iter().any(|token| token.is_any(text, &["from", "join"]));
        let read = tables(text, if reads { statement } else { &[] }, engine.into(), |_| None);
        let indexes = statement.iter().any(|token| token.is(text, "index"));
        let written = (1..statement.len()).filter(|&at| {
            let before = statement[at - 1];
            before.is_any(text, &BEFORE_WRITTEN) || (indexes && before.is(text, "on"))
        });
        let scan = Scan { text, tokens: statement, dialect: engine.into() };
        let written = written.filter_map(|at| Some(scan.name_at(at)?.0));
        let mut names = read.into_iter().map(|table| table.name).chain(written);
        names.any(|name| name.schema.is_none() && !is_word(&name.table))
    })
}

/// A CTE hides a table from the end of its definition to the end of the brackets around it.
#[derive(Default)]
struct Ctes {
    visible: FxHashSet<String>,
    /// With the depth of each definition.
    defined: Vec<(String, usize)>,
    pending: Vec<(String, usize)>,
}

impl Ctes {
    fn hides(&self, name: &str) -> bool {
        self.visible.contains(name)
    }

    fn define(&mut self, name: String, depth: usize, recursive: bool) {
        if recursive { self.show(name, depth) } else { self.pending.push((name, depth)) }
    }

    fn show(&mut self, name: String, depth: usize) {
        if self.visible.insert(name.clone()) {
            self.defined.push((name, depth));
        }
    }

    fn close(&mut self, depth: usize, was_column_list: bool) {
        while let Some((name, _)) = self.defined.pop_if(|(_, at)| *at > depth) {
            self.visible.remove(&name);
        }
        if let Some((name, _)) = self.pending.pop_if(|(_, at)| *at == depth && !was_column_list) {
            self.show(name, depth);
        }
    }
}

struct Scan<'a> {
    text: &'a str,
    tokens: &'a [Token],
    dialect: Dialect,
}

impl Scan<'_> {
    /// The dotted name that starts at `index`, and the index after it.
    fn name_at(&self, mut index: usize) -> Option<(TableName, usize)> {
        let mut parts = vec![];
        while parts.len() <= 3 {
            let (name, quoted) = self.tokens.get(index)?.name(self.text)?;
            let dotted = self.dialect.engine == Engine::BigQuery;
            let pieces = name.split(|c| dotted && c == '.');
            parts.extend(pieces.map(|piece| self.dialect.table_part(piece, quoted)));
            if self.tokens.get(index + 1).is_none_or(|next| next.kind != TokenKind::Dot) {
                break;
            }
            index += 2;
        }
        Some((TableName::from_parts(parts)?, index + 1))
    }

    /// `WITH name AS (` or `), name (a, b) AS (`.
    fn defines_cte(&self, index: usize) -> bool {
        let is =
            |at: usize, words| self.tokens.get(at).is_some_and(|&it| it.is_any(self.text, words));
        let leads = index > 0 && is(index - 1, &["with", "recursive"])
            || index > 1 && is(index - 1, &[","]) && is(index - 2, &[")"]);
        let columns = leads && is(index + 1, &["("]);
        let after = if columns { crate::sql::closer(self.tokens, index + 1) } else { index } + 1;
        leads && is(after, &["as"]) && is(after + 1, &["(", "materialized", "not"])
    }

    fn is_alias(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| match token.kind {
            TokenKind::Word => {
                token.is(self.text, "as") || !keywords::is_reserved(token.text(self.text))
            }
            kind => kind == TokenKind::QuotedName,
        })
    }
}
