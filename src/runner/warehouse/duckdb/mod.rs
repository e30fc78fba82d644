//! DuckDB, through its own program. Linking it in would add many minutes to every build of vulcanc.

mod input;
mod preamble;
mod process;
#[cfg(target_os = "linux")]
mod write_behind;

use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use camino::{Utf8Path, Utf8PathBuf};
use process::Process;
use serde_json::Value;

use super::{Access, Settings, scalar};
use crate::diagnostic::{Diagnostic, Result};

/// In the project's folder, where the connection names no other.
const DEFAULT_FILE: &str = "warehouse.duckdb";
const MEMORY: &str = ":memory:";

/// How long to wait for another process to let go of the file, as that of a killed run soon does.
const PATIENCE: Duration = Duration::from_secs(3);

/// Names that DuckDB or the ledger has taken, and so no catalog can have.
const TAKEN: [&str; 7] =
    ["main", "memory", "system", "temp", "information_schema", "pg_catalog", "_vulcan"];

pub struct DuckDb {
    /// The program runs here, so relative paths in queries start here.
    folder: Utf8PathBuf,
    /// The first is the one that names without a catalog belong to. Never empty.
    catalogs: Vec<Catalog>,
    settings: Settings,
}

struct Catalog {
    name: String,
    path: String,
    options: Settings,
}

impl DuckDb {
    /// The database of a `duckdb:FILE` URL takes the place of the connection's own.
    pub fn new(folder: &Utf8Path, settings: Settings, url: Option<&str>) -> Result<Self> {
        let declared = settings.get("catalogs").and_then(Value::as_object).into_iter().flatten();
        let mut catalogs = declared.map(Catalog::declared).collect::<Result<Vec<_>>>()?;
        let database = settings.get("database").and_then(scalar);
        if database.is_some() || catalogs.is_empty() {
            catalogs.insert(0, Catalog::file(database.as_deref().unwrap_or(DEFAULT_FILE)));
        }
        if let Some(url) = url {
            let path = path_of(url)?;
            let named = settings.contains_key("catalogs") || settings.contains_key("database");
            let name = if named { &catalogs[0].name } else { &Catalog::file(&path).name };
            catalogs[0] = Catalog { name: name.clone(), path, options: Settings::new() };
        }
        Ok(Self { folder: folder.to_owned(), catalogs, settings })
    }

    /// Renames the catalog if a schema has its name, which would make `name.table` ambiguous.
    /// Returns the name that it had.
    pub fn avoid(&mut self, is_schema: impl Fn(&str) -> bool) -> Option<String> {
        let name = &mut self.catalogs[0].name;
        is_schema(name).then(|| std::mem::replace(name, format!("{name}_db")))
    }

    /// Whether the database ends with the process, as it does at the first error.
    pub fn is_in_memory(&self) -> bool {
        self.catalogs[0].path == MEMORY
    }

    /// The database's file, unless it is of another kind.
    pub fn file(&self) -> Option<Utf8PathBuf> {
        let own = &self.catalogs[0];
        own.is_file().then(|| self.folder.join(&own.path))
    }

    pub(super) fn connect(&self, access: Access) -> Result<Process> {
        if let Some(file) = self.file().filter(|file| !file.exists()) {
            if access == Access::Read {
                return Err(Diagnostic::error(format!("there is no database {file}"))
                    .help("`vulcanc run` creates it"));
            }
            fs::create_dir_all(file.parent().unwrap_or(&self.folder))
                .map_err(|error| Diagnostic::error(format!("cannot create {file}: {error}")))?;
        }
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut process = Process::start(&self.folder)?;
            let Err(mut error) = preamble::run(self, access, &mut process) else {
                #[cfg(target_os = "linux")]
                if let Some(file) = self.file().filter(|_| access == Access::Write) {
                    process.write_behind = write_behind::start(&file);
                }
                return Ok(process);
            };
            if error.message.contains("Could not set lock") {
                if Instant::now() < deadline {
                    thread::sleep(Duration::from_millis(100));
                    continue;
                }
                error.hint =
                    Some("only one process can write a DuckDB file: close the other".into());
            }
            error.message = preamble::without_secrets(self, error.message);
            return Err(error.during(&format!("cannot open {self}")));
        }
    }
}

/// A path on the command line starts from the current folder, not from the project's.
fn path_of(url: &str) -> Result<String> {
    let path = url.trim_start_matches("duckdb:");
    let path = path.strip_prefix("//").unwrap_or(path);
    if path == MEMORY || path.starts_with("md:") {
        return Ok(path.to_owned());
    }
    camino::absolute_utf8(path)
        .map(Utf8PathBuf::into_string)
        .map_err(|error| Diagnostic::error(format!("the URL names no file: {error}")))
}

impl Catalog {
    fn file(path: &str) -> Self {
        let stem = if path == MEMORY { None } else { Utf8Path::new(path).file_stem() };
        let name = match stem.unwrap_or("memory") {
            stem if path != MEMORY && TAKEN.contains(&&*stem.to_lowercase()) => {
                format!("{stem}_db")
            }
            stem => stem.to_owned(),
        };
        Self { name, path: path.to_owned(), options: Settings::new() }
    }

    /// `name: path`, or `name: {type, path, read_only, …}`.
    fn declared((name, value): (&String, &Value)) -> Result<Self> {
        let mut options = value.as_object().cloned().unwrap_or_default();
        let path = scalar(&options.remove("path").unwrap_or_else(|| value.clone()))
            .ok_or_else(|| Diagnostic::error(format!("the catalog `{name}` has no path")))?;
        options.retain(|key, value| key != "type" || value != "duckdb");
        Ok(Self { name: name.trim_matches('"').to_owned(), path, options })
    }

    fn is_file(&self) -> bool {
        let has_scheme = self.path.find(':').is_some_and(|colon| {
            colon != 1 && self.path[..colon].chars().all(|c| c.is_ascii_alphanumeric())
        });
        !has_scheme && !self.path.starts_with('~') && !self.options.contains_key("type")
    }
}

impl fmt::Display for DuckDb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file() {
            Some(file) => write!(f, "duckdb:{}", file.strip_prefix(".").unwrap_or(&file)),
            None if self.is_in_memory() => f.write_str("DuckDB in memory"),
            // Its path may hold a password.
            None => f.write_str("the gateway's DuckDB catalog"),
        }
    }
}
