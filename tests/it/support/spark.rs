//! A catalog of the local Spark of scripts/with-spark, emptied.

use std::io::Write;
use std::net::TcpStream;

use serde::Deserialize;

use super::Table;
use super::turns::Turn;

pub struct Database {
    address: String,
    turn: Turn,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(flatten)]
    table: Table,
    error: Option<String>,
}

impl Database {
    pub fn new() -> Self {
        let address = std::env::var("VULCANC_TEST_SPARK")
            .expect("run `make test-engines`, or run under scripts/with-spark");
        let database = Self { address, turn: Turn::at_a_catalog("spark") };
        let schemas = database.send("SHOW SCHEMAS").0.into_iter().filter(|it| it != "default");
        let drops: String = schemas.map(|it| format!("DROP SCHEMA `{it}` CASCADE;")).collect();
        assert_eq!(database.send(&(drops + "CREATE SCHEMA warehouse")).1, None);
        database
    }

    /// Runs statements in a new session until one fails, and gives the rows of all.
    pub fn script(&self, script: &str) -> (Vec<String>, Option<String>) {
        self.send(&format!("USE warehouse;\n{script}"))
    }

    pub fn table(&self, query: &str) -> Result<Table, String> {
        let Reply { table, error } = self.ask(&format!("USE warehouse;\n{query}"));
        error.map_or(Ok(table), Err)
    }

    fn send(&self, script: &str) -> (Vec<String>, Option<String>) {
        let Reply { table, error } = self.ask(script);
        (table.lines(), error)
    }

    fn ask(&self, script: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request =
            serde_json::json!({ "script": script, "catalog": self.turn.place }).to_string() + "\n";
        stream.write_all(request.as_bytes()).unwrap();
        serde_json::from_reader(std::io::BufReader::new(stream)).unwrap()
    }

    pub fn query(&self, sql: &str) -> Result<Vec<String>, String> {
        let (rows, error) = self.script(&self.by_overwriting(sql).unwrap_or(sql.into()));
        error.map_or(Ok(rows), Err)
    }

    /// Parquet tables have no `DELETE` or `UPDATE`.
    fn by_overwriting(&self, sql: &str) -> Option<String> {
        let (change, condition) = sql.split_once(" WHERE ").unwrap_or((sql, "TRUE"));
        let (table, rows) = match change.strip_prefix("DELETE FROM ") {
            Some(table) if condition == "TRUE" => return Some(format!("TRUNCATE TABLE {table}")),
            Some(table) => (table, format!("* FROM {table} WHERE ({condition}) IS NOT TRUE")),
            None => {
                let (table, assignments) = change.strip_prefix("UPDATE ")?.split_once(" SET ")?;
                let assignments = assignments.split(", ").filter_map(|it| it.split_once(" = "));
                let assignments = Vec::from_iter(assignments);
                let new = |column: String| match assignments.iter().find(|it| it.0 == column) {
                    Some((_, value)) => format!("IF({condition}, {value}, {column}) AS {column}"),
                    None => column,
                };
                let columns = self.script(&format!("SHOW COLUMNS IN {table}")).0.into_iter();
                (table, format!("{} FROM {table}", Vec::from_iter(columns.map(new)).join(", ")))
            }
        };
        Some(format!(
            "CREATE TABLE changed AS SELECT {rows}; TRUNCATE TABLE {table};
             INSERT INTO {table} SELECT * FROM changed; DROP TABLE changed"
        ))
    }
}
