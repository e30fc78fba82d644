//! libpq's connection keywords, from a URL or a gateway, then the environment, then defaults.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use postgres::Config;

use super::super::{Settings, scalar};
use crate::diagnostic::{Diagnostic, Result};

/// The keywords that vulcanc acts on itself, each with its environment variable.
const OWN: &[(&str, &str)] = &[
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("service", "PGSERVICE"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
];

/// Those that the driver understands as libpq does.
const FORWARDED: &[(&str, Option<&str>)] = &[
    ("dbname", Some("PGDATABASE")),
    ("user", Some("PGUSER")),
    ("options", Some("PGOPTIONS")),
    ("application_name", Some("PGAPPNAME")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("keepalives", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
];

/// Where Debian and where PostgreSQL's own builds keep the server's socket.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

fn variables() -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    let own = OWN.iter().map(|&(keyword, variable)| (keyword, Some(variable)));
    own.chain(FORWARDED.iter().copied())
}

pub fn names() -> impl Iterator<Item = &'static str> {
    variables().map(|(keyword, _)| keyword)
}

/// No value is empty.
#[derive(Default)]
pub struct Keywords(BTreeMap<&'static str, String>);

pub struct Endpoint {
    /// A name, an address, or the folder of a Unix socket.
    pub host: String,
    pub address: Option<String>,
    pub port: u16,
}

impl Keywords {
    pub fn get(&self, keyword: &str) -> Option<&str> {
        self.0.get(keyword).map(String::as_str)
    }

    pub fn set(&mut self, keyword: &'static str, value: String) {
        if !value.is_empty() {
            self.0.insert(keyword, value);
        }
    }

    fn or(&mut self, keyword: &'static str, value: impl FnOnce() -> Option<String>) {
        if self.get(keyword).is_none() {
            self.set(keyword, value().unwrap_or_default());
        }
    }

    /// LeapSQL keeps the rarer keywords in a map called `options`.
    pub fn of_gateway(settings: &Settings) -> Self {
        let mut keywords = Self::default();
        keywords.or("dbname", || scalar(settings.get("database")?));
        for keyword in names() {
            keywords.or(keyword, || scalar(settings.get(keyword)?));
            keywords.or(keyword, || scalar(settings.get("options")?.get(keyword)?));
        }
        keywords
    }

    pub fn or_environment(mut self) -> Result<Self> {
        for (keyword, variable) in variables() {
            self.or(keyword, || std::env::var(variable?).ok());
        }
        if self.get("service").is_some() {
            return Err(Diagnostic::error("vulcanc does not read PostgreSQL's service files")
                .help("unset PGSERVICE, and name the host and the database instead"));
        }
        Ok(self)
    }

    pub fn names_a_database(&self) -> bool {
        ["host", "hostaddr", "port", "dbname"].iter().any(|keyword| self.get(keyword).is_some())
    }

    pub fn or_defaults(mut self) -> Self {
        self.or("user", || whoami::username().ok());
        self.or("application_name", || Some("vulcanc".to_owned()));
        self.or("connect_timeout", || Some("30".to_owned()));
        self
    }

    pub fn user(&self) -> &str {
        self.get("user").unwrap_or_default()
    }

    pub fn database(&self) -> &str {
        self.get("dbname").unwrap_or(self.user())
    }

    /// The file that a keyword names, or else its usual place under the home folder.
    pub fn file(&self, keyword: &str, usual: &str) -> PathBuf {
        let usual = || std::env::home_dir().unwrap_or_default().join(usual);
        self.get(keyword).map_or_else(usual, PathBuf::from)
    }

    pub fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let list = |keyword| self.get(keyword).unwrap_or_default().split(',').collect::<Vec<_>>();
        let (hosts, addresses, ports) = (list("host"), list("hostaddr"), list("port"));
        let endpoint = |index: usize| {
            let item = |list: &[&str]| {
                list.get(index).filter(|item| !item.is_empty()).map(|item| (*item).to_owned())
            };
            let port = match ports.get(index).unwrap_or(&ports[0]).trim() {
                "" => 5432,
                port => port.parse().map_err(|_| {
                    Diagnostic::error("PostgreSQL's port must be a number up to 65535")
                })?,
            };
            let address = item(&addresses);
            let host = item(&hosts).or(address.clone()).unwrap_or_else(|| local_host(port));
            Ok(Endpoint { host, address, port })
        };
        (0..hosts.len().max(addresses.len())).map(endpoint).collect()
    }

    /// All but the password and TLS.
    pub fn driver_config(&self, endpoint: &Endpoint) -> Result<Config> {
        let forwarded = FORWARDED.iter().map(|&(keyword, _)| (keyword, self.get(keyword)));
        let pairs: String = forwarded
            .chain([("hostaddr", endpoint.address.as_deref())])
            .filter_map(|(keyword, value)| {
                Some(format!("{keyword}='{}' ", value?.replace('\\', r"\\").replace('\'', r"\'")))
            })
            .collect();
        let mut config: Config =
            pairs.parse().map_err(|error| Diagnostic::error(super::describe(&error)))?;
        config.host(&endpoint.host).port(endpoint.port);
        Ok(config)
    }
}

fn local_host(port: u16) -> String {
    let listens = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
    SOCKET_FOLDERS.into_iter().find(listens).unwrap_or("localhost").to_owned()
}

impl Endpoint {
    pub fn is_socket(&self) -> bool {
        self.host.starts_with('/') && self.address.is_none()
    }

    pub fn is_usual_socket(&self) -> bool {
        SOCKET_FOLDERS.contains(&self.host.as_str())
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.host.contains([':', '/']) {
            write!(f, "[{}]:{}", self.host, self.port)
        } else {
            write!(f, "{}:{}", self.host, self.port)
        }
    }
}
