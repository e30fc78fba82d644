//! An Iceberg catalog on the Trino server, emptied. This client shares nothing with the runner's.

use serde_json::Value;
use ureq::http::HeaderMap;

use super::Table;
use super::portable::without_idle_zeros;
use super::turns::Turn;
use super::{Outcome, Warehouse, warehouse};

pub struct Database {
    pub url: String,
    catalog: String,
    endpoint: String,
    agent: ureq::Agent,
    _turn: Turn,
}

impl Database {
    pub fn new() -> Self {
        let url = std::env::var("VULCANC_TEST_TRINO")
            .expect("run `make test-engines`, or run under scripts/with-trino");
        let server = url.rsplit_once('/').unwrap().0;
        let turn = Turn::at_a_catalog("trino");
        let catalog = format!("ice{}", turn.place + 1);
        let database = Self {
            url: format!("{server}/{catalog}/warehouse"),
            catalog,
            endpoint: format!("http://{}/v1/statement", server.split_once('@').unwrap().1),
            agent: ureq::Agent::config_builder().proxy(None).build().into(),
            _turn: turn,
        };
        for schema in database.query("SHOW SCHEMAS").unwrap() {
            if schema != "information_schema" {
                database.query(&format!("DROP SCHEMA \"{schema}\" CASCADE")).unwrap();
            }
        }
        database.query("CREATE SCHEMA warehouse").unwrap();
        database
    }

    pub fn query(&self, sql: &str) -> Result<Vec<String>, String> {
        self.table(sql).map(Table::lines)
    }

    pub fn table(&self, sql: &str) -> Result<Table, String> {
        self.send(sql, "UTC", &mut Session::default())
    }

    fn send(&self, sql: &str, zone: &str, session: &mut Session) -> Result<Table, String> {
        let mut request = self.agent.post(&self.endpoint).header("X-Trino-User", "test");
        request = request.header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME,PATH");
        request = request.header("X-Trino-Catalog", &self.catalog);
        request = request.header("X-Trino-Schema", "warehouse").header("X-Trino-Time-Zone", zone);
        for (name, value) in &session.0 {
            request = request.header(*name, value);
        }
        let (mut reply, mut rows) = (request.send(sql).unwrap(), Vec::new());
        loop {
            remember(reply.headers(), &mut session.0);
            let page: Value = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
            if let Some(message) = page["error"]["message"].as_str() {
                return Err(message.to_owned());
            }
            let data = page["data"].as_array().into_iter().flatten();
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let columns = page["columns"].as_array().into_iter().flatten();
            let columns = Vec::from_iter(columns.map(|it| (text(&it["name"]), text(&it["type"]))));
            rows.extend(data.map(|row| cells(row, &columns)));
            match page["nextUri"].as_str() {
                Some(next) => reply = self.agent.get(next).call().unwrap(),
                None => return Ok(Table { columns, rows }),
            }
        }
    }
}

/// The client keeps the session: the server's replies say which headers to send from then on.
#[derive(Default)]
pub struct Session(Vec<(&'static str, String)>);

impl Session {
    /// Sends statements until one fails.
    pub fn run(&mut self, w: &Warehouse, statements: &[String]) -> Outcome {
        let warehouse::Database::Trino(database) = &w.database else { panic!("not on Trino") };
        let mut rows = Vec::new();
        let send = |sql: &String| {
            database.send(sql, w.time_zone, self).map(|more| rows.extend(more.lines()))
        };
        let error = statements.iter().try_for_each(send).err();
        Outcome::of_script(&rows, error)
    }
}

/// Sends a statement from two sessions at once, and gives their errors.
pub fn together(w: &Warehouse, sql: &str) -> Vec<String> {
    let warehouse::Database::Trino(database) = &w.database else { panic!("not on Trino") };
    std::thread::scope(|scope| {
        let sessions = [(); 2].map(|()| scope.spawn(|| database.query(sql)));
        sessions.into_iter().filter_map(|session| session.join().unwrap().err()).collect()
    })
}

fn remember(headers: &HeaderMap, session: &mut Vec<(&str, String)>) {
    let said = |name| headers.get_all(name).iter().map(|it| it.to_str().unwrap().to_owned());
    for path in said("X-Trino-Set-Path") {
        session.retain(|(header, _)| *header != "X-Trino-Path");
        session.push(("X-Trino-Path", path));
    }
    for setting in said("X-Trino-Clear-Session").chain(said("X-Trino-Set-Session")) {
        let name = setting.split('=').next();
        session.retain(|(_, earlier)| earlier.split('=').next() != name);
        session.extend(setting.contains('=').then_some(("X-Trino-Session", setting)));
    }
}

fn cells(row: &Value, columns: &[(String, String)]) -> Vec<Option<String>> {
    let cell = |(cell, (_, ty)): (&Value, &(String, String))| {
        Some(match cell {
            Value::Null => return None,
            Value::String(time) if ty.starts_with("timestamp") => match time.strip_suffix(" UTC") {
                Some(zoned) => without_idle_zeros(zoned) + "+00",
                None => without_idle_zeros(time),
            },
            Value::String(text) => text.clone(),
            other => other.to_string(),
        })
    };
    row.as_array().unwrap().iter().zip(columns).map(cell).collect()
}
