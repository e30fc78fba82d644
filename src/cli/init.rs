//! `vulcanc init`

use std::fs::{self, File};
use std::io::Write;

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;

use super::output::{self, FAINT, GOOD, paint};
use super::target::is_project;
use super::{Outcome, usage};
use crate::assets::{self, Assets};
use crate::bundle::cannot;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Engine;

/// A new repository often has one, and the project works without ours.
const IGNORE_FILE: &str = ".gitignore";

const NEXT: [(&str, &str); 3] = [
    ("vulcanc run", "builds the tables in warehouse.duckdb"),
    ("vulcanc test", "runs the unit test"),
    ("vulcanc docs --open", "shows the models and their lineage"),
];

/// Start a project that runs at once on DuckDB
#[derive(Args)]
#[command(after_help = "\
No file is ever overwritten.

Examples:
  vulcanc init            In this folder
  vulcanc init bikes      In a new one")]
pub struct Init {
    /// Where the project goes; it is created if need be
    #[arg(default_value = ".")]
    folder: Utf8PathBuf,
}

impl Init {
    pub fn execute(self) -> Outcome {
        let folder = &self.folder;
        if folder.as_str().parse::<Engine>().is_ok() && !folder.exists() {
            return Err(usage(
                "`init` takes a folder, not an engine",
                format!("run `vulcanc init`, then edit config.yaml; a folder is `./{folder}`"),
            ));
        }
        let paths = self.paths()?;
        let name = project_name(folder);
        let mut report = format!("{} a project in {folder}\n", paint(GOOD, "Created"));
        for path in &paths {
            let text = assets::text::<Assets>(&format!("init/{path}")).expect("it was listed");
            create(&folder.join(path), &text.replace("{name}", &name))?;
            report += &format!("  {path}\n");
        }
        if !paths.iter().any(|path| path == IGNORE_FILE) {
            report += "Your .gitignore is as it was. Add `*.duckdb*` and `.env` to it.\n";
        }
        report += "\nNext:\n";
        if folder != "." {
            let quoted = shlex::try_quote(folder.as_str()).unwrap_or(folder.as_str().into());
            report += &format!("  cd {quoted}\n");
        }
        for (command, effect) in NEXT {
            report += &format!("  {command:22}{}\n", paint(FAINT, format!("# {effect}")));
        }
        output::print(&report)
    }

    /// The files to write, none of which is there yet.
    fn paths(&self) -> Result<Vec<String>> {
        let is_taken = |path: &String| self.folder.join(path).symlink_metadata().is_ok();
        let mut paths: Vec<_> = Assets::iter()
            .filter_map(|path| Some(path.strip_prefix("init/")?.to_owned()))
            .collect();
        paths.retain(|path| path != IGNORE_FILE || !is_taken(path));
        paths.sort();
        let obstacle = match paths.iter().find(|path| is_taken(path)) {
            _ if is_project(&self.folder) => format!("`{}` holds a project already", self.folder),
            Some(path) => format!("{} is there already", self.folder.join(path)),
            None => return Ok(paths),
        };
        let error = Diagnostic::error(obstacle).note("nothing was written");
        Err(error.help("name a new folder, as in `vulcanc init bikes`"))
    }
}

/// The folder's name, less what YAML or Jinja would read as more than text.
fn project_name(folder: &Utf8Path) -> String {
    let whole = camino::absolute_utf8(folder).unwrap_or_default();
    let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    whole.file_name().unwrap_or("project").chars().map(plain).collect()
}

fn create(path: &Utf8Path, text: &str) -> Result<()> {
    let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = parent.and_then(|()| File::create_new(path)?.write_all(text.as_bytes()));
    written.map_err(|error| cannot("write", path, &error))
}
