//! An empty database, a copy of a project, and one way of running the project's bundle there.

use std::process::Command;

use vulcanc::dialect::Engine;

use super::{Outcome, Project, duckdb, postgres, vulcanc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// `psql -f run.psql`
    Psql,
    /// `CALL _vulcan.run_all()`
    Procedure,
    PostgresRunner,
    /// `duckdb -f run.sql`
    DuckDbScript,
    DuckDbRunner,
    /// `run.sql` on PostgreSQL, sent as one message by a client that knows nothing of psql.
    PlainSql,
}

impl Route {
    pub const FIVE: [Self; 5] =
        [Self::Psql, Self::Procedure, Self::PostgresRunner, Self::DuckDbScript, Self::DuckDbRunner];
    pub const SIX: [Self; 6] = {
        let [a, b, c, d, e] = Self::FIVE;
        [a, b, c, d, e, Self::PlainSql]
    };
    pub const POSTGRES: [Self; 3] = [Self::Psql, Self::Procedure, Self::PostgresRunner];
    /// One for each engine, for what no route could change.
    pub const RUNNERS: [Self; 2] = [Self::PostgresRunner, Self::DuckDbRunner];

    pub fn engine(self) -> Engine {
        match self {
            Self::DuckDbScript | Self::DuckDbRunner => Engine::DuckDb,
            _ => Engine::Postgres,
        }
    }
}

/// The parameters of a run. Empty means unset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Times<'a> {
    pub execution_time: &'a str,
    pub window_start: &'a str,
    pub window_end: &'a str,
}

impl<'a> Times<'a> {
    pub fn at(execution_time: &'a str) -> Self {
        Self { execution_time, ..Self::default() }
    }

    /// Reloads a range, both ends included.
    pub fn window(self, window_start: &'a str, window_end: &'a str) -> Self {
        Self { window_start, window_end, ..self }
    }

    /// The name, the runner's flag and the value of each one that is set.
    fn given(self) -> impl Iterator<Item = (&'static str, &'static str, &'a str)> {
        let all = [
            ("execution_time", "--execution-time", self.execution_time),
            ("window_start", "--start", self.window_start),
            ("window_end", "--end", self.window_end),
        ];
        all.into_iter().filter(|(_, _, value)| !value.is_empty())
    }

    fn spelt(self, spell: impl Fn(&str, &str) -> String, separator: &str) -> String {
        self.given().map(|(name, _, value)| spell(name, value)).collect::<Vec<_>>().join(separator)
    }
}

enum Database {
    Postgres(Box<postgres::Database>),
    DuckDb(duckdb::Database),
}

pub struct Warehouse {
    /// The next run takes the next route, so one scenario can mix those of an engine.
    pub route: Route,
    database: Database,
    project: Project,
    built: bool,
    installed: bool,
    time_zone: &'static str,
}

impl Warehouse {
    pub fn new(project: &Project, route: Route) -> Self {
        let project = Project::copy_of(project.root());
        let database = match route.engine() {
            Engine::DuckDb => {
                Database::DuckDb(duckdb::Database::new(project.root().join("warehouse.duckdb")))
            }
            _ => Database::Postgres(Box::new(postgres::Database::new())),
        };
        Self { route, database, project, built: false, installed: false, time_zone: "UTC" }
    }

    pub fn is_postgres(&self) -> bool {
        self.route.engine() == Engine::Postgres
    }

    /// For `--url`.
    pub fn url(&self) -> String {
        match &self.database {
            Database::Postgres(database) => database.url.clone(),
            Database::DuckDb(database) => format!("duckdb:{}", database.path),
        }
    }

