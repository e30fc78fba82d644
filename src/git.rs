//! What `git:REF` asks of git: the files that differ from a commit, or the project as it was there.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;
use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result};
use crate::programs::private_folder;

/// Those untracked, uncommitted, or changed since `reference` branched off. Paths are from `root`.
pub fn changed_files(root: &Utf8Path, reference: &str) -> Result<FxHashSet<String>> {
    let ask = |arguments: &[&str]| {
        output(git(root).args(arguments), "git cannot tell which files changed")
    };
    let base = ask(&["merge-base", "--end-of-options", reference, "HEAD"])?;
    let changed = ask(&["diff", "--name-only", "--relative", "-z", base.trim(), "--"])?;
    let untracked = ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
    Ok(changed.split('\0').chain(untracked.split('\0')).map(str::to_owned).collect())
}

/// A commit's files in a private folder, which goes with this value.
pub struct Checkout {
    /// What the folder that was asked about is called there.
    pub root: Utf8PathBuf,
    _folder: TempDir,
}

impl Checkout {
    /// Holds the whole repository, since a project may reach outside its folder. It uses an index
    /// of its own, so the user's work is not touched.
    pub fn new(root: &Utf8Path, reference: &str) -> Result<Self> {
        let failure = format!("git cannot check out `{reference}`");
        let place =
            output(git(root).args(["rev-parse", "--show-cdup", "--show-prefix"]), &failure)?;
        let (up, prefix) = place.trim_end_matches('\n').split_once('\n').unwrap_or_default();
        let (folder, path) = private_folder()
            .map_err(|error| Diagnostic::error(&failure).note(error.to_string()))?;

        let run = |arguments: &[&str]| {
            output(
                git(&root.join(up)).env("GIT_INDEX_FILE", path.join("index")).args(arguments),
                &failure,
            )
        };
        run(&["read-tree", "--no-sparse-checkout", "--end-of-options", reference])
            .map_err(|error| error.help("in a shallow clone, fetch that commit first"))?;
        run(&["checkout-index", "--all", &format!("--prefix={path}/tree/")])?;
        Ok(Self { root: path.join("tree").join(prefix), _folder: folder })
    }
}

fn git(root: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root);
    command
}

fn output(command: &mut Command, failure: &str) -> Result<String> {
    let output =
        command.output().map_err(|error| Diagnostic::error(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        let error = Diagnostic::error(failure);
        return Err(match String::from_utf8_lossy(&output.stderr).trim() {
            "" => {
                error.note("the two commits share no history; in a shallow clone, fetch more of it")
            }
            reason => error.note(reason),
        });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
