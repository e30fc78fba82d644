//! What a project keeps in its connection, and so what a new connection must do or cannot.

use regex::Regex;

use super::statement::Statement;
use crate::compile::Analysis;
use crate::dialect::Engine;
use crate::manifest::Sharing;
use crate::sql::Sql;

/// The functions that stand still within a transaction.
const TRANSACTION_CLOCKS: &str = r"(?i-u)now\s*\(|current_time|localtime|transaction_timestamp";

/// Sharing saves a smaller project too little to delay any model's commit for it.
const FEWEST_TO_SHARE: usize = 16;

/// The statements of `before_all` that each connection must repeat.
pub fn session_statements(before_all: &[Sql], engine: Engine) -> Vec<String> {
    let mut temporaries = Vec::new();
    let statements = before_all.iter().map(|sql| Statement::new(sql, engine));
    let repeated = statements.filter(|statement| {
        if !holds_for_one_connection(statement, engine) {
            let written = statement.written_table().filter(|_| !statement.starts_with(&["create"]));
            return written.is_some_and(|table| temporaries.contains(&table));
        }
        temporaries.extend(statement.written_table().filter(|_| statement.mentions(&["table"], 5)));
        true
    });
    repeated.map(|statement| statement.code().to_owned()).collect()
}

fn holds_for_one_connection(statement: &Statement, engine: Engine) -> bool {
    let temporary = statement.starts_with(&["create"])
        && statement.mentions(&["temp", "temporary", "secret"], 4)
        && !statement.mentions(&["persistent"], 4);
    statement.starts_with(&["set", "reset", "load", "attach", "use", "pragma"])
        || (temporary && engine.can().replays_temporaries)
}

/// A shared transaction that fails is done again on a new connection, which must be as good as the old.
/// And a child that shared its parent's would find the clock where the parent left it.
pub fn sharing(Analysis { resolution, .. }: &Analysis, engine: Engine) -> Option<Sharing> {
    let models = || resolution.models.iter();
    let hooks =
        models().flat_map(|model| model.pre_statements.iter().chain(&model.post_statements));
    let updates = models().flat_map(|model| &model.on_virtual_update);
    let mut statements = hooks.map(|hook| &hook.sql).chain(updates).chain(&resolution.before_all);
    let keeps_state = |sql| holds_for_one_connection(&Statement::new(sql, engine), engine);
    let is_worthwhile = engine.can().shares_transactions && models().len() >= FEWEST_TO_SHARE;
    if !is_worthwhile || statements.any(keeps_state) {
        return None;
    }
    let queries = models().flat_map(|model| &model.query).map(|query| &query.sql);
    let clocks = Regex::new(TRANSACTION_CLOCKS).expect("the pattern is valid");
    let reads_clock =
        queries.chain(&resolution.before_all).any(|sql| clocks.is_match(sql.as_str()));
    Some(if reads_clock { Sharing::Unrelated } else { Sharing::Any })
}
