//! PostgreSQL, reached as libpq would reach it.

mod keywords;
mod pgpass;
mod session;
mod tls;
mod url;
mod verifier;

use std::error::Error as _;
use std::fmt;

use keywords::{Endpoint, Keywords};
use postgres::{Client, Config};
use session::Connection;
use tls::Tls;

use super::{Session, Settings, scalar};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;

pub struct Postgres {
    keywords: Keywords,
    /// Tried in order. Never empty.
    endpoints: Vec<Endpoint>,
    tls: Tls,
    role: Option<String>,
    /// How many models the gateway lets run at once.
    pub concurrent_tasks: Option<usize>,
}

impl Postgres {
    pub fn from_url(url: &str) -> Result<Self> {
        Self::new(url::parse(url)?.or_environment()?)
    }

    /// The `PG*` variables give what `settings` leave out.
    pub fn from_gateway(settings: &Settings) -> Result<Self> {
        let keywords = Keywords::of_gateway(settings).or_environment()?;
        if !keywords.names_a_database() {
            return Err(Diagnostic::error("nothing says which PostgreSQL database to use").help(
                "pass `--url postgres://USER@HOST/DATABASE`, choose a gateway that names one, \
                 or set PGHOST and PGDATABASE",
            ));
        }
        let setting = |name| settings.get(name).and_then(scalar);
        Ok(Self {
            role: setting("role"),
            concurrent_tasks: setting("concurrent_tasks").and_then(|count| count.parse().ok()),
            ..Self::new(keywords)?
        })
    }

    fn new(keywords: Keywords) -> Result<Self> {
        let keywords = keywords.or_defaults();
        let endpoints = keywords.endpoints()?;
        let tls = Tls::new(&keywords, endpoints.iter().all(Endpoint::is_socket))?;
        Ok(Self { keywords, endpoints, tls, role: None, concurrent_tasks: None })
    }

    pub(super) fn connect(&self) -> Result<Connection> {
        let mut connection = Connection::new(self.client()?, self.tls.connector());
        // The server then gives up a statement whose client was killed. Not every platform can.
        let _ = connection.execute("SET client_connection_check_interval = '2s'");
        if let Some(role) = &self.role {
            let statement = format!("SET ROLE {}", role_name(role));
            connection.execute(&statement).map_err(|error| error.during(&statement))?;
        }
        Ok(connection)
    }

    fn client(&self) -> Result<Client> {
        let mut refusal = Diagnostic::error(format!("cannot connect to {self}"));
        for endpoint in &self.endpoints {
            let mut config = self.config(endpoint)?;
            for &mode in self.tls.attempts(endpoint.is_socket()) {
                let error = match config.ssl_mode(mode).connect(self.tls.connector()) {
                    Ok(client) => return Ok(client),
                    Err(error) => error,
                };
                let reason = describe(&error);
                if let Some(help) = advice(&reason) {
                    refusal = refusal.help(help);
                }
                if !refusal.notes.contains(&reason) {
                    refusal = refusal.note(&reason);
                }
                if reason.starts_with("error connecting") {
                    break;
                }
            }
        }
        Err(refusal)
    }

    fn config(&self, endpoint: &Endpoint) -> Result<Config> {
        let mut config = self.keywords.driver_config(endpoint)?;
        let password = self.keywords.get("password").map(str::to_owned);
        if let Some(password) = password.or_else(|| pgpass::password(&self.keywords, endpoint)) {
            config.password(password);
        }
        Ok(config)
    }
}

/// A role is named as in SQL: in quotes to keep its case.
fn role_name(role: &str) -> String {
    match role.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(exact) => Engine::Postgres.quoted(exact),
        None => Engine::Postgres.quoted(&role.to_ascii_lowercase()),
    }
}

fn advice(reason: &str) -> Option<&'static str> {
    let known = [
        (
            "password missing",
            "give the password in the gateway, in PGPASSWORD, or in ~/.pgpass with mode 0600",
        ),
        ("UnknownIssuer", "`sslrootcert` must hold the authority that signed the certificate"),
        ("UnsupportedCertVersion", "the server needs an X.509 version 3 certificate"),
    ];
    known.into_iter().find(|(sign, _)| reason.contains(sign)).map(|(_, help)| help)
}

fn describe(error: &postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(said), _) => said.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let endpoints: Vec<_> = self.endpoints.iter().map(Endpoint::to_string).collect();
        let (user, database) = (self.keywords.user(), self.keywords.database());
        write!(f, "postgres://{user}@{}/{database}", endpoints.join(","))
    }
}
