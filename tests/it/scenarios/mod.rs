//! What a bundle does to a warehouse. Expected rows are written from the documented behaviour, and
//! must be the same by every route.

mod builtins;
mod concurrency;
mod dependencies;
mod gating;
mod generated_sql;
mod histories;
mod keyed;
mod postgres_objects;
mod restatement;
mod scd2;
mod scripts;
mod seeds;
mod tables;
mod time_range;
mod worked_examples;

use crate::support::Warehouse;

/// Replaces the rows of the source table `src` with a `VALUES` list, which may be empty.
#[track_caller]
fn set_source(w: &mut Warehouse, values: &str) {
    let insert = if values.is_empty() { "" } else { "INSERT INTO src VALUES " };
    w.execute(&format!("DELETE FROM src; {insert}{values}"));
}
