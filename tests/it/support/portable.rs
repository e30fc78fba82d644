//! Scenarios are written in PostgreSQL's SQL. This is all that is changed in it for MySQL, Trino
//! and Spark: quotes everywhere, and in the test's own statements also types and casts.

use std::collections::BTreeMap;

use vulcanc::dialect::Engine;
use vulcanc::resolve::{Type, mend_spelling_in};
use vulcanc::sql::{Lexer, Token, TokenKind};

pub fn needs_adapting(engine: Engine) -> bool {
    !matches!(engine, Engine::Postgres | Engine::DuckDb)
}

/// The same strings and names, in the engine's quotes.
pub fn requoted(sql: &str, engine: Engine) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for token in Lexer::new(sql, Engine::Postgres) {
        let quoted = match token.kind {
            TokenKind::String => engine.string(&token.string(sql, Engine::Postgres).unwrap()),
            TokenKind::QuotedName => engine.quoted(&token.name(sql).unwrap().0),
            _ => continue,
        };
        out += &(sql[done..token.start()].to_owned() + &quoted);
        done = token.end();
    }
    out + &sql[done..]
}

/// Split at each semicolon, and without the comments around them.
pub fn statements(script: &str, engine: Engine) -> Vec<String> {
    let tokens: Vec<Token> = Lexer::new(script, engine).code().collect();
    let statements = tokens.split(|token| token.kind == TokenKind::Semicolon);
    let text = |it: &[Token]| Some(script[it.first()?.start()..it.last()?.end()].to_owned());
    statements.filter_map(text).collect()
}

/// `10:00:00.500000` as PostgreSQL prints it.
pub fn without_idle_zeros(time: &str) -> String {
    if time.contains('.') { time.trim_end_matches('0').trim_end_matches('.') } else { time }.into()
}

/// A row as an engine without booleans or zones can show it.
pub fn shown(row: &str, engine: Engine) -> String {
    let cells = row.split('|').map(|cell| match (cell, engine) {
        ("true", Engine::MySql) => "1",
        ("false", Engine::MySql) => "0",
        (_, Engine::MySql | Engine::Spark) => cell.trim_end_matches("+00"),
        _ => cell,
    });
    cells.collect::<Vec<_>>().join("|")
}

/// The column types of the tables that a test has created.
#[derive(Default)]
pub struct Sources(BTreeMap<String, Vec<String>>);

impl Sources {
    pub fn adapt(&mut self, statement: &str, engine: Engine) -> String {
        let sql = mend_spelling_in(requoted(statement, engine), engine);
        self.create(&sql, engine).or_else(|| self.insert(&sql, engine)).unwrap_or(sql)
    }

    fn create(&mut self, sql: &str, engine: Engine) -> Option<String> {
        let (table, rest) = sql.strip_prefix("CREATE TABLE ")?.split_once(' ')?;
        self.0.remove(table);
        let columns = rest.strip_prefix('(')?.strip_suffix(')')?.replace(",\n", ", ");
        let spell = |written: &str| match (written, engine) {
            ("JSON", Engine::Trino) => "VARCHAR".into(),
            _ => Type::parse(written, engine).sql(engine),
        };
        let (names, types): (Vec<_>, Vec<_>) = columns
            .split(", ")
            .filter_map(|it| it.trim().split_once(' '))
            .map(|it| (it.0, spell(it.1)))
            .unzip();
        let columns = Vec::from_iter(names.iter().zip(&types).map(|(a, b)| format!("{a} {b}")));
        self.0.insert(table.into(), types);
        Some(format!("CREATE TABLE {table} ({})", columns.join(", ")))
    }

    /// Trino and Spark do not take text for a date or a time.
    fn insert(&self, sql: &str, engine: Engine) -> Option<String> {
        let (table, rows) = sql.strip_prefix("INSERT INTO ")?.split_once(" VALUES")?;
        let types = self.0.get(table).filter(|_| engine != Engine::MySql)?.iter().enumerate();
        let (names, casts): (Vec<_>, Vec<_>) =
            types.map(|(n, to)| (format!("c{n}"), format!("CAST(c{n} AS {to})"))).unzip();
        let (names, casts) = (names.join(", "), casts.join(", "));
        Some(format!("INSERT INTO {table} SELECT {casts} FROM (VALUES {rows}) AS v ({names})"))
    }
}
