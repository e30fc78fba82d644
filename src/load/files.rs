//! Finding and reading a project's files.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::source::{SourceFile, Span};

const MAX_BYTES: u64 = 16 << 20;

/// The text of the file at `path` under `root`, with `\n` for every line break.
pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Arc<SourceFile>> {
    let mut bytes = Vec::with_capacity(8192);
    File::open(root.join(path))
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::error(format!("cannot read `{path}`: {error}")))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Diagnostic::error(format!("`{path}` is larger than {} MB", MAX_BYTES >> 20))
            .help("rows belong in a seed file; `ignore_patterns` passes over any other file"));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(Diagnostic::error(format!("`{path}` is not a text file: it holds NUL bytes"))
            .help("save it as UTF-8, or list it under `ignore_patterns`"));
    }
    let file = if text.contains('\r') {
        SourceFile::new(path, text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        SourceFile::new(path, text)
    };
    if malformed {
        let line = file.line(file.text.find('\u{fffd}').unwrap_or_default());
        return Err(Diagnostic::error(format!("`{path}` is not UTF-8 text, from line {line} on"))
            .help("save it with the encoding UTF-8"));
    }
    Ok(file)
}

/// A project's folder, less what its config ignores.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub root: &'a Utf8Path,
    pub ignored: &'a GlobSet,
}

impl Folder<'_> {
    /// The files at any depth under `folder`, sorted and relative to the root. Editors and operating
    /// systems keep their own files under names that start with a dot, so those are passed over.
    pub fn list(&self, folder: &str, found: &mut Diagnostics) -> Vec<Utf8PathBuf> {
        let top = self.root.join(folder);
        if !top.is_dir() {
            return Vec::new();
        }
        let entries = WalkDir::new(&top).min_depth(1).follow_links(true).into_iter();
        let hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let mut paths = Vec::new();
        for entry in entries.filter_entry(|entry| !hidden(entry.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    paths.extend(found.keep(self.relative(entry.path())));
                }
                Ok(_) => {}
                Err(error)
                    if error.path().and_then(|path| path.file_name()).is_some_and(hidden) => {}
                Err(error) => {
                    found.push(Diagnostic::error(format!("cannot list `{folder}`: {error}")))
                }
            }
        }
        paths.retain(|path| !self.ignored.is_match(path));
        paths.sort_unstable_by(|a, b| a.as_str().cmp(b.as_str()));
        paths
    }

    /// The files under `folder` with the given extension.
    pub fn read_all(
        &self,
        folder: &str,
        extension: &str,
        found: &mut Diagnostics,
    ) -> Vec<Arc<SourceFile>> {
        self.read_listed(&self.list(folder, found), extension, found)
    }

    /// Those of `paths` with the given extension. Reading all before parsing any is the quicker.
    pub fn read_listed(
        &self,
        paths: &[Utf8PathBuf],
        extension: &str,
        found: &mut Diagnostics,
    ) -> Vec<Arc<SourceFile>> {
        let wanted = paths.par_iter().filter(|path| has_extension(path, extension));
        let files: Vec<_> = wanted.map(|path| read(self.root, path)).collect();
        files.into_iter().filter_map(|file| found.keep(file)).collect()
    }

    fn relative(&self, path: &std::path::Path) -> Result<Utf8PathBuf> {
        let path = path.strip_prefix(self.root).unwrap_or(path);
        Utf8Path::from_path(path).map(Utf8Path::to_owned).ok_or_else(|| {
            Diagnostic::error(format!("the name of `{}` is not UTF-8", path.display()))
                .help("rename the file")
        })
    }
}

pub fn has_extension(path: &Utf8Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn is_yaml(path: &Utf8Path) -> bool {
    has_extension(path, "yaml") || has_extension(path, "yml")
}

/// A pattern matches from the root, or else the right-hand end of a path.
pub fn ignore_pattern(pattern: &str, at: &Span) -> Result<globset::Glob> {
    let pattern = pattern.trim_start_matches("./");
    let all_below = if pattern.ends_with('/') { "**" } else { "" };
    GlobBuilder::new(&format!("**/{pattern}{all_below}"))
        .literal_separator(true)
        .build()
        .map_err(|error| Diagnostic::error(format!("not a pattern: {}", error.kind())).at(at))
}
