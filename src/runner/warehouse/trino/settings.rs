//! A gateway's connection or a `trino://` URL, as a client.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use super::Trino;
use super::client::{Client, Headers};
use crate::diagnostic::{Diagnostic, Result};
use crate::runner::warehouse::url::{decode, halves, malformed, parameters, unknown_parameter};
use crate::runner::warehouse::{Settings, scalar};

const URL_PARAMETERS: [&str; 9] = [
    "http_scheme",
    "cert",
    "verify",
    "jwt_token",
    "client_certificate",
    "client_private_key",
    "impersonation_user",
    "retries",
    "source",
];
const METHODS: [&str; 5] = ["no-auth", "basic", "ldap", "jwt", "certificate"];
const RETRIES: u32 = 10;

/// `trino://USER:PASSWORD@HOST:PORT/CATALOG/SCHEMA?name=value`. No message repeats any of it.
pub fn of_url(url: &str) -> Result<Settings> {
    let (address, query) = halves(url.trim_start_matches("trino://"), '?');
    let (authority, path) = halves(address, '/');
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (host, port) =
        server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, ""));
    if path.contains('@') {
        return Err(malformed("has an `@` after its host"));
    }
    let ((user, password), (catalog, schema)) = (halves(login, ':'), halves(path, '/'));
    let parameters = parameters(query);
    if parameters.clone().any(|(name, _)| !URL_PARAMETERS.contains(&name)) {
        return Err(unknown_parameter(&URL_PARAMETERS));
    }
    let is_secured = !password.is_empty()
        || matches!(port, "443" | "8443")
        || parameters.clone().any(|(name, _)| URL_PARAMETERS[1..5].contains(&name));
    let parts = [
        ("http_scheme", if is_secured { "https" } else { "http" }),
        ("user", user),
        ("password", password),
        ("host", host),
        ("port", port),
        ("catalog", catalog),
        ("schema", schema),
    ];
    let named = parts.into_iter().chain(parameters);
    named.map(|(name, value)| Ok((name.into(), decode(value)?.into()))).collect()
}

pub fn read(settings: &Settings) -> Result<Trino> {
    let text = |name: &str| settings.get(name).and_then(scalar);
    let required = |name: &str| {
        text(name).ok_or_else(|| {
            Diagnostic::error(format!("nothing says which Trino {name} to use"))
                .help("pass `--url trino://USER@HOST:PORT/CATALOG`, or set it in the gateway")
        })
    };
    let (host, catalog) = (required("host")?, required("catalog")?);
    let user = text("user").or_else(|| whoami::username().ok()).map_or(required("user"), Ok)?;
    let scheme = text("http_scheme").unwrap_or("https".into());
    let default_port = match scheme.as_str() {
        "https" => 443,
        "http" => 8080,
        _ => return Err(Diagnostic::error("`http_scheme` takes http or https")),
    };
    let port: u16 = number(settings, "port")?.unwrap_or(default_port);
    if !host.chars().all(|c| c.is_ascii_alphanumeric() || "-._[]:".contains(c)) {
        return Err(Diagnostic::error("the Trino host must be a bare name or address"));
    }

    let mut headers = Headers::default();
    headers.set("X-Trino-User", text("impersonation_user").unwrap_or(user.clone()));
    headers.set("X-Trino-Source", text("source").unwrap_or("vulcanc".into()));
    headers.set("X-Trino-Catalog", &catalog);
    headers.set("X-Trino-Schema", text("schema").unwrap_or_default());
    headers.set("X-Trino-Time-Zone", "UTC");
    headers.set("X-Trino-Client-Capabilities", "PATH,PARAMETRIC_DATETIME");
    let encoded = |value: &str| utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
    for (name, value) in entries(settings, "session_properties") {
        headers.set_entry("X-Trino-Session", &format!("{name}={}", encoded(&value)));
    }
    for (catalog, role) in entries(settings, "roles") {
        let role = if matches!(&*role, "ALL" | "NONE") { role } else { format!("ROLE{{{role}}}") };
        headers.set_entry("X-Trino-Role", &format!("{catalog}={}", encoded(&role)));
    }
    let (credentials, secrets) = credentials(settings, &user, scheme == "https")?;
    Ok(Trino {
        title: format!("trino://{user}@{host}:{port}/{catalog}"),
        concurrent_tasks: number(settings, "concurrent_tasks")?,
        client: Client {
            agent: agent(settings, scheme == "https")?,
            origin: format!("{scheme}://{host}:{port}"),
            retries: number(settings, "retries")?.unwrap_or(RETRIES),
            credentials,
            secrets,
            headers,
        },
    })
}

