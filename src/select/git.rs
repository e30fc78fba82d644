//! `git:REF`: the files that differ from a branch or commit.

use std::process::Command;

use camino::Utf8Path;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result};

/// Those untracked, uncommitted, or changed since `reference` branched off. Paths are from `root`.
pub fn changed_files(root: &Utf8Path, reference: &str) -> Result<FxHashSet<String>> {
    let base = git(root, &["merge-base", "--end-of-options", reference, "HEAD"])?;
    let changed = git(root, &["diff", "--name-only", "--relative", "-z", base.trim(), "--"])?;
    let untracked = git(root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    Ok(changed.split('\0').chain(untracked.split('\0')).map(str::to_owned).collect())
}

fn git(root: &Utf8Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git").current_dir(root).args(arguments).output();
    let output = output.map_err(|error| Diagnostic::error(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        let error = Diagnostic::error("git cannot tell which files changed");
        return Err(match String::from_utf8_lossy(&output.stderr).trim() {
            "" => {
                error.note("the two commits share no history; in a shallow clone, fetch more of it")
            }
            reason => error.note(reason),
        });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
