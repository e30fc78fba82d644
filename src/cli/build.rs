//! `vulcanc build`

use camino::Utf8PathBuf;
use clap::Args;

use super::flags::{CompileFlags, FormatFlag};
use super::{Outcome, output};

/// Compile a project into a bundle of plain SQL
#[derive(Args)]
pub struct Build {
    /// The project's folder
    #[arg(default_value = ".")]
    project: Utf8PathBuf,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Build {
    pub fn execute(self) -> Outcome {
        let models = self.compile.analyse(&self.project)?.project.models.len();
        self.format.print(&models, |&models| output::count(models, "model") + "\n")
    }
}
