//! What the URLs of all servers have in common.
//!
//! A mistyped URL can have its password in any part, so no message quotes one.

use crate::diagnostic::{Diagnostic, Result};

pub fn halves(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

/// An IPv6 address stands in brackets.
pub fn host_and_port(endpoint: &str) -> (&str, &str) {
    match endpoint.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, port)) => (address, port.trim_start_matches(':')),
        None => halves(endpoint, ':'),
    }
}

/// The names and values after the `?`.
pub fn parameters(query: &str) -> impl Iterator<Item = (&str, &str)> + Clone {
    query.split('&').filter(|pair| !pair.is_empty()).map(|pair| halves(pair, '='))
}

pub fn decode(part: &str) -> Result<String> {
    let decoded = percent_encoding::percent_decode_str(part).decode_utf8();
    decoded.map(Into::into).map_err(|_| malformed("has a `%` escape that is not UTF-8"))
}

pub fn unknown_parameter(known: &[&str]) -> Diagnostic {
    malformed("has a parameter that vulcanc does not know")
        .note(format!("it knows {}", known.join(", ")))
}

pub fn malformed(problem: &str) -> Diagnostic {
    Diagnostic::error(format!("the URL {problem}"))
        .help("in a password, write `/` as %2F, `?` as %3F, `@` as %40 and `%` as %25")
}
