//! A seed's rows as JSON, a row to a line. Engines read that many times faster than `VALUES`.

use minijinja::{Value, context};
use rayon::prelude::*;

use super::templates::{render, value};
use crate::dialect::Engine;
use crate::plan::Cast;
use crate::project::Seed;

/// Bounds the JSON value that the engine must hold at once.
const BATCH_ROWS: usize = 10_000;

/// Keeps a statement, with its escapes, under the million bytes that most warehouses allow.
const BATCH_BYTES: usize = 300_000;

/// Adds the queries that give the rows to the context of their `model`.
pub fn context(engine: Engine, seed: &Seed, casts: &[Cast], model: Value) -> Value {
    let select = |rows| render(engine, "seed.sql", context! { casts => value(&casts), ..rows });
    let arrays = |bytes| batches(seed, bytes, |rows| format!("[\n{}\n]", rows.join(",\n")));
    let model = context! { casts => false, ..model };
    match engine {
        Engine::Postgres => {
            let lines = batches(seed, usize::MAX, |rows| rows.join("\n")).join("\n");
            context! { query => select(context! {}), lines, ..model }
        }
        Engine::DuckDb => {
            context! { query => select(context! { batches => arrays(usize::MAX) }), ..model }
        }
        _ => {
            let batches = arrays(BATCH_BYTES).into_iter();
            let queries: Vec<_> = batches.map(|rows| select(context! { rows })).collect();
            context! { query => queries[0].as_str(), more_queries => value(&&queries[1..]), seed_rows => seed.row_count(), ..model }
        }
    }
}

/// There is at least one.
fn batches(
    seed: &Seed,
    most_bytes: usize,
    join: impl Fn(Vec<String>) -> String + Sync,
) -> Vec<String> {
    let firsts = (0..seed.row_count().max(1)).into_par_iter().step_by(BATCH_ROWS);
    let batches = firsts.flat_map_iter(|first| {
        let (mut batches, mut bytes) = (vec![Vec::new()], 0);
        for row in (first..seed.row_count()).take(BATCH_ROWS) {
            let row =
                serde_json::to_string(&Vec::from_iter(seed.row(row))).expect("cells are text");
            if bytes > 0 && bytes + row.len() > most_bytes {
                batches.push(Vec::new());
                bytes = 0;
            }
            bytes += row.len();
            batches.last_mut().expect("there is a batch").push(row);
        }
        batches.into_iter().map(&join)
    });
    batches.collect()
}
