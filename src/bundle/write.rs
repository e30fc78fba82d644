//! Brings a bundle's folder up to date in two steps. All that can fail for want of space, rights
//! or time happens beside the old files, which are then replaced by renames alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Bundle, MANIFEST, as_built, cannot, is_inside, text_of};
use crate::diagnostic::{Diagnostic, Result};

const STAGING: &str = ".vulcanc-staging";

/// The hashes of the files that earlier builds wrote, by path.
type Owned = BTreeMap<String, String>;

/// The files that differ, written aside. Dropping it leaves the folder as it was.
pub struct Staged {
    folder: Utf8PathBuf,
    stale: Vec<Utf8PathBuf>,
    written: Written,
    /// Makes another build of this folder wait.
    _lock: Option<File>,
}

/// Counts of files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Written {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

impl Bundle {
    pub fn stage(&self, folder: &Utf8Path) -> Result<Staged> {
        fs::create_dir_all(folder).map_err(|error| cannot("create", folder, &error))?;
        // Not every file system has locks.
        let lock = File::open(folder).ok().filter(|handle| handle.lock().is_ok());
        let changed = self.changed(folder)?;
        let owned = self.owned(folder, changed.iter().any(|(path, _)| *path == MANIFEST))?;
        if let Some((path, _)) =
            changed.iter().find(|(path, exists)| *exists && !owned.contains_key(*path))
        {
            return Err(foreign(&folder.join(path)));
        }
        let stale = self.stale(folder, &owned);
        let unchanged = self.paths().len() - changed.len();
        let written = Written { written: changed.len(), unchanged, removed: stale.len() };
        let staged = Staged { folder: folder.to_owned(), stale, written, _lock: lock };
        staged.fill(self, &changed)?;
        Ok(staged)
    }

    /// The paths at which the folder has other bytes, each with whether it has a file at all.
    fn changed(&self, folder: &Utf8Path) -> Result<Vec<(&str, bool)>> {
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(self.paths().map(|path| (path, false)).collect());
        }
        let compared = self.paths().map(|path| match self.is_saved(path, &folder.join(path)) {
            Ok(same) => Ok((!same).then_some((path, true))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Some((path, false))),
            Err(error) => Err(cannot("read", &folder.join(path), &error)),
        });
        compared.filter_map(Result::transpose).collect()
    }

    /// A build that was killed among its renames owns what its staged manifest lists, too.
    fn owned(&self, folder: &Utf8Path, manifest_differs: bool) -> Result<Owned> {
        let mut owned = listed_files(&folder.join(STAGING).join(MANIFEST)).unwrap_or_default();
        let path = folder.join(MANIFEST);
        if !manifest_differs {
            owned.extend(self.manifest.files.clone());
        } else if path.exists() {
            owned.extend(listed_files(&path).ok_or_else(|| foreign(&path))?);
            owned.insert(MANIFEST.to_owned(), String::new());
        }
        Ok(owned)
    }

    /// A manifest can say anything, so a file must also be in the folder and as it was written.
    fn stale(&self, folder: &Utf8Path, owned: &Owned) -> Vec<Utf8PathBuf> {
        let gone = owned.par_iter().filter(|(path, _)| !self.has(path));
        gone.filter(|(path, _)| is_inside(path))
            .filter_map(|(path, hash)| {
                let target = folder.join(path);
                let mut parents = Utf8Path::new(path).ancestors().filter(|part| *part != "");
                if parents.any(|part| folder.join(part).is_symlink()) {
                    return None;
                }
                as_built(text_of(&target).ok()??, hash).map(|_| target)
            })
            .collect()
    }
}

impl Staged {
    fn fill(&self, bundle: &Bundle, changed: &[(&str, bool)]) -> Result<()> {
        let staging = self.folder.join(STAGING);
        if staging.exists() {
            fs::remove_dir_all(&staging).map_err(|error| cannot("remove", &staging, &error))?;
        }
        let mut folders =
            Vec::from_iter(changed.iter().filter_map(|(path, _)| Utf8Path::new(path).parent()));
        folders.dedup();
        let parents = folders.into_iter().flat_map(Utf8Path::ancestors);
        for parent in parents.collect::<BTreeSet<_>>() {
            require_writable(&self.folder.join(parent))?;
            fs::create_dir(staging.join(parent))
                .map_err(|error| cannot("write in", &self.folder, &error))?;
        }
        changed.par_iter().with_max_len(1).try_for_each(|(path, _)| {
            bundle
                .save(path, &staging.join(path))
                .map_err(|error| cannot("write", &self.folder.join(path), &error))
        })
    }

    pub fn commit(self) -> Result<Written> {
        for path in &self.stale {
            fs::remove_file(path).map_err(|error| cannot("remove", path, &error))?;
            // Only an empty folder goes.
            let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != self.folder);
            parents.all(|parent| fs::remove_dir(parent).is_ok());
        }
        if self.written.written > 0 {
            move_into(&self.folder.join(STAGING), &self.folder)?;
        }
        Ok(self.written)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // The next build removes whatever stays.
        let _ = fs::remove_dir_all(self.folder.join(STAGING));
    }
}

/// Renames all that `from` holds into `to`: a new folder whole, and the manifest last.
fn move_into(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let mut entries = from
        .read_dir_utf8()
        .and_then(Iterator::collect::<std::io::Result<Vec<_>>>)
        .map_err(|error| cannot("read", from, &error))?;
    entries.sort_by_key(|entry| entry.file_name() == MANIFEST);
    for entry in entries {
        let target = to.join(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && target.is_dir() {
            move_into(entry.path(), &target)?;
        } else {
            fs::rename(entry.path(), &target)
                .map_err(|error| cannot("replace", &target, &error))?;
        }
    }
    Ok(())
}

fn require_writable(folder: &Utf8Path) -> Result<()> {
    let problem = match folder.symlink_metadata() {
        Ok(found) if found.is_symlink() => "is a link, which may lead out of the bundle",
        Ok(found) if found.permissions().readonly() => "is read-only",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("cannot write in {folder}: it {problem}")))
}

/// The files that a manifest of any version lists; `None` if there is no manifest at `path`.
fn listed_files(path: &Utf8Path) -> Option<Owned> {
    #[derive(Deserialize)]
    struct Listing {
        #[serde(rename = "format_version")]
        _version: u32,
        files: Owned,
    }
    let text = text_of(path).ok()??;
    // Building again is how a merge conflict in a bundle is settled, so both sides count.
    if text.contains("\n<<<<<<< ") {
        let (_, list) = text.split_once("\"files\": {")?;
        let entries = list.lines().map(|line| format!("{{{}}}", line.trim_end_matches(',')));
        let entries = entries.filter_map(|entry| serde_json::from_str::<Owned>(&entry).ok());
        return Some(entries.flatten().collect());
    }
    serde_json::from_str::<Listing>(&text).ok().map(|listing| listing.files)
}

fn foreign(path: &Utf8Path) -> Diagnostic {
    Diagnostic::error(format!("{path} is in the way, and no manifest says that vulcanc wrote it"))
        .help("build elsewhere with `--out`, or delete it if it is left from a damaged bundle")
}
