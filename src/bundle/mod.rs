//! A bundle: the files that a build makes, in memory and on disk.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::manifest::Manifest;

pub const MANIFEST: &str = "manifest.json";

#[derive(Debug)]
pub struct Bundle {
    pub manifest: Manifest,
    /// The text of every file, the manifest too, by its path with `/` between the parts.
    pub files: BTreeMap<String, String>,
}

/// What [`Manifest::files`] holds for a file with this text.
pub fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
