//! A connection's settings, as the statements that a new process runs first.

use serde_json::Value;

use super::super::{Access, EngineError, Session, Settings, scalar};
use super::{Catalog, DuckDb, MEMORY};
use crate::dialect::Engine::DuckDb as ENGINE;

const INSTALLED: &str = "SELECT unnest(aliases || [extension_name]) AS name
FROM duckdb_extensions() WHERE installed OR loaded";

pub fn run(
    database: &DuckDb,
    access: Access,
    session: &mut dyn Session,
) -> Result<(), EngineError> {
    session.execute("SET errors_as_json = true")?;
    // INSTALL goes to the network even for an extension that is built in.
    let installed = match setting(database, "extensions") {
        Some(_) => session.query(INSTALLED)?.rows.into_iter().flatten().flatten().collect(),
        None => Vec::new(),
    };
    statements(database, access, &installed).iter().try_for_each(|sql| session.execute(sql))
}

fn statements(database: &DuckDb, access: Access, installed: &[String]) -> Vec<String> {
    let own = &database.catalogs[0];
    let mut statements = Vec::new();
    if own.is_file() {
        // Where DuckDB itself would spill, had it been started on this file.
        statements.push(set("temp_directory", &format!("{}.tmp", own.path)));
    }
    let extensions = setting(database, "extensions").and_then(Value::as_array);
    statements.extend(extensions.into_iter().flatten().filter_map(|one| extension(one, installed)));
    statements.extend(configuration(database).map(|(name, value)| set(name, &value)));
    statements.extend(secrets(database).map(|(name, fields)| {
        let name = name.map(|name| ENGINE.quoted(name)).unwrap_or_default();
        format!("CREATE OR REPLACE SECRET {name} ({})", options(fields).join(", "))
    }));
    statements.extend(database.catalogs.iter().map(|catalog| attach(catalog, access)));
    statements.push(format!("USE {}", ENGINE.quoted(&own.name)));
    statements
}

/// LeapSQL keeps these under `params`.
fn setting<'a>(database: &'a DuckDb, name: &str) -> Option<&'a Value> {
    database.settings.get(name).or_else(|| database.settings.get("params")?.get(name))
}

fn configuration(database: &DuckDb) -> impl Iterator<Item = (&str, String)> {
    let maps = ["connector_config", "settings"].into_iter();
    let entries = maps.filter_map(|name| setting(database, name)?.as_object()).flatten();
    entries.filter_map(|(name, value)| Some((name.as_str(), scalar(value)?)))
}

/// A list of secrets, or a map of them by name.
fn secrets(database: &DuckDb) -> impl Iterator<Item = (Option<&String>, &Settings)> {
    let secrets = setting(database, "secrets");
    let listed = secrets.and_then(Value::as_array).into_iter().flatten().map(|one| (None, one));
    let named = secrets.and_then(Value::as_object).into_iter().flatten();
    let all = listed.chain(named.map(|(name, one)| (Some(name), one)));
    all.filter_map(|(name, one)| Some((name, one.as_object()?)))
}

fn set(name: &str, value: &str) -> String {
    format!("SET {} = {}", ENGINE.quoted(name), ENGINE.string(value))
}

/// `name`, or `{name, repository, force_install}`.
fn extension(entry: &Value, installed: &[String]) -> Option<String> {
    let bare = scalar(entry.get("name").unwrap_or(entry))?;
    let name = ENGINE.string(&bare);
    let force = if entry["force_install"] == true { "FORCE " } else { "" };
    if force.is_empty() && installed.contains(&bare) {
        return Some(format!("LOAD {name}"));
    }
    let from = scalar(&entry["repository"]).map_or(String::new(), |repository| {
        let repository = repository.trim_matches('\'');
        let is_alias = !repository.contains(['/', '.']);
        format!(
            " FROM {}",
            if is_alias { ENGINE.quoted(repository) } else { ENGINE.string(repository) }
        )
    });
    Some(format!("{force}INSTALL {name}{from}; LOAD {name}"))
}

fn attach(catalog: &Catalog, access: Access) -> String {
    let (mut path, mut settings) = (catalog.path.clone(), catalog.options.clone());
    if settings.get("type").is_some_and(|kind| kind == "ducklake") {
        settings.remove("type");
        path = format!("ducklake:{}", path.trim_start_matches("ducklake:"));
    }
    if catalog.is_file() {
        // Or else a name such as `x.csv` would open as a view of that file, and keep nothing.
        settings.insert("type".to_owned(), "duckdb".into());
    }
    if access == Access::Read && path != MEMORY {
        settings.insert("read_only".to_owned(), true.into());
    }
    let options = match options(&settings).as_slice() {
        [] => String::new(),
        options => format!(" ({})", options.join(", ")),
    };
    let name = ENGINE.quoted(&catalog.name);
    format!("ATTACH IF NOT EXISTS {} AS {name}{options}", ENGINE.string(&path))
}

fn options(settings: &Settings) -> Vec<String> {
    let option = |(name, value): (&String, &Value)| {
        let value = match value {
            Value::String(text) => ENGINE.string(text),
            other => scalar(other)?,
        };
        Some(format!("{} {value}", ENGINE.quoted(name)))
    };
    settings.iter().filter_map(option).collect()
}

/// DuckDB quotes the settings that it cannot use, passwords and all.
pub fn without_secrets(database: &DuckDb, message: String) -> String {
    let fields = secrets(database).flat_map(|(_, fields)| fields);
    let fields = fields.chain(database.catalogs.iter().flat_map(|catalog| &catalog.options));
    let named = fields
        .filter_map(|(name, value)| Some((name.as_str(), scalar(value)?)))
        .chain(configuration(database));
    let in_paths = database.catalogs.iter().flat_map(|catalog| passwords_in(&catalog.path));
    named
        .filter(|(name, _)| is_secret(name))
        .map(|(_, value)| value)
        .chain(in_paths.map(str::to_owned))
        .fold(message, |message, secret| message.replace(&secret, "***"))
}

fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["secret", "pass", "token", "key", "connection", "uri"].iter().any(|word| name.contains(word))
}

/// In `host=h password=p`, `md:db?motherduck_token=t` or `postgres://user:p@host`.
fn passwords_in(path: &str) -> impl Iterator<Item = &str> {
    let values = path.match_indices('=').filter_map(|(at, _)| {
        let name = path[..at].trim_end().rsplit([' ', '?', '&', ';', ':']).next()?;
        let rest = path[at + 1..].trim_start();
        let value = match rest.strip_prefix('\'') {
            Some(quoted) => quoted.split('\'').next(),
            None => rest.split([' ', '&', ';']).next(),
        };
        value.filter(|_| is_secret(name))
    });
    let in_url =
        path.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'));
    values.chain(in_url.map(|(_, password)| password)).filter(|password| !password.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_lose_every_kind_of_secret() {
        let settings = serde_json::json!({
            "catalogs": {
                "a": {"type": "postgres", "path": "host=db password='p 1' user=etl"},
                "b": "postgres://etl:p2@db/dw",
                "c": "md:dw?motherduck_token=p3",
            },
            "secrets": [{"type": "s3", "region": "eu", "secret": "p4"}],
            "connector_config": {"s3_secret_access_key": "p5"},
        });
        let database =
            DuckDb::new(".".into(), settings.as_object().unwrap().clone(), None).unwrap();
        let message = without_secrets(&database, "db etl eu: p 1, p2, p3, p4, p5".to_owned());
        assert_eq!(message, "db etl eu: ***, ***, ***, ***, ***");
    }
}
