//! A project with a model of each kind, and warehouses that can be put back to a known state.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nix::sys::signal::SIGKILL;
use postgres::error::SqlState;
use vulcanc::dialect::Engine;
use vulcanc::runner::warehouse::{Access, DuckDb, Warehouse};

use crate::runner::signal;
use crate::support::{Outcome, Project, Server, vulcanc, wait_for};

const COPY: &str = "SELECT id, v, day, updated_at FROM src";

/// The first loads in batches of a day, each of which is published by itself.
const MODELS: [(&str, &str, &str); 10] = [
    (
        "batched",
        "INCREMENTAL_BY_TIME_RANGE (time_column day, batch_size 1)",
        " WHERE day BETWEEN @start_ds AND @end_ds",
    ),
    (
        "late",
        "INCREMENTAL_BY_TIME_RANGE (time_column day, lookback 1)",
        " WHERE day BETWEEN @start_ds AND @end_ds",
    ),
    ("rebuilt", "FULL", ""),
    ("keyed", "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", ""),
    ("partitions", "INCREMENTAL_BY_PARTITION, partitioned_by day", ""),
    ("appended", "INCREMENTAL_UNMANAGED", ""),
    ("by_time", "SCD_TYPE_2_BY_TIME (unique_key id, invalidate_hard_deletes true)", ""),
    ("by_column", "SCD_TYPE_2_BY_COLUMN (unique_key id, columns v)", ""),
    (
        "child",
        "FULL",
        " JOIN (SELECT id FROM s.batched) AS a USING (id) JOIN (SELECT id FROM s.keyed) AS b USING (id)",
    ),
    ("seed", "SEED (path 'seed.csv')", ""),
];

const SOURCE: &str = "CREATE TABLE src AS
SELECT i::INT AS id, (i % 7)::INT AS v, DATE '2030-03-01' + (i % 4)::INT AS day, TIMESTAMP '2030-03-01' AS updated_at
FROM generate_series(1, 2000) AS series (i)";

const CHANGES: &str = "UPDATE src SET v = v + 1, updated_at = '2030-03-04' WHERE id % 3 = 0;
DELETE FROM src WHERE id % 11 = 0; INSERT INTO src SELECT id + 5000, v, day, updated_at FROM src WHERE id % 5 = 0";

const NOW: &str = "2030-03-05";
const DATABASE: &str = "trial";

#[derive(Clone, Copy)]
pub enum Client {
    Runner,
    /// `psql -f run.psql` or `duckdb -f run.sql`
    Stock,
    Procedure,
}

/// For each model, a digest of its rows; empty if it has none or no table.
pub type Digests = Vec<String>;

/// A state to start from, and what a run makes of it.
pub struct Start {
    pub name: &'static str,
    pub undisturbed: Digests,
    /// For each model, the digests that a reader may see.
    whole: Vec<BTreeSet<String>>,
}

pub struct Stage {
    pub starts: Vec<Start>,
    /// Of an undisturbed run.
    pub duration: Duration,
    engine: Engine,
    project: Project,
    server: Option<Server>,
}

impl Start {
    #[track_caller]
    pub fn expect_nothing_half_published(&self, seen: &Digests) {
        for ((digest, whole), (name, ..)) in seen.iter().zip(&self.whole).zip(MODELS) {
            assert!(
                whole.contains(digest),
                "s.{name} was seen as `{digest}`, not one of {whole:?}"
            );
        }
    }
}

fn digest_of(rows: &str) -> String {
    format!(
        "SELECT count(*) || ' ' || md5(string_agg(t::TEXT, ',' ORDER BY t::TEXT)) FROM ({rows}) AS t"
    )
}

impl Stage {
    pub fn new(engine: Engine) -> Self {
        let project = Project::new().large().file("models/seed.csv", "id\n1\n2\n");
        for (name, kind, rest) in MODELS {
            let query = if name == "seed" { String::new() } else { format!("{COPY}{rest}") };
            let checks = "start '2030-03-01', assertions (not_null(columns := id))";
            project.write_model(&format!("MODEL (name s.{name}, kind {kind}, {checks});\n{query}"));
        }
        project.build(engine).succeeds();
        let server = (engine == Engine::Postgres).then(Server::start);
        let mut stage =
            Self { starts: Vec::new(), duration: Duration::ZERO, engine, project, server };
        if stage.server.is_some() {
            stage.copy("template1", DATABASE);
        }
        stage.execute(SOURCE);
        stage.copy(DATABASE, "empty");
        Outcome::of(&mut stage.command_at(Client::Runner, "2030-03-03")).succeeds();
        stage.execute(CHANGES);
        stage.copy(DATABASE, "loaded");
        stage.starts = ["empty", "loaded"].map(|name| stage.rehearse(name)).into();
        stage
    }

    fn rehearse(&mut self, name: &'static str) -> Start {
        self.copy(name, DATABASE);
        let (before, started) = (self.digests(), Instant::now());
        Outcome::of(&mut self.command(Client::Runner)).succeeds();
        self.duration = self.duration.max(started.elapsed());
        let undisturbed = self.digests();
        assert!(undisturbed.iter().all(|digest| !digest.is_empty()));
        let both = before.into_iter().zip(undisturbed.clone());
        let mut whole: Vec<_> =
            both.map(|(before, after)| BTreeSet::from([before, after])).collect();
        let batches = (1..4).map(|day| {
            digest_of(&format!("SELECT * FROM s.batched WHERE day <= '2030-03-0{day}'"))
        });
        whole[0].extend(self.values(batches));
        Start { name, undisturbed, whole }
    }

