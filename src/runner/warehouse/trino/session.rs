//! One session with Trino.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::client::{Answer, Client};
use super::script::{self, Batch};
use super::values;
use crate::dialect::Engine;
use crate::runner::warehouse::{Canceller, EngineError, Rows, Session};
use crate::sql::Blank;

const PATH: &str = "X-Trino-Path";

/// Compacting the journal fails while another run does the same, and no run depends on it.
const UPKEEP: &str = "ALTER TABLE _vulcan.journal EXECUTE ";

pub struct Connection {
    client: Client,
    cancelled: Arc<AtomicBool>,
    /// Scripts read these from the path, to which each statement adds them.
    parameters: BTreeMap<String, String>,
    /// As a literal. It is too long for a header, and goes into the script's text.
    selection: Option<String>,
    result: Option<String>,
    failed: bool,
}

impl Connection {
    pub fn open(mut client: Client) -> Result<Self, EngineError> {
        let cancelled = Arc::default();
        let own_path = client.run("SELECT current_path", &cancelled)?.rows.concat();
        client.headers.set(PATH, own_path.first().and_then(values::text).unwrap_or_default());
        let parameters = [("repeats".into(), "on".into())].into();
        Ok(Self { client, cancelled, parameters, selection: None, result: None, failed: false })
    }

    fn run(&mut self, sql: &str) -> Result<Answer, EngineError> {
        let own = self.client.headers.get(PATH).unwrap_or_default().to_owned();
        let given = self.parameters.iter().map(|(name, value)| {
            format!("system.{}", Engine::Trino.quoted(&format!("{name}={value}")))
        });
        let path =
            Vec::from_iter(given.chain([own.clone()]).filter(|it| !it.is_empty())).join(", ");
        self.client.headers.set(PATH, &path);
        let answer = self.client.run(sql, &self.cancelled);
        if self.client.headers.get(PATH) == Some(&path) {
            self.client.headers.set(PATH, own);
        }
        answer
    }

    fn statement(&mut self, sql: &str, batch: &mut Option<Batch>) -> Result<(), EngineError> {
        let mut sql = batch.as_ref().map_or(Cow::from(sql), |batch| batch.fold(sql).into());
        if let Some(names) = &self.selection
            && sql.starts_with("INSERT INTO _vulcan.journal")
        {
            sql = Blank::Selection.fill(&sql, names).into();
        }
        let answer = match self.run(&sql) {
            Err(_) if sql.starts_with(UPKEEP) => return Ok(()),
            answer => answer.map_err(|error| self.with_samples(&sql, error))?,
        };
        if answer.columns.first().is_some_and(|column| column.name == "vulcan_result") {
            self.result = answer.rows.concat().first().and_then(values::text);
        }
        if let Some(table) = script::opened_batch(&sql) {
            let Answer { columns, rows } = self.run(&format!("SELECT * FROM {table}"))?;
            let fields = columns.iter().zip(rows.concat()).filter_map(|(column, value)| {
                Some((column.name.clone(), values::literal(column, &value)?))
            });
            *batch = Some(Batch { table: table.into(), fields: fields.collect() });
        }
        Ok(())
    }

    fn with_samples(&mut self, statement: &str, error: EngineError) -> EngineError {
        let lines = error.message.lines().flat_map(|line| {
            let rows = script::offenders(statement, line).and_then(|it| self.query_json(&it).ok());
            let shown =
                |rows: Vec<String>| rows.iter().map(|row| format!("  {row:.300}")).collect();
            rows.map_or(vec![line.to_owned()], shown)
        });
        EngineError { message: Vec::from_iter(lines).join("\n"), ..error }
    }
}

impl Session for Connection {
    fn engine(&self) -> Engine {
        Engine::Trino
    }

    fn execute(&mut self, script: &str) -> Result<(), EngineError> {
        let mut batch = None;
        self.result = None;
        let mut statements = script::statements(script).into_iter();
        let executed = statements.try_for_each(|sql| self.statement(sql, &mut batch));
        self.failed |= executed.is_err();
        executed
    }

    fn query(&mut self, select: &str) -> Result<Rows, EngineError> {
        let Answer { columns, rows } = self.run(select)?;
        Ok(Rows {
            columns: columns.into_iter().map(|column| column.name).collect(),
            rows: rows.iter().map(|row| row.iter().map(values::text).collect()).collect(),
        })
    }

    fn describe(&mut self, select: &str) -> Result<Vec<(String, String)>, EngineError> {
        let columns = self.run(&format!("SELECT * FROM (\n{select}\n) LIMIT 0"))?.columns;
        Ok(columns.into_iter().map(|column| (column.name, column.data_type)).collect())
    }

    fn query_json(&mut self, select: &str) -> Result<Vec<String>, EngineError> {
        let selection = self.selection.as_deref().unwrap_or("NULL");
        let Answer { columns, rows } = self.run(&Blank::Selection.fill(select, selection))?;
        Ok(rows.into_iter().map(|row| values::object(&columns, row)).collect())
    }

    fn set(&mut self, parameter: &str, value: &str) -> Result<(), EngineError> {
        match parameter {
            "select" => self.selection = (!value.is_empty()).then(|| Engine::Trino.string(value)),
            _ if value.is_empty() => drop(self.parameters.remove(parameter)),
            _ => drop(self.parameters.insert(parameter.into(), value.into())),
        }
        Ok(())
    }

    fn result(&mut self) -> Result<Option<String>, EngineError> {
        Ok(self.result.clone())
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        let hint =
            Some("leave --atomic out: each model is still published whole or not at all".into());
        Err(EngineError { hint, ..EngineError::new("Trino commits each statement by itself") })
    }

    fn commit(&mut self) -> Result<(), EngineError> {
        Ok(())
    }

    /// A script that fails has not undone its settings, so its session is not used again.
    fn is_closed(&mut self) -> bool {
        self.failed
    }

    fn canceller(&self) -> Canceller {
        let cancelled = Arc::clone(&self.cancelled);
        Box::new(move || cancelled.store(true, Ordering::SeqCst))
    }
}