    /// Another connection to a PostgreSQL warehouse.
    pub fn connect(&self) -> ::postgres::Client {
        postgres::connect(&self.url())
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The project, to be changed. The next run builds it again.
    pub fn edit(&mut self) -> &Project {
        (self.built, self.installed) = (false, false);
        &self.project
    }

    /// The zone of the sessions that runs open. Queries from the test stay in UTC.
    pub fn set_time_zone(&mut self, zone: &'static str) {
        self.time_zone = zone;
        if let Database::Postgres(database) = &mut self.database {
            database
                .execute(&format!("ALTER DATABASE {} SET timezone = '{zone}'", database.name))
                .unwrap();
        }
    }

    #[track_caller]
    pub fn execute(&mut self, sql: &str) {
        let result = match &mut self.database {
            Database::Postgres(database) => database.execute(sql),
            Database::DuckDb(database) => database.execute(sql).map(drop),
        };
        if let Err(error) = result {
            panic!("{sql}\n{error}");
        }
    }

    /// Each row as its cells joined by `|`, with `NULL`, `true` and `false` spelt out. Sorted.
    pub fn try_rows(&mut self, query: &str) -> Result<Vec<String>, String> {
        let mut rows = match &mut self.database {
            Database::Postgres(database) => database.query(query)?,
            Database::DuckDb(database) => database.query(query)?,
        };
        rows.sort();
        Ok(rows)
    }

    #[track_caller]
    pub fn rows(&mut self, query: &str) -> Vec<String> {
        match self.try_rows(query) {
            Ok(rows) => rows,
            Err(error) => panic!("{query}\n{error}"),
        }
    }

    /// Asserts the rows of a query, in any order.
    #[track_caller]
    pub fn expect(&mut self, query: &str, rows: &[&str]) {
        let mut expected = rows.to_vec();
        expected.sort_unstable();
        assert_eq!(self.rows(query), expected, "{:?}: {query}", self.route);
    }

    /// Asserts that a table is empty or was never created.
    #[track_caller]
    pub fn expect_nothing_in(&mut self, table: &str) {
        match self.try_rows(&format!("SELECT * FROM {table}")) {
            Ok(rows) => assert!(rows.is_empty(), "{table} holds {rows:?}"),
            Err(error) => assert!(error.contains("does not exist"), "{error}"),
        }
    }

    /// Runs the bundle now, asserts success and returns what was printed.
    #[track_caller]
    pub fn run(&mut self) -> String {
        self.run_at("")
    }

    #[track_caller]
    pub fn run_at(&mut self, execution_time: &str) -> String {
        self.try_run(Times::at(execution_time)).succeeds()
    }

    #[track_caller]
    pub fn try_run(&mut self, times: Times) -> Outcome {
        if self.route != Route::PlainSql {
            return Outcome::of(&mut self.command(times));
        }
        let bundle = self.bundle();
        let settings = times.spelt(|name, value| format!("SET vulcan.{name} = '{value}';"), "");
        let script = settings + &self.project.read(&format!("{bundle}/run.sql"));
        let error = self.connect().batch_execute(&script).err().map(postgres::describe);
        let code = Some(i32::from(error.is_some()));
        Outcome { code, stdout: String::new(), stderr: error.unwrap_or_default() }
    }

    /// Runs a command of the binary, such as `["audit"]`, on the project and this warehouse.
    pub fn vulcanc(&self, arguments: &[&str]) -> Outcome {
        let target = ["--gateway", self.route.engine().name(), "--url", &self.url()];
        self.project.vulcanc(&[arguments, &target].concat())
    }

    /// The process that would run the bundle by this route.
    #[track_caller]
    pub fn command(&mut self, times: Times) -> Command {
        let bundle = self.bundle();
        let mut command = match (self.route, &self.database) {
            (Route::PostgresRunner | Route::DuckDbRunner, _) => {
                let mut command = vulcanc();
                command.args(["run", &bundle, "--url", &self.url()]);
                command.args(times.given().flat_map(|(_, flag, value)| [flag, value]));
                command
            }
            (_, Database::DuckDb(database)) => {
                let set = times
                    .spelt(|name, value| format!("SET VARIABLE vulcan_{name} = '{value}';"), "");
                let mut command = Command::new("duckdb");
                command.args([database.path.as_str(), "-no-init", "-cmd", &set]);
                command.args(["-f", &format!("{bundle}/run.sql")]);
                command
            }
            (_, Database::Postgres(_)) => self.psql(&bundle, times),
        };
        command.current_dir(self.project.root()).env("TZ", self.time_zone);
        command
    }

    fn psql(&mut self, bundle: &str, times: Times) -> Command {
        let mut command = Command::new("psql");
        command.args(["-X", "-q", &self.url()]);
        if self.route == Route::Procedure {
            command.args(["-v", "ON_ERROR_STOP=1"]);
            if !std::mem::replace(&mut self.installed, true) {
                command.args(["-f", &format!("{bundle}/procedures.sql")]);
            }
            let arguments = times.spelt(|name, value| format!("{name} => '{value}'"), ", ");
            command.args(["-c", &format!("CALL _vulcan.run_all({arguments})")]);
        } else {
            let option =
                |name: &str, value: &str| format!("-c vulcan.{name}={}", value.replace(' ', r"\ "));
            let file = if self.route == Route::Psql { "run.psql" } else { "run.sql" };
            command
                .env("PGOPTIONS", times.spelt(option, " "))
                .args(["-f", &format!("{bundle}/{file}")]);
        }
        command
    }

    /// The bundle's folder within the project, built if it is out of date.
    #[track_caller]
    pub fn bundle(&mut self) -> String {
        if !std::mem::replace(&mut self.built, true) {
            self.project.build(self.route.engine()).succeeds();
        }
        format!("build/{}", self.route.engine())
    }
}
