//! `postgres://[user[:password]@][host[:port],…][/database][?keyword=value&…]`

use super::keywords::{self, Keywords};
use crate::diagnostic::Result;
use crate::runner::warehouse::url::{
    decode, halves, host_and_port, malformed, parameters, unknown_parameter,
};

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
    for (name, value) in parameters(query) {
        let known = Vec::from_iter(keywords::names());
        let keyword = known
            .iter()
            .find(|known| **known == name)
            .ok_or_else(|| unknown_parameter(&known).suggest(name, &known))?;
        keywords.set(keyword, decode(value)?);
    }
    Ok(keywords)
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
