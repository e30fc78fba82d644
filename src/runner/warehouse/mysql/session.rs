//! One connection to MySQL.

use std::time::{Duration, Instant};

use mysql::consts::ColumnType;
use mysql::prelude::Queryable;
use mysql::{Column, Conn, Opts};
use serde_json::Value;

use super::super::{Canceller, EngineError, Rows, Session};
use super::script::statements;
use crate::dialect::Engine;

const IDLE: Duration = Duration::from_millis(200);

pub struct Connection {
    connection: Conn,
    /// A cancellation travels on a connection of its own.
    options: Opts,
    lost: bool,
    used: Instant,
}

impl Connection {
    pub fn new(connection: Conn, options: Opts) -> Self {
        Self { connection, options, lost: false, used: Instant::now() }
    }

    /// The columns and rows of the last result. A procedure's error comes after all that it shows.
    fn send(&mut self, statement: &str) -> Result<(Vec<Column>, Rows), EngineError> {
        let cell = |value| match value {
            mysql::Value::Bytes(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
            _ => None,
        };
        let answer = self.connection.query_iter(statement).and_then(|mut results| {
            let (mut columns, mut rows) = (Vec::new(), Vec::new());
            while let Some(result) = results.iter() {
                columns = result.columns().as_ref().to_vec();
                let cells = |row: mysql::Row| row.unwrap().into_iter().map(cell).collect();
                rows = result.map(|row| row.map(cells)).collect::<Result<_, _>>()?;
            }
            let names = columns.iter().map(|column| column.name_str().into_owned()).collect();
            Ok((columns, Rows { columns: names, rows }))
        });
        self.used = Instant::now();
        answer.map_err(|error| self.failure(statement, &error))
    }

    fn failure(&mut self, statement: &str, error: &mysql::Error) -> EngineError {
        let mysql::Error::MySqlError(said) = error else {
            self.lost = true;
            return EngineError::new(describe(error));
        };
        let near =
            said.message.split_once(" near '").and_then(|(_, rest)| rest.rsplit_once("' at"));
        let at = near.and_then(|(text, _)| statement.find(text).filter(|_| !text.is_empty()));
        EngineError {
            sqlstate: Some(said.state.as_str().into()),
            position: at.map(|at| Box::new((statement.into(), at))),
            ..EngineError::new(&said.message)
        }
    }

    /// An error holds only the beginning of a script's message. A script that could not clear up
    /// after itself may still hold locks, which end with the connection.
    fn after_script(&mut self, mut error: EngineError) -> EngineError {
        let state = self.query("SELECT @vulcan_error, @vulcan_undone").unwrap_or_default();
        let mut state = state.rows.into_iter().flatten();
        let whole = state.next().flatten().filter(|_| error.sqlstate.as_deref() == Some("45000"));
        error.message = whole.unwrap_or(error.message);
        self.lost |= state.next().flatten().as_deref() != Some("1");
        error
    }
}

impl Session for Connection {
    fn engine(&self) -> Engine {
        Engine::MySql
    }

    fn execute(&mut self, script: &str) -> Result<(), EngineError> {
        self.send("SET @vulcan_undone = FALSE")?;
        let sent = statements(script).into_iter().try_for_each(|one| self.send(one).map(drop));
        sent.map_err(|error| self.after_script(error))
    }

    fn query(&mut self, select: &str) -> Result<Rows, EngineError> {
        Ok(self.send(select)?.1)
    }

    fn describe(&mut self, select: &str) -> Result<Vec<(String, String)>, EngineError> {
        let (columns, _) = self.send(&format!("SELECT * FROM (\n{select}\n) AS found LIMIT 0"))?;
        Ok(columns.iter().map(|it| (it.name_str().into_owned(), type_name(it))).collect())
    }

    fn query_json(&mut self, select: &str) -> Result<Vec<String>, EngineError> {
        let (columns, found) = self.send(select)?;
        let field = |(column, cell): (&Column, Option<String>)| {
            let kind = column.column_type();
            let is_json = kind.is_numeric_type() || kind == ColumnType::MYSQL_TYPE_JSON;
            let parsed = cell.as_deref().filter(|_| is_json).and_then(|it| it.parse().ok());
            (column.name_str().into_owned(), parsed.unwrap_or(Value::from(cell)))
        };
        let object = |row| Value::from_iter(columns.iter().zip(row).map(field)).to_string();
        Ok(found.rows.into_iter().map(object).collect())
    }

    /// Hexadecimal means the same in any `sql_mode`.
    fn set(&mut self, parameter: &str, value: &str) -> Result<(), EngineError> {
        self.send(&format!("SET @vulcan_{parameter} = _utf8mb4 X'{}'", const_hex::encode(value)))
            .map(drop)
    }

    fn result(&mut self) -> Result<Option<String>, EngineError> {
        Ok(self.query("SELECT @vulcan_result")?.into_first_value())
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        let hint =
            Some("leave --atomic out: each model is still published whole or not at all".into());
        Err(EngineError { hint, ..EngineError::new("MySQL commits whenever a table is created") })
    }

    fn commit(&mut self) -> Result<(), EngineError> {
        self.execute("COMMIT")
    }

    /// A server or a proxy may have ended it while it waited for a long model on another.
    fn is_closed(&mut self) -> bool {
        if !self.lost && self.used.elapsed() > IDLE {
            self.lost = self.connection.ping().is_err();
        }
        self.lost
    }

    /// Ending the connection undoes its transaction and frees its locks.
    fn canceller(&self) -> Canceller {
        let kill = format!("KILL CONNECTION {}", self.connection.connection_id());
        let options = self.options.clone();
        Box::new(move || drop(Conn::new(options.clone()).and_then(|mut it| it.query_drop(&kill))))
    }
}

/// A type that holds any value of the column. The protocol does not carry the declared one.
fn type_name(column: &Column) -> String {
    match column.column_type() {
        ColumnType::MYSQL_TYPE_NEWDECIMAL => format!("decimal(65, {})", column.decimals()),
        ColumnType::MYSQL_TYPE_FLOAT | ColumnType::MYSQL_TYPE_DOUBLE => "double".into(),
        ColumnType::MYSQL_TYPE_DATE => "date".into(),
        ColumnType::MYSQL_TYPE_DATETIME | ColumnType::MYSQL_TYPE_TIMESTAMP => "datetime(6)".into(),
        ColumnType::MYSQL_TYPE_TIME => "time".into(),
        ColumnType::MYSQL_TYPE_JSON => "json".into(),
        other if other.is_numeric_type() => "bigint".into(),
        _ => "text".into(),
    }
}

pub fn describe(error: &mysql::Error) -> String {
    match error {
        mysql::Error::MySqlError(said) => said.message.clone(),
        mysql::Error::IoError(cause) => cause.to_string(),
        mysql::Error::DriverError(cause) => cause.to_string(),
        mysql::Error::CodecError(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
