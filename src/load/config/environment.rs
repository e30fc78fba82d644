//! The environment variables that a config can see.

use std::collections::BTreeMap;

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::load::files;
use crate::load::yaml::{Data, Node};
use crate::project::Named;
use crate::source::SourceFile;

/// The process's variables, with those of the project's `.env` laid over them.
#[derive(Clone)]
pub struct Environment {
    variables: BTreeMap<String, String>,
    pub dotenv: Vec<(String, String)>,
}

impl Environment {
    pub fn read(root: &Utf8Path) -> Result<Self> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let mut variables: BTreeMap<_, _> = std::env::vars_os().filter_map(text).collect();
        let named = variables.get("VULCAN_DOTENV_PATH").or(variables.get("SQLMESH_DOTENV_PATH"));
        let path = Utf8Path::new(named.map_or(".env", String::as_str));
        let wanted = named.is_some() || root.join(path).is_file();
        let dotenv =
            if wanted { dotenv(&files::read(root, path)?.text, path)? } else { Vec::new() };
        variables.extend(dotenv.iter().cloned());
        Ok(Self { variables, dotenv })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Each variable such as `VULCAN__GATEWAYS__DEV__CONNECTION__HOST`, and the config that it stands for.
    pub fn overrides(&self) -> impl Iterator<Item = (&str, Node)> {
        self.variables.iter().filter_map(|(name, value)| {
            let path = name.strip_prefix("VULCAN__").or(name.strip_prefix("SQLMESH__"))?;
            let span = SourceFile::new("environment", name.as_str()).whole();
            let leaf = Node { span: span.clone(), data: Data::plain(value) };
            let nest = |inner, key: &str| {
                let key = Named { name: key.to_lowercase(), span: span.clone() };
                Node { span: span.clone(), data: Data::Map(vec![(key, inner)]) }
            };
            Some((name.as_str(), path.rsplit("__").fold(leaf, nest)))
        })
    }
}

/// A faulty line is never quoted, since it may hold a password.
fn dotenv(text: &str, path: &Utf8Path) -> Result<Vec<(String, String)>> {
    let pairs = dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>();
    pairs.map_err(|error| {
        let at = match &error {
            dotenvy::Error::LineParse(faulty, _) => text.find(faulty.as_str()),
            _ => None,
        };
        let line =
            at.map_or(String::new(), |at| format!(":{}", text[..at].matches('\n').count() + 1));
        Diagnostic::error(format!("{path}{line} is not of the form NAME=value"))
            .help("put single quotes around a value that holds spaces or quotes")
    })
}
