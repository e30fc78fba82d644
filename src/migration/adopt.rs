//! Rows that a model takes over rather than loads: another tool's, or its own retired ones.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::ModelEntry;

/// An object that has a model's name and is not in the ledger.
#[derive(Debug)]
pub struct Stranger {
    pub is_view: bool,
    /// The half-open ranges that SQLMesh or Vulcan recorded for it, where their state is at hand.
    pub intervals: Option<Vec<(DateTime, DateTime)>>,
}

/// A row of `_vulcan.retired`: one copy of a model's rows.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Retired {
    /// As the ledger names it.
    pub model: String,
    pub environment: String,
    /// Of the version that wrote the rows. `None` if another tool did.
    pub fingerprint: Option<String>,
    /// The table that holds the copy.
    pub target: String,
    pub retired_at: DateTime,
    /// The edges of the ranges that were loaded.
    pub loaded: Option<Vec<String>>,
}

#[derive(Debug, Default, Serialize)]
pub struct Adoption {
    pub model: String,
    pub is_view: bool,
    /// The edges of the ranges that count as loaded.
    edges: Vec<String>,
    /// Otherwise all before this column's latest value counts, and that interval is loaded again.
    pub(super) time_column: Option<String>,
    time_format: Option<String>,
    /// Where the rows are, if not under the model's name.
    pub source: Option<Retired>,
}

/// Earlier than any start, so that nothing before the adopted rows is loaded over them.
const LONG_AGO: &str = "1900-01-01";

impl Adoption {
    pub fn of_retired(model: &str, copy: &Retired) -> Self {
        let edges = copy.loaded.clone().unwrap_or_default();
        Self { model: model.into(), edges, source: Some(copy.clone()), ..Self::default() }
    }

    /// `loaded_until` is the user's word on how far the other tool got.
    pub fn new(
        model: &str,
        entry: &ModelEntry,
        stranger: Stranger,
        loaded_until: Option<DateTime>,
    ) -> Result<Self> {
        let mut adoption =
            Self { model: model.into(), is_view: stranger.is_view, ..Self::default() };
        let Some(history) =
            entry.history.as_ref().filter(|history| history.interval_unit.is_some())
        else {
            return Ok(adoption);
        };
        match (loaded_until, stranger.intervals, &history.time_column) {
            (Some(until), ..) => adoption.edges = vec![LONG_AGO.into(), until.to_string()],
            (_, Some(intervals), _) => {
                adoption.edges = intervals
                    .iter()
                    .flat_map(|(start, end)| [start.to_string(), end.to_string()])
                    .collect()
            }
            (.., Some(column)) => {
                adoption.edges = vec![LONG_AGO.into()];
                adoption.time_column = Some(column.clone());
                adoption.time_format = history.time_format.clone();
            }
            _ => {
                return Err(Diagnostic::error(format!("nothing tells how far {model} has been loaded"))
                    .note("it has no time column, and the warehouse holds no SQLMesh or Vulcan state for it")
                    .help("pass --loaded-until with the first day or instant that is not loaded yet"));
            }
        }
        Ok(adoption)
    }
}
