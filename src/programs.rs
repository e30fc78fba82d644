//! The other programs that vulcanc starts. Where a wheel installed it, they are those of the same
//! Python environment, whether or not that is activated.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};

use camino::Utf8PathBuf;

use tempfile::TempDir;

pub const INSTALL_DUCKDB: &str =
    "install it with `pip install duckdb-cli`, or set VULCANC_DUCKDB to its path";

pub fn duckdb() -> Result<PathBuf> {
    let chosen = env::var_os("VULCANC_DUCKDB").filter(|path| !path.is_empty()).map(PathBuf::from);
    let own_folder = own_folder();
    let certain = match &chosen {
        Some(path) => (path.components().count() > 1).then(|| path.clone()),
        None => own_folder.as_deref().and_then(duckdb_of_wheel),
    };
    let name = chosen.unwrap_or_else(|| executable("duckdb").into());
    let search = || {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = env::split_paths(&path).chain(own_folder);
        folders.map(|folder| folder.join(&name)).find(|path| path.is_file())
    };
    certain.or_else(search).ok_or_else(|| {
        Diagnostic::error(format!("the program `{}` is not on PATH", name.display()))
            .help(INSTALL_DUCKDB)
    })
}

/// The interpreter to use where the user names none.
pub fn python() -> String {
    let own = own_folder().and_then(|folder| python_of_wheel(&folder));
    own.and_then(|path| path.into_os_string().into_string().ok()).unwrap_or("python3".into())
}

/// Ends a child that leads a process group, and the rest of that group.
#[cfg(unix)]
pub fn kill_group(leader: u32) {
    use nix::sys::signal::{Signal, killpg};
    let _ = killpg(nix::unistd::Pid::from_raw(leader.cast_signed()), Signal::SIGKILL);
}

/// For files that pass to or from a program. No other user may look in.
pub fn private_folder() -> std::io::Result<(TempDir, Utf8PathBuf)> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("vulcanc-").tempdir()?;
    let path = Utf8PathBuf::try_from(folder.path().to_owned()).map_err(std::io::Error::other)?;
    Ok((folder, path))
}

/// `uv tool` and pipx put a link on PATH, which leads into the environment.
fn own_folder() -> Option<PathBuf> {
    Some(env::current_exe().ok()?.canonicalize().ok()?.parent()?.to_owned())
}

/// PyPI's command starts Python only to start the real program, and is needed only to tell that
/// about extensions which pip installed.
fn duckdb_of_wheel(programs: &Path) -> Option<PathBuf> {
    let packages = packages(programs)?;
    let has_extensions = packages.join(".duckdb_extensions").is_dir();
    let folder = if has_extensions { programs.to_owned() } else { packages.join("duckdb_cli") };
    Some(folder.join(executable("duckdb"))).filter(|path| path.is_file())
}

fn python_of_wheel(programs: &Path) -> Option<PathBuf> {
    packages(programs)?;
    let candidates = ["python3", "python"].map(|name| programs.join(executable(name)));
    candidates.into_iter().find(|path| path.is_file())
}

/// The `site-packages` beside this folder of programs that has vulcanc's wheel.
fn packages(programs: &Path) -> Option<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let root = programs.parent()?;
    let libraries = entries(&root.join("lib")).map(|version| version.path());
    let mut folders = libraries.chain([root.join("Lib")]).map(|lib| lib.join("site-packages"));
    let is_ours = |name: &str| name.starts_with("vulcanc-") && name.ends_with(".dist-info");
    folders.find(|folder| entries(folder).any(|it| it.file_name().to_str().is_some_and(is_ours)))
}

fn executable(name: &str) -> String {
    format!("{name}{EXE_SUFFIX}")
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_a_wheel_has_programs_of_its_own() {
        let root = tempfile::tempdir().unwrap();
        let (bin, packages) =
            (root.path().join("bin"), root.path().join("lib/python3.12/site-packages"));
        let real = packages.join("duckdb_cli/duckdb");
        for file in [&bin.join("duckdb"), &bin.join("python3"), &real] {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        assert_eq!((duckdb_of_wheel(&bin), python_of_wheel(&bin)), (None, None));

        fs::create_dir(packages.join("vulcanc-0.2.0.dist-info")).unwrap();
        assert_eq!(duckdb_of_wheel(&bin), Some(real));
        assert_eq!(python_of_wheel(&bin), Some(bin.join("python3")));

        fs::create_dir(packages.join(".duckdb_extensions")).unwrap();
        assert_eq!(duckdb_of_wheel(&bin), Some(bin.join("duckdb")));
    }
}
