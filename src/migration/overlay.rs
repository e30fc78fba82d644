//! A rehearsal on an engine that has no temporary tables. The rows that a run would add to the
//! journal are kept here, and laid over it in each query.

use minijinja::context;
use serde::{Deserialize, Serialize};

use super::{Migration, statements};
use crate::bundle::SETUP;
use crate::emit::templates::{render, value};
use crate::manifest::ModelEntry;
use crate::runner::warehouse::{EngineError, Session, read_result};

#[derive(Clone, Deserialize, Serialize)]
struct Row {
    name: String,
    event: String,
    version: Option<serde_json::Value>,
    #[serde(flatten)]
    rest: serde_json::Map<String, serde_json::Value>,
}

pub struct Overlay {
    has_ledger: bool,
    rows: Vec<Row>,
}

impl Overlay {
    /// Fails as `setup.sql` would.
    pub fn open(
        migration: &Migration,
        session: &mut dyn Session,
        has_ledger: bool,
    ) -> Result<Self, EngineError> {
        let (engine, setup) = (session.engine(), &migration.scripts[SETUP]);
        let mut overlay = Self { has_ledger, rows: Vec::new() };
        let guard = statements::find(setup, engine, &[&["insert"]]).into_iter();
        let guard = guard.filter_map(|at| Some(setup[at].split_once('\n')?.1));
        let accepted = render(engine, "rehearsal/accepted.sql", migration.context.clone());
        let records = statements::find(&accepted, engine, &[&["select"]]).into_iter();
        for select in guard.chain(records.map(|at| &accepted[at])) {
            overlay.add(session, select.trim_end_matches(';'), None)?;
        }
        Ok(overlay)
    }

    /// Records a model's next batch, and gives what the batch says of itself, as JSON.
    pub fn batch(
        &mut self,
        session: &mut dyn Session,
        table: &str,
        entry: &ModelEntry,
    ) -> Result<String, EngineError> {
        let windowed = entry.history.as_ref().is_some_and(|it| it.interval_unit.is_some());
        let select = render(session.engine(), "rehearsal/batch.sql", context! { table, windowed });
        Ok(self.add(session, &select, Some(table))?.pop().unwrap_or_default())
    }

    /// A query `about` one model needs only the progress of the others, and so stays short.
    fn add(
        &mut self,
        session: &mut dyn Session,
        select: &str,
        about: Option<&str>,
    ) -> Result<Vec<String>, EngineError> {
        let needed = self.rows.iter().filter_map(|row| match about {
            Some(name) if name != row.name => {
                (row.event == "recorded").then(|| Row { version: None, ..row.clone() })
            }
            _ => Some(row.clone()),
        });
        let rows = value(&Vec::from_iter(needed));
        let question = context! { select, rows, has_ledger => self.has_ledger };
        let found =
            session.query_json(&render(session.engine(), "rehearsal/on_journal.sql", question))?;
        for text in &found {
            self.rows.push(read_result(text)?);
        }
        Ok(found)
    }
}
