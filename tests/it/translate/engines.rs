//! Runs many queries in one session of an engine.

use std::io::Read;
use std::process::Command;

use postgres::SimpleQueryMessage;
use vulcanc::dialect::Engine;

use super::TABLES;
use crate::support::postgres::{Database, connect, describe};

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Names, and the engine's names for their types.
    pub columns: Vec<(String, String)>,
    pub rows: Vec<Vec<Option<String>>>,
}

pub type Answer = Result<Table, String>;

pub fn run(engine: Engine, queries: &[String]) -> Vec<Answer> {
    if engine == Engine::Postgres { on_postgres(queries) } else { on_duckdb(queries) }
}

fn on_postgres(queries: &[String]) -> Vec<Answer> {
    let database = Database::new();
    let mut client = connect(&database.url);
    client.batch_execute(&format!("SET TIME ZONE 'UTC'; SET jit = off; {TABLES}")).unwrap();
    let answer = |query: &String| {
        let statement = client.prepare(query).map_err(describe)?;
        let columns =
            statement.columns().iter().map(|it| (it.name().into(), it.type_().name().into()));
        let rows =
            client.simple_query(query).map_err(describe)?.into_iter().filter_map(|message| {
                let SimpleQueryMessage::Row(row) = message else { return None };
                Some((0..row.len()).map(|place| row.get(place).map(str::to_owned)).collect())
            });
        Ok(Table { columns: columns.collect(), rows: rows.collect() })
    };
    queries.iter().map(answer).collect()
}

fn on_duckdb(queries: &[String]) -> Vec<Answer> {
    let mut script = format!("SET TimeZone = 'UTC'; SET threads = 1; {TABLES}\n.mode jsonlines\n");
    for query in queries {
        script += &format!(
            ".print <query>\nSELECT column_name, column_type FROM (DESCRIBE {query}\n);\n\
             .print <rows>\nSELECT [*COLUMNS(*)] AS cells FROM (SELECT COLUMNS(*)::VARCHAR FROM ({query}\n));\n"
        );
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut process = Command::new("duckdb")
        .args(["-batch", "-no-init"])
        .stdin(file.reopen().unwrap())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    process.wait().unwrap();
    let answers: Vec<_> = output.split("<query>\n").skip(1).map(read).collect();
    assert_eq!(answers.len(), queries.len(), "{output}");
    answers
}

fn read(output: &str) -> Answer {
    let (columns, rows) = output.split_once("<rows>\n").unwrap();
    let objects = |text: &str| {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("hint:"));
        let object = |line: &str| serde_json::from_str(line).map_err(|_| line.to_owned());
        lines.map(object).collect::<Result<Vec<serde_json::Value>, _>>()
    };
    let text = |value: &serde_json::Value| value.as_str().map(str::to_owned);
    let column = |it: &serde_json::Value| {
        (text(&it["column_name"]).unwrap(), text(&it["column_type"]).unwrap())
    };
    let row = |it: &serde_json::Value| it["cells"].as_array().unwrap().iter().map(text).collect();
    Ok(Table {
        columns: objects(columns)?.iter().map(column).collect(),
        rows: objects(rows)?.iter().map(row).collect(),
    })
}
