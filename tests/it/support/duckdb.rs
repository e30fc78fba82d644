//! A DuckDB file. One process serves all of a test's queries, and holds the file only during each.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use camino::Utf8PathBuf;

const END: u8 = 0x04;

pub struct Database {
    pub path: Utf8PathBuf,
    process: Child,
    output: BufReader<ChildStdout>,
    errors: File,
}

impl Database {
    pub fn new(path: Utf8PathBuf) -> Self {
        let errors = tempfile::NamedTempFile::new().unwrap();
        let mut process = Command::new("duckdb")
            .args(["-batch", "-no-init", "-jsonlines", "-cmd", "SET TimeZone = 'UTC'"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(errors.reopen().unwrap())
            .spawn()
            .expect("`duckdb` is on PATH, as under `make test`");
        let output = BufReader::new(process.stdout.take().unwrap());
        Self { path, process, output, errors: errors.into_file() }
    }

    pub fn execute(&mut self, sql: &str) -> Result<String, String> {
        let script = format!(
            "ATTACH '{}' AS warehouse; USE warehouse;\n{sql}\n;\nUSE memory; DETACH warehouse;\n.print {}\n",
            self.path,
            char::from(END),
        );
        self.process.stdin.as_mut().unwrap().write_all(script.as_bytes()).unwrap();
        let (mut output, mut errors) = (Vec::new(), String::new());
        self.output.read_until(END, &mut output).unwrap();
        self.errors.read_to_string(&mut errors).unwrap();
        assert_eq!(output.pop(), Some(END), "duckdb ended: {errors}");
        if errors.is_empty() { Ok(String::from_utf8(output).unwrap()) } else { Err(errors) }
    }

    pub fn query(&mut self, sql: &str) -> Result<Vec<String>, String> {
        let cells = "COALESCE(COLUMNS(*)::VARCHAR, 'NULL')";
        let output = self.execute(&format!(
            "SELECT concat_ws('|', *COLUMNS(*)) AS line FROM (SELECT {cells} FROM ({sql}))"
        ))?;
        let rows = serde_json::Deserializer::from_str(&output).into_iter::<serde_json::Value>();
        Ok(rows.map(|row| row.unwrap()["line"].as_str().unwrap().to_owned()).collect())
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.process.wait().unwrap();
    }
}
