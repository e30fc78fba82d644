//! A PostgreSQL server for one test alone, which may reconfigure it or crash it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use postgres::{Client, NoTls};

pub struct Server {
    pub port: u16,
    /// Holds the Unix socket, and the data in `data/`.
    pub folder: Utf8PathBuf,
    /// The server stops when this one's input ends, as it does if the test is killed.
    keeper: Child,
}

impl Server {
    pub fn start() -> Self {
        let mut keeper =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/with-postgres"))
                .args(["sh", "-c", "echo $VULCANC_TEST_POSTGRES; cat"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
        let mut url = String::new();
        BufReader::new(keeper.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let config: postgres::Config = url.trim().parse().unwrap();
        let row = config.connect(NoTls).unwrap().query_one("SHOW unix_socket_directories", &[]);
        let folder = row.unwrap().get::<_, String>(0).into();
        Self { port: config.get_ports()[0], folder, keeper }
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres://postgres@127.0.0.1:{}/{database}", self.port)
    }

    /// Waits out the recovery from a crash.
    pub fn connect(&self, database: &str) -> Client {
        wait_for("the server", || Client::connect(&self.url(database), NoTls).ok())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.keeper.wait().unwrap();
    }
}

/// Tries until there is a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
