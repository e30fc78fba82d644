//! `postgres://[user[:password]@][host[:port],…][/database][?keyword=value&…]`
//!
//! A mistyped URL can have its password in any part, so no message here quotes one.

use super::keywords::{self, Keywords};
use crate::diagnostic::{Diagnostic, Result};

const ENCODE: &str = "in a password, write `/` as %2F, `?` as %3F, `@` as %40 and `%` as %25";

pub fn parse(url: &str) -> Result<Keywords> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority_end = rest.find('/').unwrap_or(rest.len());
    let (credentials, rest) = match rest[..authority_end].rfind('@') {
        Some(at) => (&rest[..at], &rest[at + 1..]),
        None => ("", rest),
    };
    let (user, password) = halves(credentials, ':');
    let (location, query) = halves(rest, '?');
    let (hosts, database) = halves(location, '/');
    if database.contains('@') || user.contains('?') {
        return Err(malformed("has an `@` after its host"));
    }
    let (hosts, ports): (Vec<_>, Vec<_>) = hosts.split(',').map(host_and_port).unzip();

    let mut keywords = Keywords::default();
    keywords.set("user", decode(user)?);
    keywords.set("password", decode(password)?);
    keywords.set("host", decode(&hosts.join(","))?);
    keywords.set("port", ports.join(","));
    keywords.set("dbname", decode(database)?);
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = halves(pair, '=');
        let keyword = keywords::names().find(|known| *known == name).ok_or_else(|| {
            let known = keywords::names().collect::<Vec<_>>().join(", ");
            malformed("has a parameter that vulcanc does not know")
                .note(format!("it knows {known}"))
                .suggest(name, keywords::names())
        })?;
        keywords.set(keyword, decode(value)?);
    }
    Ok(keywords)
}

fn halves(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn host_and_port(endpoint: &str) -> (&str, &str) {
    match endpoint.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, port)) => (address, port.trim_start_matches(':')),
        None => halves(endpoint, ':'),
    }
}

fn decode(part: &str) -> Result<String> {
    let decoded = percent_encoding::percent_decode_str(part).decode_utf8();
    decoded.map(Into::into).map_err(|_| malformed("has a `%` escape that is not UTF-8"))
}

fn malformed(problem: &str) -> Diagnostic {
    Diagnostic::error(format!("the URL {problem}")).help(ENCODE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(url: &str) -> String {
        let keywords = parse(url).unwrap_or_else(|error| panic!("{error}"));
        let given = keywords::names().filter_map(|name| Some((name, keywords.get(name)?)));
        given.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_part_is_optional_and_decoded() {
        assert_eq!(parts("postgres://"), "");
        assert_eq!(
            parts("postgresql://etl:p%2F@s?:s@db:6432/my%20dw?sslmode=verify-full"),
            "host=db port=6432 password=p/@s?:s sslmode=verify-full dbname=my dw user=etl"
        );
        assert_eq!(parts("postgres://[::1]:1,b/dw"), "host=::1,b port=1, dbname=dw");
        assert_eq!(parts("postgres://%2Frun%2Fpg/dw"), "host=/run/pg dbname=dw");
        assert_eq!(parts("postgres:///?host=/run/pg&user=a@b"), "host=/run/pg user=a@b");
    }

    #[test]
    fn a_password_with_a_bare_slash_is_refused_unseen() {
        for url in ["postgres://u:12/s3cret@db/dw", "postgres://u:1/x?s3cret@db/dw"] {
            let error = parse(url).err().unwrap().to_string();
            assert!(error.contains("%2F") && !error.contains("s3cret"), "{error}");
        }
    }
}
