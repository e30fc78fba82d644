//! `mysql://[user[:password]@]host[:port][/database][?name=value&…]`

use crate::diagnostic::Result;
use crate::runner::warehouse::Settings;
use crate::runner::warehouse::url::{
    decode, halves, host_and_port, malformed, parameters, unknown_parameter,
};

const PARAMETERS: [&str; 5] = ["ssl_mode", "ssl_ca", "ssl_cert", "ssl_key", "unix_socket"];

/// The URL as a gateway's connection would have it.
pub fn settings(url: &str) -> Result<Settings> {
    let (address, query) = halves(halves(url, ':').1.trim_start_matches("//"), '?');
    let (authority, database) = halves(address, '/');
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (host, port) = host_and_port(server);
    if database.contains('@') || (login.is_empty() && query.contains('@')) {
        return Err(malformed("has an `@` after its host"));
    }
    let (user, password) = halves(login, ':');
    let parts = [user, password, host, port, database];
    let mut named =
        Vec::from_iter(["user", "password", "host", "port", "database"].into_iter().zip(parts));
    for (name, value) in parameters(query) {
        let known = PARAMETERS.into_iter().find(|known| *known == name.replace('-', "_"));
        named.push((known.ok_or_else(|| unknown_parameter(&PARAMETERS))?, value));
    }
    named.into_iter().map(|(name, value)| Ok((name.to_owned(), decode(value)?.into()))).collect()
}

#[cfg(test)]
mod tests {
    use super::super::MySql;

    #[test]
    fn a_password_is_decoded_and_never_shown() {
        let url = "mysql://etl:s3cret%2F@x@[::1]:3307/my%20dw?ssl-mode=REQUIRED";
        let server = MySql::from_url(url).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(server.options.get_pass(), Some("s3cret/@x"));
        assert!(server.to_string().ends_with(":3307/my dw") && !server.allows_plain);
        for url in ["u:1/s3cret@db/dw", "u:1?s3cret@db/dw", "u:s3cret", "u@db?ssl_mode=s3cret"] {
            let error = MySql::from_url(&format!("mysql://{url}")).err().unwrap().to_string();
            assert!(!error.contains("s3cret"), "{error}");
        }
    }
}