    pub fn restore(&self, start: &Start) {
        self.copy(start.name, DATABASE);
    }

    fn copy(&self, from: &str, to: &str) {
        let file = |name: &str| self.project.root().join(format!("{name}.duckdb"));
        let Some(server) = &self.server else {
            assert!(!self.project.root().join(format!("{from}.duckdb.wal")).exists());
            fs::copy(file(from), file(to)).unwrap();
            return;
        };
        let mut admin = server.connect("postgres");
        admin.batch_execute(&format!("DROP DATABASE IF EXISTS {to} WITH (FORCE)")).unwrap();
        admin
            .batch_execute(&format!("CREATE DATABASE {to} TEMPLATE {from} STRATEGY FILE_COPY"))
            .unwrap();
    }

    fn url(&self) -> String {
        let file = || format!("duckdb:{}/{DATABASE}.duckdb", self.project.root());
        self.server.as_ref().map_or_else(file, |server| server.url(DATABASE))
    }

    pub fn command(&self, client: Client) -> Command {
        self.command_at(client, NOW)
    }

    fn command_at(&self, client: Client, now: &str) -> Command {
        let (url, mut command) = (self.url(), Command::new("psql"));
        match (client, self.engine) {
            (Client::Runner, _) => {
                command = vulcanc();
                command.args(["run", ".", "--url", &url, "--execution-time", now])
            }
            (_, Engine::DuckDb) => {
                command = Command::new("duckdb");
                let set = format!("SET VARIABLE vulcan_execution_time = '{now}'");
                command.args([
                    url.trim_start_matches("duckdb:"),
                    "-no-init",
                    "-cmd",
                    &set,
                    "-f",
                    "run.sql",
                ])
            }
            (Client::Stock, _) => command.args(["-Xq", &url, "-f", "run.psql"]),
            (Client::Procedure, _) => {
                command.args(["-Xq", &url, "-f", "procedures.sql", "-c", "CALL _vulcan.run_all()"])
            }
        };
        command.env("PGOPTIONS", format!("-c vulcan.execution_time={now}"));
        command.current_dir(self.project.root().join("build").join(self.engine.name()));
        command
    }

    fn duckdb(&self) -> Box<dyn vulcanc::runner::warehouse::Session> {
        let database = DuckDb::new(self.project.root(), Default::default(), Some(&self.url()));
        let warehouse = Warehouse::DuckDb(database.unwrap());
        wait_for("the file's lock", || warehouse.connect(Access::Write).ok())
    }

    fn execute(&self, sql: &str) {
        match &self.server {
            Some(server) => server.connect(DATABASE).batch_execute(sql).unwrap(),
            None => self.duckdb().execute(sql).unwrap(),
        }
    }

    pub fn digests(&self) -> Digests {
        self.values(Self::digest_queries())
    }

    fn digest_queries() -> impl Iterator<Item = String> {
        MODELS.into_iter().map(|(name, ..)| digest_of(&format!("SELECT * FROM s.{name}")))
    }

    fn values(&self, queries: impl Iterator<Item = String>) -> Vec<String> {
        let Some(server) = &self.server else {
            let mut session = self.duckdb();
            let tables = session
                .query("SELECT 's.' || table_name FROM duckdb_tables() WHERE schema_name = 's'");
            let tables: Vec<_> = tables.unwrap().rows.into_iter().flatten().flatten().collect();
            let mut value = |sql: String| {
                tables.iter().find(|table| sql.contains(*table))?;
                session.query(&sql).unwrap().into_first_value()
            };
            return queries.map(|sql| value(sql).unwrap_or_default()).collect();
        };
        read(&mut server.connect(DATABASE), queries).unwrap()
    }

    /// Reads every table over and over. A crash of the server only interrupts that.
    pub fn keep_reading(&self, start: &Start, done: &AtomicBool) {
        let server = self.server.as_ref().unwrap();
        let mut client = server.connect(DATABASE);
        while !done.load(Ordering::Relaxed) {
            match read(&mut client, Self::digest_queries()) {
                Ok(seen) => start.expect_nothing_half_published(&seen),
                Err(error) if error.code().is_none() => client = server.connect(DATABASE),
                Err(error) => panic!("{error:?}"),
            }
        }
    }

    /// Kills a process that serves a run, at which the server ends all others and recovers.
    pub fn crash_server(&self) -> bool {
        let server = self.server.as_ref().unwrap();
        let mut admin = server.connect("postgres");
        let serving = "SELECT pid FROM pg_stat_activity WHERE application_name IN ('psql', 'vulcanc') AND state = 'active'";
        let victim = admin.query(serving, &[]).unwrap().first().map(|row| row.get::<_, i32>(0));
        if !victim.is_some_and(|pid| signal(pid.cast_unsigned(), SIGKILL)) {
            return false;
        }
        // It outlives the sleep only if the victim was already on its way out.
        let crashed = admin.batch_execute("SELECT pg_sleep(5)").is_err();
        server.connect("postgres");
        crashed
    }
}

fn read(
    client: &mut postgres::Client,
    queries: impl Iterator<Item = String>,
) -> Result<Vec<String>, postgres::Error> {
    let value = |sql: String| match client.query_one(&sql, &[]) {
        Ok(row) => Ok(row.get::<_, Option<String>>(0).unwrap_or_default()),
        Err(error) if error.code() == Some(&SqlState::UNDEFINED_TABLE) => Ok(String::new()),
        Err(error) => Err(error),
    };
    queries.map(value).collect()
}