fn number<T: std::str::FromStr>(settings: &Settings, name: &str) -> Result<Option<T>> {
    let parsed = settings.get(name).and_then(scalar).map(|text| text.parse()).transpose();
    parsed.map_err(|_| Diagnostic::error(format!("Trino's `{name}` must be a number")))
}

fn entries(settings: &Settings, name: &str) -> Vec<(String, String)> {
    let map = settings.get(name).and_then(Value::as_object).into_iter().flatten();
    map.filter_map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
}

/// The headers that only the server itself may see, and the texts that no message may hold.
fn credentials(settings: &Settings, user: &str, https: bool) -> Result<(Headers, Vec<String>)> {
    let text = |name: &str| settings.get(name).and_then(scalar);
    if let Some(method) = text("method").filter(|method| !METHODS.contains(&method.as_str())) {
        let error = Diagnostic::error(format!("vulcanc cannot log in to Trino by {method}"));
        return Err(error.help(format!("`method` takes {}", METHODS.join(", "))));
    }
    let from_environment =
        || std::env::var("TRINO_PASSWORD").ok().filter(|it| https && !it.is_empty());
    let password = text("password").or_else(from_environment);
    let basic = password.as_ref().map(|password| STANDARD.encode(format!("{user}:{password}")));
    let mut headers = Headers::default();
    let mut secrets =
        Vec::from_iter([text("jwt_token"), basic.clone(), password].into_iter().flatten());
    for (name, value) in entries(settings, "http_headers") {
        secrets.extend(name.eq_ignore_ascii_case("authorization").then(|| value.clone()));
        headers.set(&name, value);
    }
    let bearer = text("jwt_token").map(|token| format!("Bearer {token}"));
    if let Some(value) = bearer.or(basic.map(|basic| format!("Basic {basic}"))) {
        headers.set("Authorization", value);
    }
    if !https && !secrets.is_empty() {
        return Err(Diagnostic::error(
            "a password or token is never sent to Trino over plain http",
        )
        .help("set `http_scheme` to https, or leave it out"));
    }
    Ok((headers, secrets))
}

/// It follows no redirect and uses no proxy, so that requests go only where they are sent.
fn agent(settings: &Settings, https: bool) -> Result<ureq::Agent> {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .max_redirects_will_error(false)
        .proxy(None)
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_per_call(Some(Duration::from_secs(120)));
    Ok(config.https_only(https).tls_config(tls(settings, https)?).build().into())
}

fn tls(settings: &Settings, https: bool) -> Result<TlsConfig> {
    let text = |name: &str| settings.get(name).and_then(scalar);
    let unusable = |path: &str, what| Diagnostic::error(format!("{path} must be {what} in PEM"));
    let owned = |found: Vec<CertificateDer>| {
        Vec::from_iter(found.iter().map(|der| Certificate::from_der(der).to_owned()))
    };
    let certificates = |path: &str| {
        let found = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
        let found = found.ok().filter(|found: &Vec<_>| !found.is_empty());
        found.map(owned).ok_or_else(|| unusable(path, "a file of certificates"))
    };
    let roots = match text("cert") {
        Some(path) => certificates(&path)?,
        None if https => owned(rustls_native_certs::load_native_certs().certs),
        None => Vec::new(),
    };
    let identity = text("client_certificate").map(|chain| {
        let path = text("client_private_key").unwrap_or(chain.clone());
        let key = std::fs::read(&path).ok().and_then(|pem| PrivateKey::from_pem(&pem).ok());
        let key = key.ok_or_else(|| unusable(&path, "a private key with no passphrase"))?;
        Ok(ClientCert::new_with_certs(&certificates(&chain)?, key))
    });
    #[expect(deprecated, reason = "it lacks only post-quantum key exchange, and builds quickly")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::new_with_certs(&roots))
        .client_cert(identity.transpose()?)
        .disable_verification(
            text("cert").is_none() && text("verify").is_some_and(|it| it == "false"),
        )
        .build())
}
