//! Asks a real engine what columns a query has, and compares that with the compiler's claims.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::process::Command;

use vulcanc::dialect::Engine;
use vulcanc::resolve::Column;

use crate::support::{Project, Route, Warehouse};

/// Each column's name and type; `None` if the engine refuses the query.
pub type Description = Option<Vec<(String, String)>>;

pub fn route(engine: Engine) -> Route {
    Route::FIVE.into_iter().find(|route| route.engine() == engine).unwrap()
}

pub fn warehouse(engine: Engine, setup: &str) -> Warehouse {
    let mut warehouse = Warehouse::new(&Project::new(), route(engine));
    warehouse.execute(setup);
    warehouse
}

pub fn describe(warehouse: &Warehouse, queries: &[String]) -> Vec<Description> {
    match warehouse.url().strip_prefix("duckdb:") {
        Some(file) => on_duckdb(file, queries),
        None => on_postgres(warehouse, queries),
    }
}

fn on_postgres(warehouse: &Warehouse, queries: &[String]) -> Vec<Description> {
    let mut client = warehouse.connect();
    let column = |it: &postgres::Column| {
        (it.name().to_owned(), format!("{} (modifier {})", it.type_(), it.type_modifier()))
    };
    let describe =
        |query: &String| Some(client.prepare(query).ok()?.columns().iter().map(column).collect());
    queries.iter().map(describe).collect()
}

/// Reading its standard input, DuckDB goes on after an error.
fn on_duckdb(file: &str, queries: &[String]) -> Vec<Description> {
    let mut script = tempfile::tempfile().unwrap();
    for (index, query) in queries.iter().enumerate() {
        writeln!(
            script,
            "SELECT {index} AS query, column_name, column_type FROM (DESCRIBE {query}\n);"
        )
        .unwrap();
    }
    script.rewind().unwrap();
    let arguments =
        ["-batch", "-no-init", "-jsonlines", "-readonly", "-cmd", "SET threads = 1", file];
    let output = Command::new("duckdb").args(arguments).stdin(script).output().unwrap();
    let mut descriptions = vec![Description::None; queries.len()];
    for row in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>()
    {
        let row = row.unwrap();
        let text = |key: &str| row[key].as_str().unwrap().to_owned();
        let description = &mut descriptions[row["query"].as_u64().unwrap() as usize];
        description.get_or_insert_default().push((text("column_name"), text("column_type")));
    }
    descriptions
}

/// Where the columns claimed for each query differ from the engine's. Unknown types differ from none.
pub fn differences(
    warehouse: &Warehouse,
    engine: Engine,
    claims: &[(String, &[Column])],
) -> Vec<String> {
    let spelt = |column: &Column| column.data_type.as_ref().map(|known| known.sql(engine));
    let mut types: Vec<_> =
        claims.iter().flat_map(|(_, columns)| *columns).filter_map(spelt).collect();
    types.sort();
    types.dedup();
    let casts = types.iter().map(|name| format!("SELECT CAST(NULL AS {name})"));
    let queries: Vec<_> = claims.iter().map(|(query, _)| query.clone()).chain(casts).collect();
    let mut descriptions = describe(warehouse, &queries);
    let canonical =
        descriptions.split_off(claims.len()).into_iter().map(|it| it.map(|it| it[0].1.clone()));
    let canonical: HashMap<_, _> = types.into_iter().zip(canonical).collect();

    let mut differences = vec![];
    for ((query, columns), description) in claims.iter().zip(descriptions) {
        let (names, types): (Vec<_>, Vec<_>) = description.into_iter().flatten().unzip();
        let claimed: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
        if claimed != names {
            differences.push(format!("{claimed:?} are {names:?} in: {query}"));
            continue;
        }
        for (column, real) in columns.iter().zip(types) {
            if let Some(claim) =
                spelt(column).filter(|claim| canonical[claim].as_ref() != Some(&real))
            {
                differences.push(format!("`{}` is {real}, not {claim}, in: {query}", column.name));
            }
        }
    }
    differences
}
