//! Reads the tables in schema `_vulcan`, and adds the failures that a script could not.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Time;
use super::warehouse::Session;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;
use crate::manifest::LEDGER_VERSION;

/// A row of `_vulcan.models`.
#[derive(Debug, Deserialize)]
pub struct Progress {
    pub name: String,
    pub kind: String,
    pub definition: String,
    pub fingerprint: String,
    pub parents: Option<Vec<String>>,
    /// The ends of the loaded ranges: from, until, from, until. Null where one has no end.
    pub edges: Option<Vec<Option<DateTime>>>,
    /// Whether a run left batches undone.
    pub unfinished: bool,
    pub execution_time: Option<DateTime>,
    pub published_at: Option<DateTime>,
    pub finished_at: Option<DateTime>,
}

/// A row of `_vulcan.runs`.
#[derive(Debug, Deserialize, Serialize)]
pub struct Run {
    #[serde(skip_serializing)]
    pub model: String,
    pub outcome: String,
    pub execution_time: Option<DateTime>,
    pub started_at: DateTime,
    pub duration_ms: Option<u64>,
    pub window_start: Option<DateTime>,
    pub window_end: Option<DateTime>,
    #[serde(rename(deserialize = "row_count"))]
    pub rows: Option<u64>,
    pub warnings: Option<Vec<String>>,
    pub error: Option<String>,
}

/// Whether vulcanc has run here. A ledger of a newer format is an error.
pub fn exists(session: &mut dyn Session) -> Result<bool> {
    // Unlike `tables`, this does not hide a ledger that the user may not read.
    let schemas = "SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = '_vulcan'";
    if session.query(schemas).map_err(|error| error.during(READING))?.rows.is_empty() {
        return Ok(false);
    }
    #[derive(Deserialize)]
    struct Ledger {
        format_version: u32,
    }
    let ledger: Vec<Ledger> = rows(session, "SELECT format_version FROM _vulcan.ledger")?;
    match ledger.first().map(|ledger| ledger.format_version) {
        Some(version) if version > LEDGER_VERSION => Err(Diagnostic::error(format!(
            "the ledger has format {version}, and this vulcanc knows only {LEDGER_VERSION}"
        ))
        .help("upgrade vulcanc")),
        version => Ok(version.is_some()),
    }
}

/// By the model's name in the warehouse.
pub fn progress(session: &mut dyn Session, engine: Engine) -> Result<BTreeMap<String, Progress>> {
    let edges = match engine {
        Engine::Postgres => {
            "ARRAY(SELECT unnest(ARRAY[lower(part), upper(part)]) FROM unnest(loaded) AS part)"
        }
        _ => "loaded",
    };
    let select = format!(
        "SELECT name, kind, definition, fingerprint, {edges} AS edges, resume_at IS NOT NULL AS unfinished,
           entry -> 'parents' AS parents, execution_time, published_at, finished_at
         FROM _vulcan.models"
    );
    let models: Vec<Progress> = rows(session, &select)?;
    Ok(models.into_iter().map(|model| (model.name.clone(), model)).collect())
}

/// The latest entry of the run log for each model and check.
pub fn last_runs(session: &mut dyn Session) -> Result<BTreeMap<String, Run>> {
    let select = "SELECT DISTINCT ON (model) * FROM _vulcan.runs ORDER BY model, started_at DESC";
    let runs: Vec<Run> = rows(session, select)?;
    Ok(runs.into_iter().map(|run| (run.model.clone(), run)).collect())
}

const READING: &str = "cannot read the ledger";

pub fn rows<T: DeserializeOwned>(session: &mut dyn Session, select: &str) -> Result<Vec<T>> {
    rows_of(session, select, READING)
}

/// Goes through JSON, in which both engines write times and lists alike whatever their settings.
pub fn rows_of<T: DeserializeOwned>(
    session: &mut dyn Session,
    select: &str,
    failure: &str,
) -> Result<Vec<T>> {
    let found = session.query(&format!("SELECT to_json(found) AS found FROM ({select}) AS found"));
    let texts = found.map_err(|error| error.during(failure))?.rows.into_iter().flatten().flatten();
    texts
        .map(|text| serde_json::from_str(&text))
        .collect::<Result<_, _>>()
        .map_err(|error| Diagnostic::error(format!("{failure}: {error}")))
}

/// In a DuckDB script's error, pairs of an assertion and a row follow this character.
pub(super) const REJECTED_ROWS_FOLLOW: char = '\u{1e}';

pub(super) struct Failure<'a> {
    pub model: &'a str,
    pub execution_time: DateTime,
    pub started_at: DateTime,
    pub duration_ms: u64,
    pub error: &'a str,
    pub rejected: Option<&'a str>,
}

impl Failure<'_> {
    pub fn insert(&self, engine: Engine) -> String {
        // Hexadecimal means the same under any setting of standard_conforming_strings.
        let text = |text: &str| match engine {
            Engine::Postgres => {
                format!("convert_from(decode('{}', 'hex'), 'UTF8')", hex::encode(text))
            }
            _ => format!("decode(unhex('{}'))", hex::encode(text)),
        };
        let (model, clock) = (text(self.model), Time::Instant(self.execution_time));
        let rejected = self.rejected.map(|rows| {
            format!(
                "; DELETE FROM _vulcan.rejected WHERE model = {model};
             INSERT INTO _vulcan.rejected SELECT {model}, pair[1], '{clock}', pair[2]
             FROM (SELECT unnest({}::JSON::VARCHAR[][]) AS pair)",
                text(rows)
            )
        });
        format!(
            "INSERT INTO _vulcan.runs (model, execution_time, started_at, duration_ms, outcome, error)
             VALUES ({model}, '{clock}', '{}', {}, 'failed', {}){}",
            Time::Instant(self.started_at),
            self.duration_ms,
            text(self.error),
            rejected.unwrap_or_default(),
        )
    }
}
