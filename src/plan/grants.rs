//! A model's grants, as the target spells privileges and those who get them.

use crate::capabilities::Grantees;
use crate::dialect::{Dialect, Engine};
use crate::project::Model;

/// Privilege and grantee, as SQL.
pub fn grants(model: &Model, engine: Engine) -> Vec<(String, String)> {
    let pairs = model.storage.grants.iter().flat_map(|(name, grantees)| {
        grantees.iter().map(move |to| (privilege(name, engine), grantee(to, model.dialect, engine)))
    });
    pairs.collect()
}

fn privilege(name: &str, engine: Engine) -> String {
    if engine.can().grantees == Grantees::Members {
        engine.quoted(name)
    } else if name.eq_ignore_ascii_case("all") {
        engine.can().all_privileges.to_owned()
    } else {
        name.to_uppercase().replace(|c: char| !c.is_ascii_alphabetic() && c != ' ', "")
    }
}

fn grantee(written: &str, dialect: Dialect, engine: Engine) -> String {
    let name = written.trim_matches('"');
    let account = |part: &str| engine.string(part.trim_matches(['\'', '`']));
    match engine.can().grantees {
        _ if name.eq_ignore_ascii_case("public") => "PUBLIC".to_owned(),
        Grantees::Roles => {
            engine.identifier(&dialect.column_name(name, name != written)).into_owned()
        }
        Grantees::Principals => engine.quoted(name.trim_matches('`')),
        Grantees::Members => engine.string(name),
        Grantees::Accounts => match name.rsplit_once('@') {
            Some((user, host)) => format!("{}@{}", account(user), account(host)),
            None => account(name),
        },
    }
}
