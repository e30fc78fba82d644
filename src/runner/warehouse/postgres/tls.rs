//! libpq's six values of `sslmode`, and the files that go with them.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use postgres::config::SslMode;
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::keywords::Keywords;
use super::verifier::{Trust, Verifier};
use crate::diagnostic::{Diagnostic, Result};

/// For each mode, the ways in which to try a server, in order.
const MODES: [(&str, &[SslMode]); 6] = [
    ("disable", &[SslMode::Disable]),
    ("allow", &[SslMode::Disable, SslMode::Require]),
    ("prefer", &[SslMode::Prefer, SslMode::Disable]),
    ("require", &[SslMode::Require]),
    ("verify-ca", &[SslMode::Require]),
    ("verify-full", &[SslMode::Require]),
];

pub struct Tls {
    attempts: &'static [SslMode],
    connector: MakeRustlsConnect,
}

impl Tls {
    /// A Unix socket is never encrypted, so for that no file is needed.
    pub fn new(keywords: &Keywords, only_sockets: bool) -> Result<Self> {
        let system = keywords.get("sslrootcert") == Some("system");
        let mode = keywords.get("sslmode").unwrap_or(if system { "verify-full" } else { "prefer" });
        let &(_, attempts) = MODES.iter().find(|(name, _)| *name == mode).ok_or_else(|| {
            let names = MODES.map(|(name, _)| name);
            Diagnostic::error(format!("`sslmode` takes {}", names.join(", "))).suggest(mode, names)
        })?;
        #[expect(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds quickly"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let (trust, identity) = if mode == "disable" || only_sockets {
            (None, None)
        } else {
            (trust(keywords, mode, &provider)?, identity(keywords, &provider)?)
        };
        let verifier = Verifier::new(trust, &provider);
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("the provider has the default versions")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match identity {
            Some(key) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(key))),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(Self { attempts, connector: MakeRustlsConnect::new(config) })
    }

    pub fn attempts(&self, socket: bool) -> &'static [SslMode] {
        if socket { &[SslMode::Disable] } else { self.attempts }
    }

    pub fn connector(&self) -> MakeRustlsConnect {
        self.connector.clone()
    }
}

/// Wherever there is a root certificate, libpq checks the server's against it, in any mode.
fn trust(keywords: &Keywords, mode: &str, provider: &Arc<CryptoProvider>) -> Result<Option<Trust>> {
    let path = keywords.file("sslrootcert", ".postgresql/root.crt");
    let checks_name = mode == "verify-full";
    let roots = if keywords.get("sslrootcert") == Some("system") {
        if !checks_name {
            return Err(Diagnostic::error("`sslrootcert=system` needs `sslmode=verify-full`")
                .note("anyone can get a certificate from a public authority"));
        }
        rustls_native_certs::load_native_certs().certs
    } else if path.exists() {
        read_all(&path)?
    } else if mode.starts_with("verify") {
        let path = path.display();
        return Err(Diagnostic::error(format!(
            "`sslmode={mode}` needs the root certificate {path}"
        ))
        .help("name the file with `sslrootcert`, or use `sslrootcert=system`"));
    } else {
        return Ok(None);
    };
    let revocations = keywords.file("sslcrl", ".postgresql/root.crl");
    let revoked = if revocations.exists() { read_all(&revocations)? } else { vec![] };
    let trust = Trust::new(roots, revoked, checks_name, provider);
    trust.map(Some).map_err(|error| unusable(&path, error))
}

fn identity(keywords: &Keywords, provider: &CryptoProvider) -> Result<Option<CertifiedKey>> {
    let certificate = keywords.file("sslcert", ".postgresql/postgresql.crt");
    if keywords.get("sslcert").is_none() && !certificate.exists() {
        return Ok(None);
    }
    let chain: Vec<CertificateDer> = read_all(&certificate)?;
    let path = keywords.file("sslkey", ".postgresql/postgresql.key");
    // The reader's own message may quote a line of the key.
    let key = PrivateKeyDer::from_pem_file(&path)
        .map_err(|_| unusable(&path, "it must be a private key in PEM, with no passphrase"))?;
    let key = provider.key_provider.load_private_key(key).map_err(|e| unusable(&path, e))?;
    Ok(Some(CertifiedKey::new(chain, key)))
}

fn read_all<T: PemObject>(path: &Path) -> Result<Vec<T>> {
    match T::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<T>, _>>) {
        Ok(items) if items.is_empty() => {
            Err(unusable(path, "it holds nothing of that kind in PEM"))
        }
        read => read.map_err(|error| unusable(path, error)),
    }
}

fn unusable(path: &Path, reason: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot use {} for TLS: {reason}", path.display()))
}
