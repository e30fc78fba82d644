//! A bundle: the files that a build makes, in memory and on disk.

mod contents;
mod drift;
mod layout;
mod paths;
mod read;
mod write;

use std::collections::BTreeMap;
use std::{fs, io};

use camino::{Utf8Component, Utf8Path};
use sha2::{Digest, Sha256};

pub use contents::excerpt;
pub use drift::{Difference, Drift};
pub use paths::script_path;
pub use write::{Staged, Written};

use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::Manifest;

pub const MANIFEST: &str = "manifest.json";
pub const SETUP: &str = "setup.sql";

/// The folders in which every `.sql` file is a script of the bundle.
const SCRIPT_FOLDERS: [&str; 3] = ["checks", "hooks", "models"];

#[derive(Debug)]
pub struct Bundle {
    pub manifest: Manifest,
    /// The text of each script, by its path with `/` between the parts. [`Self::text`] has all files.
    pub files: BTreeMap<String, String>,
    /// The files that repeat scripts, such as `run.sql`, with an [`excerpt`] in place of each.
    repeating: BTreeMap<String, String>,
}

impl Bundle {
    /// The scripts in `folder` that are not this bundle's.
    pub fn strays(&self, folder: &Utf8Path) -> Vec<String> {
        other_scripts(folder, &self.files)
    }
}

/// Where a bundle has the Python file that is at `source` in the project.
pub fn python_path(source: &str) -> String {
    format!("python/{source}")
}

/// What [`Manifest::files`] holds for a file with this text.
pub fn hash(text: &str) -> String {
    const_hex::encode(Sha256::digest(text))
}

/// Also of one that has lost a file, so that reading it can say which.
pub fn is_bundle(folder: &Utf8Path) -> bool {
    [MANIFEST, SETUP, "run.sql"].iter().filter(|name| folder.join(name).is_file()).count() >= 2
}

/// The text that has this hash: `text` itself, or what it was before git gave it CRLF line ends.
fn as_built(text: String, expected: &str) -> Option<String> {
    if hash(&text) == expected {
        return Some(text);
    }
    Some(text.replace("\r\n", "\n")).filter(|text| hash(text) == expected)
}

/// A file's text, if it is there. Bytes that are not UTF-8 only make it differ from what was built.
fn text_of(path: &Utf8Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(
            String::from_utf8(bytes)
                .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned()),
        )),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(cannot("read", path, &error)),
    }
}

pub(crate) fn cannot(verb: &str, path: &Utf8Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} {path}: {error}"))
}

/// Whether a path from a manifest names something below the bundle's folder.
fn is_inside(path: &str) -> bool {
    Utf8Path::new(path).components().all(|part| matches!(part, Utf8Component::Normal(_)))
}

/// The scripts on disk that are not among the `known` paths, sorted.
fn other_scripts(folder: &Utf8Path, known: &BTreeMap<String, String>) -> Vec<String> {
    let entries = SCRIPT_FOLDERS.iter().flat_map(|name| walkdir::WalkDir::new(folder.join(name)));
    let mut others: Vec<String> = entries
        .filter_map(|entry| {
            let path = entry.ok()?.into_path();
            let relative = path.strip_prefix(folder).ok()?.to_str()?;
            Some(relative.replace(std::path::MAIN_SEPARATOR, "/"))
        })
        .filter(|path| path.ends_with(".sql") && !known.contains_key(path))
        .collect();
    others.sort();
    others
}
