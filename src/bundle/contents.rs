//! The bytes of a bundle's files. The large ones are never held whole: the manifest is written from
//! its value, and a file that repeats scripts only refers to them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::ops::Range;

use camino::Utf8Path;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Serializer;
use sha2::{Digest, Sha256};

use super::layout::Layout;
use super::{Bundle, MANIFEST, hash};
use crate::manifest::Manifest;

/// No SQL can hold this character.
const MARK: char = '\0';

const BUFFER: usize = 256 << 10;

/// Stands, in a file that repeats others, for these bytes of the file at `path`.
pub fn excerpt(path: &str, range: Range<usize>) -> String {
    format!("{MARK}{} {} {path}{MARK}", range.start, range.end)
}

impl Bundle {
    /// Completes the manifest with each file's hash. Each of `repeaters` names a file, which `render`
    /// makes with [`excerpt`]s of `files`, while those are hashed.
    pub fn new(
        mut manifest: Manifest,
        files: BTreeMap<String, String>,
        repeaters: &[&str],
        render: impl Fn(&Manifest, &str) -> String + Sync,
    ) -> Self {
        let repeat = |&path: &&str| {
            let text = render(&manifest, path);
            let hasher = pieces(&text, &files).fold(Sha256::new(), Digest::chain_update);
            ((path.to_owned(), text), (path.to_owned(), const_hex::encode(hasher.finalize())))
        };
        let ((repeating, more_hashes), hashes): ((_, Vec<_>), _) = rayon::join(
            || repeaters.par_iter().map(repeat).unzip(),
            || files.par_iter().map(|(path, text)| (path.clone(), hash(text))).collect(),
        );
        manifest.files = hashes;
        manifest.files.extend(more_hashes);
        Self { manifest, files, repeating }
    }

    /// Of any file, the manifest too.
    pub fn text(&self, path: &str) -> Option<Cow<'_, str>> {
        if let Some(text) = self.files.get(path) {
            return Some(text.into());
        }
        let mut bytes = self.has(path).then(Vec::new)?;
        self.write_to(path, &mut bytes).expect("memory takes every write");
        Some(String::from_utf8(bytes).expect("it was written from text").into())
    }

    pub(super) fn has(&self, path: &str) -> bool {
        path == MANIFEST || self.files.contains_key(path) || self.repeating.contains_key(path)
    }

    /// The large files come first, and can each go to a thread of its own.
    pub(super) fn paths(&self) -> impl IndexedParallelIterator<Item = &str> {
        let others = self.repeating.keys().chain(self.files.keys()).map(String::as_str);
        Vec::from_iter([MANIFEST].into_iter().chain(others)).into_par_iter().with_max_len(1)
    }

    pub(super) fn save(&self, path: &str, to: &Utf8Path) -> io::Result<()> {
        self.write_to(path, File::create(to)?)
    }

    /// Whether the file at `on_disk` has the bytes of the one at `path`.
    pub(super) fn is_saved(&self, path: &str, on_disk: &Utf8Path) -> io::Result<bool> {
        let size = self.files.get(path).map_or(BUFFER, |text| BUFFER.min(text.len() + 1));
        let mut rest = Comparison(BufReader::with_capacity(size, File::open(on_disk)?));
        match self.write_to(path, &mut rest) {
            Err(error) if error.kind() == io::ErrorKind::WriteZero => Ok(false),
            written => written.and_then(|()| Ok(rest.0.fill_buf()?.is_empty())),
        }
    }

    fn write_to(&self, path: &str, mut out: impl Write) -> io::Result<()> {
        if let Some(text) = self.files.get(path) {
            return out.write_all(text.as_bytes());
        }
        let mut out = BufWriter::with_capacity(BUFFER, out);
        if path == MANIFEST {
            self.manifest
                .serialize(&mut Serializer::with_formatter(&mut out, Layout::default()))?;
            writeln!(out)?;
        }
        let repeated = self.repeating.get(path).map_or("", String::as_str);
        pieces(repeated, &self.files).try_for_each(|piece| out.write_all(piece.as_bytes()))?;
        out.flush()
    }
}

/// The text of a file that repeats some of `files`.
fn pieces<'a>(text: &'a str, files: &'a BTreeMap<String, String>) -> impl Iterator<Item = &'a str> {
    let look_up = |excerpt: &str| {
        let (start, rest) = excerpt.split_once(' ')?;
        let (start, (end, path)) = (start.parse().ok()?, rest.split_once(' ')?);
        files.get(path)?.get(start..end.parse().ok()?)
    };
    text.split(MARK).map(move |piece| look_up(piece).unwrap_or(piece))
}

/// Takes only the bytes that its file has next.
struct Comparison(BufReader<File>);

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let next = self.0.fill_buf()?;
        let length = next.len().min(bytes.len());
        let taken = if next[..length] == bytes[..length] { length } else { 0 };
        self.0.consume(taken);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
