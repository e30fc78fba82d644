//! A database of its own on the server that the tests share.

use std::sync::atomic::{AtomicUsize, Ordering};

use postgres::types::Type;
use postgres::{Client, NoTls, SimpleQueryMessage, SimpleQueryRow};

pub struct Database {
    pub url: String,
    pub name: String,
    client: Client,
}

fn server_url() -> String {
    std::env::var("VULCANC_TEST_POSTGRES").expect(
        "run `make test`, or set VULCANC_TEST_POSTGRES to a superuser's URL on a throwaway server",
    )
}

pub fn connect(url: &str) -> Client {
    Client::connect(url, NoTls).expect("the test server accepts connections")
}

impl Database {
    pub fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let server = server_url();
        let mut admin = connect(&server);
        admin.batch_execute(&format!("DROP DATABASE IF EXISTS {name}")).unwrap();
        admin.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
        let (address, options) = server.split_at(server.find('?').unwrap_or(server.len()));
        let url = format!("{}/{name}{options}", address.rsplit_once('/').unwrap().0);
        let mut client = connect(&url);
        client.batch_execute("SET TIME ZONE 'UTC'").unwrap();
        Self { url, name, client }
    }

    pub fn execute(&mut self, sql: &str) -> Result<(), String> {
        self.client.batch_execute(sql).map_err(describe)
    }

    pub fn query(&mut self, sql: &str) -> Result<Vec<String>, String> {
        let statement = self.client.prepare(sql).map_err(describe)?;
        let line = |row: &SimpleQueryRow| {
            let cells = statement.columns().iter().enumerate().map(|(index, column)| {
                match (row.get(index), column.type_()) {
                    (Some("t"), &Type::BOOL) => "true",
                    (Some("f"), &Type::BOOL) => "false",
                    (cell, _) => cell.unwrap_or("NULL"),
                }
            });
            cells.collect::<Vec<_>>().join("|")
        };
        let messages = self.client.simple_query(sql).map_err(describe)?;
        let rows = messages.iter().filter_map(|message| match message {
            SimpleQueryMessage::Row(row) => Some(line(row)),
            _ => None,
        });
        Ok(rows.collect())
    }
}

pub fn describe(error: postgres::Error) -> String {
    error.as_db_error().map_or_else(|| error.to_string(), ToString::to_string)
}

impl Drop for Database {
    fn drop(&mut self) {
        let drop = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        if let Err(error) = connect(&server_url()).batch_execute(&drop) {
            eprintln!("{drop}: {}", describe(error));
        }
    }
}
