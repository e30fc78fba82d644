//! Asks the engine's catalog for the columns of tables. No table is read.

use minijinja::{Value, context};

use super::Columns;
use crate::dialect::{Dialect, Engine};
use crate::emit::templates::render;
use crate::resolve::Type;
use crate::runner::warehouse::{EngineError, Session};
use crate::sql::TableName;

/// Beside `tables`: the columns in `dialect`'s spelling, or `None` where the session sees none.
pub fn columns(
    session: &mut dyn Session,
    engine: Engine,
    tables: &[TableName],
    dialect: Dialect,
) -> Result<Vec<Option<Columns>>, EngineError> {
    let mut seen: Vec<Option<Columns>> = vec![None; tables.len()];

    if tables.is_empty() {
        return Ok(seen);
    }
    let named = |it: &TableName| context! { catalog => it.catalog.as_deref(), schema => it.schema.as_deref(), table => it.table.as_str() };
    let query = render(
        engine,
        "external.sql",
        context! { tables => Value::from_iter(tables.iter().map(named)) },
    );
    for row in session.query(&query)?.rows {
        let [Some(place), Some(name), Some(data_type)] = &row[..] else { continue };
        let Some(columns) = place.parse().ok().and_then(|place: usize| seen.get_mut(place)) else {
            continue;
        };
        let data_type =
            if engine == dialect.engine && !matches!(engine, Engine::Postgres | Engine::DuckDb) {
                data_type.clone()
            } else {
                Type::parse(data_type, engine).sql(dialect.engine)
            };
        columns.get_or_insert_default().push((dialect.column_name(name, true), data_type));
    }
    Ok(seen)
}
